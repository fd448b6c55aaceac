//! Builds the table task from the sweep file's sections, and traces its errors to places in the file.

use physweep_compute::formula::Formula;
use physweep_compute::task::Parameter;
use physweep_compute::task::table::{Definition, Place, Table};
use physweep_tables::nearest;
use toml::Spanned;

use super::sections::{DataSection, ParameterFields, Sections, entries};
use crate::diagnostic::SweepFileError;

/// A user's problem as the sweep file has it.
pub(super) struct Problem {
    whole: Spanned<()>,
    inputs: Vec<Spanned<String>>,
    outputs: Vec<Spanned<String>>,
    priors: Vec<Spanned<String>>,
    constraints: Vec<Spanned<String>>,
    pub parameters: Vec<(Spanned<String>, ParameterFields)>,
}

impl Problem {
    pub fn new(data: &Spanned<DataSection>, sections: &Sections) -> Result<Self, SweepFileError> {
        let DataSection { inputs, outputs, constraints, .. } = data.get_ref();
        let outputs = entries(outputs);
        let formulas: Vec<_> = sections.prior.iter().flat_map(|prior| &prior.get_ref().0).collect();
        let names = texts(&outputs);
        if names.is_empty() {
            return Err(SweepFileError::about(data, "[data] needs `outputs`, the columns to predict"));
        }
        if let Some((key, _)) =
            formulas.iter().find(|(key, _)| !names.iter().any(|n| n == key.get_ref().trim()))
        {
            let hint = nearest(key.get_ref(), &names);
            return Err(SweepFileError::about(
                key,
                format!("[prior] has `{key}`, which is not among `outputs`{hint}"),
            ));
        }
        let prior_of = |output: &Spanned<String>| {
            let Some((_, formula)) =
                formulas.iter().find(|(key, _)| key.get_ref().trim() == output.get_ref())
            else {
                let message =
                    format!("[prior] has no formula for `{output}`; where there is none, write \"0\"");
                return Err(SweepFileError::about(output, message));
            };
            match formula.get_ref() {
                toml::Value::String(text) => Ok(Spanned::new(formula.span(), text.clone())),
                number @ (toml::Value::Integer(_) | toml::Value::Float(_)) => {
                    Ok(Spanned::new(formula.span(), number.to_string()))
                }
                _ => Err(SweepFileError::about(formula, "a prior is a formula in quotes")),
            }
        };
        let parameters = sections.parameters.iter().flat_map(|parameters| &parameters.get_ref().0);
        Ok(Self {
            whole: Spanned::new(data.span(), ()),
            inputs: entries(inputs),
            priors: outputs.iter().map(prior_of).collect::<Result<_, _>>()?,
            outputs,
            constraints: entries(constraints),
            parameters: parameters.map(|(name, entry)| (name.clone(), entry.0)).collect(),
        })
    }

    /// The task, with the parameters that a mismatch level `changed`.
    pub fn task(&self, changed: &[(String, Spanned<f64>)]) -> Result<Table, SweepFileError> {
        let change = |name: &Spanned<String>| {
            changed.iter().find(|(other, _)| other == name.get_ref()).map(|(_, value)| value)
        };
        let parameter = |(name, fields): &(Spanned<String>, ParameterFields)| {
            let value = change(name).map_or(fields.value, |value| *value.get_ref()) + 0.0;
            let [min, max] = if fields.fixed {
                [Some(value); 2]
            } else {
                [
                    fields.min.filter(|&min| min != f64::NEG_INFINITY),
                    fields.max.filter(|&max| max != f64::INFINITY),
                ]
            };
            Parameter { name: name.get_ref().clone(), value, min, max }
        };
        let definition = Definition {
            inputs: texts(&self.inputs),
            outputs: texts(&self.outputs),
            priors: texts(&self.priors),
            parameters: self.parameters.iter().map(parameter).collect(),
            constraints: texts(&self.constraints),
            ..Definition::default()
        };
        Table::new(definition).map_err(|flaw| {
            let span = match flaw.place {
                Place::Whole
                | Place::Category(_)
                | Place::MayBeEmpty(_)
                | Place::Derived(_)
                | Place::Further(_) => self.whole.span(),
                Place::Input(at) => self.inputs[at].span(),
                Place::Output(at) => self.outputs[at].span(),
                Place::Prior(at) => self.priors[at].span(),
                Place::Constraint(at) => self.constraints[at].span(),
                Place::Parameter(at) => {
                    let name = &self.parameters[at].0;
                    change(name).map_or(name.span(), Spanned::span)
                }
            };
            SweepFileError::at(&span, flaw.message)
        })
    }

    /// Where a column is listed.
    pub fn listing(&self, column: &str) -> Option<&Spanned<String>> {
        self.inputs.iter().chain(&self.outputs).find(|name| name.get_ref() == column)
    }

    /// The first formula that reads a column.
    pub fn reader(&self, column: &str) -> Option<&Spanned<String>> {
        let reads = |formula: Formula| formula.names().iter().any(|name| name == column);
        self.priors
            .iter()
            .chain(&self.constraints)
            .find(|text| Formula::parse(text.get_ref()).is_ok_and(reads))
    }
}

pub(super) fn texts(list: &[Spanned<String>]) -> Vec<String> {
    list.iter().map(|text| text.get_ref().clone()).collect()
}
