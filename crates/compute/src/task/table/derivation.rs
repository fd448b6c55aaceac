//! From the columns of a user's file to the numbers that are wanted of each row.

use std::collections::HashMap;
use std::f64::consts::PI;

use super::resolved::has_level;
use super::{Definition, DefinitionError, Place};
use crate::data::rows::Matrix;
use crate::formula::{Binary, Category, Graph, Node, Program, Term, quote};
use crate::task::ColumnKind;

/// Computes derived columns and indicators, and passes other columns through.
#[derive(Clone, Debug)]
pub struct Derivation {
    /// The file's columns, in order of first use. A category is given as its code, and an empty
    /// input as NaN.
    pub sources: Vec<String>,
    /// Its variables are the sources.
    pub program: Program,
}

impl Derivation {
    /// The values of these formulas alone. A column is the formula that [`quote`] makes of its name.
    pub fn of_formulas(definition: &Definition, formulas: &[String]) -> Result<Self, DefinitionError> {
        Self::new(definition, &[], formulas)
    }

    /// `columns`, which no output may enter, and then the `further` formulas.
    pub(super) fn new(
        definition: &Definition,
        columns: &[(&str, &ColumnKind)],
        further: &[String],
    ) -> Result<Self, DefinitionError> {
        let (graph, terms, sources, under_way) = Default::default();
        let mut builder = Builder { definition, graph, terms, sources, under_way, knows_outputs: false };
        let mut results = Vec::new();
        for &(name, kind) in columns {
            results.push(match *kind {
                ColumnKind::IsEmpty { column } => {
                    let value = builder.column(columns[column].0)?;
                    let is_number = builder.graph.binary(Binary::Equal, value, value);
                    builder.graph.with(Binary::Equal, is_number, 0.0)
                }
                ColumnKind::IsLevel { column, code } => {
                    let category = builder.column(columns[column].0)?;
                    has_level(&mut builder.graph, category, code)
                }
                _ => builder.column(name)?,
            });
        }
        builder.knows_outputs = true;
        for (at, text) in further.iter().enumerate() {
            // A category alone is its code, which no formula may compute with.
            let category = definition.categories.iter().find(|it| quote(&it.name) == *text);
            results.push(match category {
                Some(category) => builder.column(&category.name)?,
                None => builder.formula(text, Place::Further(at))?,
            });
        }
        Ok(Self { program: Program::new(&builder.graph, &[&results]), sources: builder.sources })
    }

    /// Whether it gives its sources as they are.
    pub fn is_identity(&self) -> bool {
        let results = self.program.results(0).iter().map(|&term| self.program.nodes()[term]);
        results.eq((0..self.sources.len()).map(Node::Variable))
    }

    pub fn apply(&self, sources: Matrix) -> Matrix {
        if self.is_identity() { sources } else { super::evaluate(&self.program, &sources, &[]) }
    }
}

struct Builder<'a> {
    definition: &'a Definition,
    graph: Graph,
    terms: HashMap<String, Term>,
    sources: Vec<String>,
    /// The derived columns whose formulas are being built, each inside the one before.
    under_way: Vec<usize>,
    knows_outputs: bool,
}

impl Builder<'_> {
    fn column(&mut self, name: &str) -> Result<Term, DefinitionError> {
        let Definition { derived, outputs, .. } = self.definition;
        if let Some(&term) = self.terms.get(name) {
            return Ok(term);
        }
        if let Some(&user) =
            self.under_way.last().filter(|_| !self.knows_outputs && outputs.iter().any(|it| it == name))
        {
            let message = format!(
                "`{}` uses the output `{name}`, which is not known when a model predicts",
                derived[user].name
            );
            return Err(Place::Derived(user).error(message));
        }
        let term = match derived.iter().position(|column| column.name == name) {
            Some(at) => self.derived(at)?,
            None => {
                self.sources.push(name.into());
                self.graph.variable(self.sources.len() - 1)
            }
        };
        self.terms.insert(name.into(), term);
        Ok(term)
    }

    fn derived(&mut self, at: usize) -> Result<Term, DefinitionError> {
        let derived = &self.definition.derived;
        if let Some(first) = self.under_way.iter().position(|&other| other == at) {
            let circle: Vec<_> =
                self.under_way[first..].iter().chain([&at]).map(|&at| derived[at].name.as_str()).collect();
            return Err(Place::Derived(at)
                .error(format!("these columns are defined in a circle: {}", circle.join(" → "))));
        }
        self.under_way.push(at);
        let value = self.formula(&derived[at].formula, Place::Derived(at))?;
        self.under_way.pop();
        let Some(category) = self.definition.category(&derived[at].name) else { return Ok(value) };
        // The levels of a derived category are its values, written as numbers.
        let mut code = self.graph.constant(Category::UNKNOWN);
        for (number, level) in category.levels.iter().enumerate() {
            let is_level = self.graph.with(Binary::Equal, value, level.parse().unwrap_or(f64::NAN));
            let number = self.graph.constant(number as f64);
            code = self.graph.choose(is_level, number, code);
        }
        Ok(code)
    }

    fn formula(&mut self, text: &str, place: Place) -> Result<Term, DefinitionError> {
        let formula = self.definition.parse(text, place)?;
        let mut meanings = HashMap::new();
        for name in formula.names() {
            let is_column = self.terms.contains_key(name) || self.definition.outputs.contains(name);
            let term = match self.definition.parameter(name) {
                Some(parameter) => self.graph.constant(parameter.value),
                None if name == "pi" && !is_column => self.graph.constant(PI),
                None => self.column(name)?,
            };
            meanings.insert(name.as_str(), term);
        }
        Ok(formula.build(&mut self.graph, |_, name| meanings[name]))
    }
}
