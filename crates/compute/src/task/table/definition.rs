//! A table problem as its user wrote it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::PriorFunction;
use crate::formula::{Category, Formula};
use crate::task::Parameter;
use crate::task::metric::Metric;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// A formula for each output.
    pub priors: Vec<String>,
    /// One whose bounds are equal is a named constant.
    pub parameters: Vec<Parameter>,
    pub constraints: Vec<String>,
    /// Learners see these beside the inputs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<Category>,
    /// Inputs and categories that have gaps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub may_be_empty: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub derived: Vec<DerivedColumn>,
    /// The category of each parameter that has one value a level.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub by: BTreeMap<String, String>,
    #[serde(default)]
    pub metric: Metric,
    /// It takes the place of the formulas in `priors`, which then only describe it. No file can hold it.
    #[serde(skip)]
    pub function: Option<PriorFunction>,
}

/// A column that a formula computes from others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DerivedColumn {
    pub name: String,
    pub formula: String,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct DefinitionError {
    pub place: Place,
    pub message: String,
}

/// A position in one of a definition's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Whole,
    Input(usize),
    Output(usize),
    Prior(usize),
    Parameter(usize),
    Constraint(usize),
    Category(usize),
    MayBeEmpty(usize),
    Derived(usize),
    /// Among the starting values of equations of motion.
    Initial(usize),
    /// Among the further formulas that a [`Derivation`](super::Derivation) was asked for.
    Further(usize),
}

impl Place {
    pub(crate) fn error(self, message: impl ToString) -> DefinitionError {
        DefinitionError { place: self, message: message.to_string() }
    }
}

impl Definition {
    pub fn category(&self, name: &str) -> Option<&Category> {
        self.categories.iter().find(|category| category.name == name)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// Parses a formula, and refuses one that needs a number which may be missing.
    pub(super) fn parse(&self, text: &str, place: Place) -> Result<Formula, DefinitionError> {
        let formula = Formula::parse_with(text, &self.categories).map_err(|cause| place.error(cause))?;
        match formula
            .names()
            .iter()
            .find(|name| self.may_be_empty.contains(name) && self.category(name).is_none())
        {
            Some(name) => Err(place.error(format!("a formula cannot use `{name}`, which may be empty"))),
            None => Ok(formula),
        }
    }

    pub(super) fn parse_all(
        &self,
        texts: &[String],
        place: fn(usize) -> Place,
    ) -> Result<Vec<Formula>, DefinitionError> {
        texts.iter().enumerate().map(|(at, text)| self.parse(text, place(at))).collect()
    }
}
