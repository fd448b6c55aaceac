//! Equations of motion as their user wrote them, and the checks on their names.

use serde::{Deserialize, Serialize};

use crate::formula::Formula;
use crate::task::Parameter;
use crate::task::table::{self, DefinitionError, Place};

const MAX_STATES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    /// The column that tells the runs apart. Without one, all rows are one run.
    pub run: Option<String>,
    pub time: String,
    /// They are held constant between samples.
    pub inputs: Vec<String>,
    /// The states that are measured.
    pub outputs: Vec<String>,
    /// Each state with its time derivative. An error in one is at [`Place::Prior`].
    pub equations: Vec<(String, String)>,
    /// States with their values at the start of a run, from parameters and the run's first row.
    pub initial: Vec<(String, String)>,
    /// One whose bounds are equal is a named constant.
    pub parameters: Vec<Parameter>,
}

impl Definition {
    pub fn state(&self, name: &str) -> Option<usize> {
        self.equations.iter().position(|(state, _)| state == name)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// The checked equations, and the checked starting values.
    pub(super) fn parse(&self) -> Result<[Vec<Formula>; 2], DefinitionError> {
        self.check_names()?;
        let parse = |formulas: &[(String, String)], place: fn(usize) -> Place| {
            let texts = formulas.iter().enumerate();
            texts
                .map(|(at, (_, text))| Formula::parse(text).map_err(|cause| place(at).error(cause)))
                .collect::<Result<Vec<_>, _>>()
        };
        let (equations, initial) =
            (parse(&self.equations, Place::Prior)?, parse(&self.initial, Place::Initial)?);
        let known: Vec<&str> = (self.equations.iter().map(|(state, _)| state))
            .chain(&self.inputs)
            .chain(self.parameters.iter().map(|parameter| &parameter.name))
            .chain([&self.time])
            .map(String::as_str)
            .collect();
        for (at, formula) in equations.iter().enumerate() {
            if let Some(name) = formula.names().iter().find(|it| *it != "pi" && !known.contains(&it.as_str()))
            {
                return Err(Place::Prior(at).error(format!(
                    "`{name}` is not a state, an input, a parameter or the time. The names are `{}`",
                    known.join("`, `")
                )));
            }
        }
        for (at, Parameter { name, .. }) in self.parameters.iter().enumerate() {
            if !equations.iter().chain(&initial).any(|formula| formula.names().contains(name)) {
                return Err(Place::Parameter(at).error(format!("no formula uses the parameter `{name}`")));
            }
        }
        Ok([equations, initial])
    }

    fn check_names(&self) -> Result<(), DefinitionError> {
        if !(1..=MAX_STATES).contains(&self.equations.len()) {
            return Err(Place::Whole.error(format!("[equations] needs from 1 to {MAX_STATES} states")));
        }
        table::check(&table::Definition {
            inputs: self.inputs.iter().chain([&self.time]).cloned().collect(),
            outputs: self.outputs.clone(),
            priors: self.outputs.clone(),
            parameters: self.parameters.clone(),
            ..Default::default()
        })
        .map_err(|error| match error.place {
            Place::Input(at) if at == self.inputs.len() => Place::Whole
                .error(format!("`{}` is the time, so it cannot be an input or an output", self.time)),
            _ => error,
        })?;
        if let Some(at) = self.outputs.iter().position(|name| self.state(name).is_none()) {
            let message = format!("[equations] has no time derivative for the output `{}`", self.outputs[at]);
            return Err(Place::Output(at).error(message));
        }
        if let Some(at) = self.initial.iter().position(|(name, _)| self.state(name).is_none()) {
            let message = format!("[initial] has `{}`, which is no state of [equations]", self.initial[at].0);
            return Err(Place::Initial(at).error(message));
        }
        for (at, (name, _)) in self.equations.iter().enumerate() {
            if self.inputs.contains(name) || self.parameter(name).is_some() || *name == self.time {
                let message =
                    format!("`{name}` is a state, so it cannot be an input, a parameter or the time");
                return Err(Place::Prior(at).error(message));
            }
            if !self.outputs.contains(name) && self.initial.iter().all(|(state, _)| state != name) {
                return Err(Place::Prior(at).error(format!(
                    "the state `{name}` has no start: give it one under [initial], or list it in `outputs` if it is measured"
                )));
            }
        }
        Ok(())
    }
}
