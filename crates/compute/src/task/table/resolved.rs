//! A definition with its formulas parsed, and each name resolved to a column or a parameter.

use std::f64::consts::PI;

use super::{Definition, DefinitionError, Place, checks};
use crate::formula::{Binary, Formula, Graph, Node, Term, Unary, quote};
use crate::task::{ColumnKind, Parameter, ParameterLevel};

pub(super) struct Resolved<'a> {
    pub definition: &'a Definition,
    /// What learners see: the numeric inputs and the indicators. The categories' codes follow, and
    /// then the columns that only formulas read.
    pub columns: Vec<(String, ColumnKind)>,
    pub inputs: usize,
    /// The parameters that methods estimate.
    pub free: Vec<Parameter>,
    pub constraints: Vec<Formula>,
    /// Whether the outputs stand for their logarithms.
    pub logarithmic: bool,
    /// For each output, or else for each argument of the prior's function.
    pub priors: Vec<Formula>,
}

impl<'a> Resolved<'a> {
    pub fn new(definition: &'a Definition) -> Result<Self, DefinitionError> {
        let Definition { outputs, parameters, derived, .. } = definition;
        checks::check(definition)?;
        let priors = match &definition.function {
            Some(function) => {
                let arguments: Vec<_> = function.arguments.iter().map(|name| quote(name)).collect();
                definition.parse_all(&arguments, |_| Place::Whole)?
            }
            None => definition.parse_all(&definition.priors, Place::Prior)?,
        };
        let constraints = definition.parse_all(&definition.constraints, Place::Constraint)?;
        let derived = definition
            .parse_all(&derived.iter().map(|it| it.formula.clone()).collect::<Vec<_>>(), Place::Derived)?;
        let is_output = |name: &&String| outputs.contains(name);
        for (at, prior) in priors.iter().enumerate() {
            if let Some(output) = prior.names().iter().find(is_output) {
                let message =
                    format!("the prior uses the output `{output}`, which is not known when a model predicts");
                return Err(Place::Prior(at).error(message));
            }
        }
        if let Some(at) =
            constraints.iter().position(|formula| !formula.names().iter().any(|it| is_output(&it)))
        {
            let outputs = outputs.join("`, `");
            return Err(Place::Constraint(at).error(format!("a constraint must name an output: `{outputs}`")));
        }

        let uses = |formulas: &[Formula], name| formulas.iter().any(|formula| formula.names().contains(name));
        let mut free = Vec::new();
        for (at, parameter @ Parameter { name, min, max, .. }) in parameters.iter().enumerate() {
            let is_free = uses(&priors, name) && (min.is_none() || min != max);
            if is_free && uses(&derived, name) {
                let message =
                    format!("`{name}` is fitted, so a derived column cannot use it; set `fixed = true`");
                return Err(Place::Parameter(at).error(message));
            }
            if ![&priors, &constraints, &derived].iter().any(|formulas| uses(formulas, name)) {
                return Err(Place::Parameter(at).error(format!("no formula uses the parameter `{name}`")));
            }
            free.extend(is_free.then(|| parameter.clone()));
        }

        let (mut columns, inputs) = listed_columns(definition);
        for name in priors.iter().chain(&constraints).flat_map(Formula::names) {
            let is_known = definition.parameter(name).is_some() || columns.iter().any(|it| it.0 == *name);
            if !(is_known || is_output(&name) || name == "pi") {
                columns.push((name.clone(), ColumnKind::Number));
            }
        }
        Ok(Self { definition, columns, inputs, free, constraints, logarithmic: false, priors })
    }

    /// The first variables of every graph are the columns; these are the next `count`.
    pub fn variables_after_columns(&self, graph: &mut Graph, count: usize) -> Vec<Term> {
        (0..count).map(|index| graph.variable(self.columns.len() + index)).collect()
    }

    /// Each level of each free parameter that has `by`.
    pub fn parameter_levels(&self) -> Vec<ParameterLevel> {
        let mut levels = Vec::new();
        for (common, parameter) in self.free.iter().enumerate() {
            let by = self
                .definition
                .by
                .get(&parameter.name)
                .and_then(|by| Some((self.column(by)?, self.definition.category(by)?)));
            let Some((column, category)) = by else { continue };
            let level =
                |(code, name): (usize, &String)| ParameterLevel { common, column, code, name: name.clone() };
            levels.extend(category.levels.iter().enumerate().map(level));
        }
        levels
    }

    /// Each output's prior, with `free` standing for the free parameters.
    pub fn priors(&self, graph: &mut Graph, free: &[Term]) -> Vec<Term> {
        let meaning = |graph: &mut Graph, name: &str| match self.free.iter().position(|it| it.name == name) {
            Some(index) => free[index],
            None => self.given(graph, name),
        };
        let logarithmic = self.logarithmic && self.definition.function.is_none();
        let prior = |formula: &Formula| match formula.build(graph, meaning) {
            // "0" means that there is no physics, on any scale.
            prior if logarithmic && graph.node(prior) != Node::Constant(0) => graph.unary(Unary::Ln, prior),
            prior => prior,
        };
        self.priors.iter().map(prior).collect()
    }

    /// A column, a parameter at its given value, or else `pi`.
    pub fn given(&self, graph: &mut Graph, name: &str) -> Term {
        match self.column(name) {
            Some(column) => graph.variable(column),
            None => graph.constant(self.definition.parameter(name).map_or(PI, |parameter| parameter.value)),
        }
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.0 == name)
    }
}

/// Whether the category whose code is `code` has this level.
pub(super) fn has_level(graph: &mut Graph, code: Term, level: usize) -> Term {
    graph.with(Binary::Equal, code, level as f64)
}

/// The columns that `inputs` and `categories` give, and how many of them learners see.
fn listed_columns(definition: &Definition) -> (Vec<(String, ColumnKind)>, usize) {
    let kind = |name| {
        if definition.may_be_empty.contains(name) { ColumnKind::MayBeEmpty } else { ColumnKind::Number }
    };
    let numbers = definition.inputs.iter().filter(|name| definition.category(name).is_none());
    let mut columns: Vec<_> = numbers.map(|name| (name.clone(), kind(name))).collect();
    for column in 0..columns.len() {
        if let (name, ColumnKind::MayBeEmpty) = &columns[column] {
            columns.push((format!("{} is empty", quote(name)), ColumnKind::IsEmpty { column }));
        }
    }
    let inputs =
        columns.len() + definition.categories.iter().map(|category| category.levels.len()).sum::<usize>();
    for (column, category) in (inputs..).zip(&definition.categories) {
        let indicator = |(code, level)| {
            (format!("{} == {level:?}", quote(&category.name)), ColumnKind::IsLevel { column, code })
        };
        columns.extend(category.levels.iter().enumerate().map(indicator));
    }
    columns.extend(
        definition.categories.iter().map(|it| (it.name.clone(), ColumnKind::Category(it.levels.clone()))),
    );
    (columns, inputs)
}
