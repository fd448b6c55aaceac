//! Builds the table task from the sweep file's sections, and traces its errors to places in the file.

use physweep_compute::formula::{Category, Formula};
use physweep_compute::task::Parameter;
use physweep_compute::task::metric::Metric;
use physweep_compute::task::table::{Definition, DefinitionError, DerivedColumn, Place};
use physweep_tables::nearest;
use toml::Spanned;

use super::Level;
use super::equations::Equations;
use super::sections::{DataSection, Formulas, ParameterFields, Sections, entries};
use crate::diagnostic::{Span, SweepFileError};

pub(super) type Text = Spanned<String>;

/// A user's problem as the sweep file has it.
#[derive(Clone)]
pub(super) struct Problem {
    whole: Span,
    inputs: Vec<Text>,
    outputs: Vec<Text>,
    /// For each output. A mismatch level may bring those that `[prior]` lacks.
    priors: Vec<Option<Text>>,
    constraints: Vec<Text>,
    categories: Vec<Text>,
    may_be_empty: Vec<Text>,
    /// Each name with its formula.
    derived: Vec<(Text, Text)>,
    test_where: Option<Text>,
    metric: Metric,
    /// For task = "ode", where they take the place of `priors`.
    pub equations: Option<Equations>,
    /// Each name with its fields, and with the place of its value.
    pub parameters: Vec<(Text, ParameterFields, Span)>,
}

impl Problem {
    pub fn new(data: &Spanned<DataSection>, sections: &Sections) -> Result<Self, SweepFileError> {
        let section = data.get_ref();
        let equations = Equations::new(Some(data), sections)?;
        let outputs = entries(&section.outputs);
        if outputs.is_empty() {
            return Err(SweepFileError::about(data, "[data] needs `outputs`, the columns to predict"));
        }
        let parameters = sections.parameters.iter().flat_map(|parameters| &parameters.get_ref().0);
        let mut problem = Self {
            whole: data.span(),
            inputs: entries(&section.inputs),
            priors: vec![None; outputs.len()],
            outputs,
            equations,
            constraints: entries(&section.constraints),
            categories: entries(&section.categories),
            may_be_empty: entries(&section.may_be_empty),
            derived: sections.columns.as_ref().map_or(Ok(Vec::new()), |it| formulas(it.get_ref()))?,
            test_where: section.test_where.clone(),
            metric: section.metric.clone().map(Spanned::into_inner).unwrap_or_default(),
            parameters: parameters
                .map(|(name, entry)| (name.clone(), entry.0.clone(), name.span()))
                .collect(),
        };
        section
            .sigma
            .iter()
            .flat_map(|sigma| sigma.get_ref().keys())
            .try_for_each(|key| problem.output("`sigma`", key).map(drop))?;
        sections.prior.iter().try_for_each(|prior| problem.set_priors(prior.get_ref()))?;
        Ok(problem)
    }

    /// The problem at each mismatch level. A level goes without the parameters that only others use.
    pub fn at_levels(&self, levels: &[&Level]) -> Result<Vec<Self>, SweepFileError> {
        let mut problems = levels.iter().map(|level| self.at(level)).collect::<Result<Vec<_>, _>>()?;
        if levels.iter().any(|level| level.priors.is_some()) {
            let names: Vec<_> = problems.iter().chain([self]).map(Self::names).collect();
            for (problem, own) in problems.iter_mut().zip(&names) {
                let is_foreign =
                    |name: &String| !own.contains(name) && names.iter().any(|it| it.contains(name));
                problem.parameters.retain(|(name, ..)| !is_foreign(name.get_ref()));
            }
        }
        Ok(problems)
    }

    fn at(&self, level: &Level) -> Result<Self, SweepFileError> {
        let mut problem = self.clone();
        level.priors.iter().try_for_each(|priors| problem.set_priors(priors))?;
        for (name, fields, place) in &mut problem.parameters {
            if let Some((_, value)) = level.parameters.iter().find(|(changed, _)| changed == name.get_ref()) {
                (fields.value, *place) = (*value.get_ref(), value.span());
            }
        }
        match self
            .outputs
            .iter()
            .zip(&problem.priors)
            .find(|(_, prior)| prior.is_none() && self.equations.is_none())
        {
            Some((output, _)) => Err(SweepFileError::about(
                output,
                format!("[prior] has no formula for `{output}`; where there is none, write \"0\""),
            )),
            None => Ok(problem),
        }
    }

    /// Its categories have no levels yet.
    pub fn definition(&self) -> Definition {
        let parameter = |(name, fields, _): &(Text, ParameterFields, Span)| {
            let value = fields.value + 0.0;
            let bounds = [
                fields.min.filter(|&min| min != f64::NEG_INFINITY),
                fields.max.filter(|&max| max != f64::INFINITY),
            ];
            let [min, max] = if fields.fixed { [Some(value); 2] } else { bounds };
            Parameter { name: name.get_ref().clone(), value, min, max }
        };
        let by = self.parameters.iter().filter_map(|(name, fields, _)| {
            Some((name.get_ref().clone(), fields.by.as_ref()?.trim().into()))
        });
        let derived = |(name, formula): &(Text, Text)| DerivedColumn {
            name: name.get_ref().trim().into(),
            formula: formula.get_ref().clone(),
        };
        Definition {
            inputs: texts(&self.inputs),
            outputs: texts(&self.outputs),
            priors: texts(self.priors.iter().flatten()),
            parameters: self.parameters.iter().map(parameter).collect(),
            constraints: texts(&self.constraints),
            categories: texts(&self.categories)
                .into_iter()
                .map(|name| Category { name, levels: Vec::new() })
                .collect(),
            may_be_empty: texts(&self.may_be_empty),
            derived: self.derived.iter().map(derived).collect(),
            by: by.collect(),
            metric: self.metric,
            function: None,
        }
    }

    pub fn locate(&self, error: DefinitionError) -> SweepFileError {
        let span = match error.place {
            Place::Whole => None,
            Place::Input(at) => Some(self.inputs[at].span()),
            Place::Output(at) => Some(self.outputs[at].span()),
            Place::Prior(at) => match &self.equations {
                Some(equations) => Some(equations.derivatives[at].1.span()),
                None => self.priors[at].as_ref().map(Spanned::span),
            },
            Place::Initial(at) => self.equations.as_ref().map(|it| it.initial[at].1.span()),
            Place::Constraint(at) => Some(self.constraints[at].span()),
            Place::Parameter(at) => Some(self.parameters[at].2.clone()),
            Place::Category(at) => Some(self.categories[at].span()),
            Place::MayBeEmpty(at) => Some(self.may_be_empty[at].span()),
            Place::Derived(at) => Some(self.derived[at].1.span()),
            Place::Further(_) => self.test_where.as_ref().map(Spanned::span),
        };
        SweepFileError::at(&span.unwrap_or(self.whole.clone()), error.message)
    }

    /// Where a column is listed.
    pub fn listing(&self, column: &str) -> Option<&Text> {
        let of_runs = self.equations.iter().flat_map(|it| it.run.iter().chain([&it.time]));
        self.inputs
            .iter()
            .chain(&self.outputs)
            .chain(&self.categories)
            .chain(of_runs)
            .find(|name| name.get_ref() == column)
    }

    /// The first formula that reads a column.
    pub fn reader(&self, column: &str) -> Option<&Text> {
        self.parsed()
            .find(|(_, formula)| formula.names().iter().any(|name| name == column))
            .map(|(text, _)| text)
    }

    fn names(&self) -> Vec<String> {
        self.parsed().flat_map(|(_, formula)| formula.names().to_vec()).collect()
    }

    fn parsed(&self) -> impl Iterator<Item = (&Text, Formula)> {
        let (categories, derived) =
            (self.definition().categories, self.derived.iter().map(|(_, formula)| formula));
        let texts =
            self.priors.iter().flatten().chain(&self.constraints).chain(derived).chain(&self.test_where);
        let texts = texts.chain(self.equations.iter().flat_map(Equations::formulas));
        texts.filter_map(move |text| Some((text, Formula::parse_with(text.get_ref(), &categories).ok()?)))
    }

    fn set_priors(&mut self, priors: &Formulas) -> Result<(), SweepFileError> {
        if let Some(equations) = &mut self.equations {
            return equations.replace(priors);
        }
        for (key, formula) in formulas(priors)? {
            let output = self.output("[prior]", &key)?;
            self.priors[output] = Some(formula);
        }
        Ok(())
    }

    /// The position of the output that a key of `table` names.
    fn output(&self, table: &str, key: &Text) -> Result<usize, SweepFileError> {
        let names = texts(&self.outputs);
        names.iter().position(|name| name == key.get_ref().trim()).ok_or_else(|| {
            let hint = nearest(key.get_ref(), &names);
            SweepFileError::about(key, format!("{table} has `{key}`, which is not among `outputs`{hint}"))
        })
    }
}

pub(super) fn formulas(section: &Formulas) -> Result<Vec<(Text, Text)>, SweepFileError> {
    let text = |(key, value): (&Text, &Spanned<toml::Value>)| match value.get_ref() {
        toml::Value::String(text) => Ok((key.clone(), Spanned::new(value.span(), text.clone()))),
        number @ (toml::Value::Integer(_) | toml::Value::Float(_)) => {
            Ok((key.clone(), Spanned::new(value.span(), number.to_string())))
        }
        _ => Err(SweepFileError::about(value, format!("`{key}` must be a formula in quotes"))),
    };
    section.0.iter().map(text).collect()
}

fn texts<'a>(list: impl IntoIterator<Item = &'a Text>) -> Vec<String> {
    list.into_iter().map(|text| text.get_ref().clone()).collect()
}
