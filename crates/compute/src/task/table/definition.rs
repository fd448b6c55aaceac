//! A table problem as its user wrote it, and the checks that make sense of its names.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use crate::formula::{Formula, Graph, Term};
use crate::task::Parameter;

const MAX_COLUMNS: usize = 2000;
const MAX_PARAMETERS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// A formula for each output.
    pub priors: Vec<String>,
    /// One whose bounds are equal is a named constant.
    pub parameters: Vec<Parameter>,
    pub constraints: Vec<String>,
}

/// What is wrong with a definition.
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
}

impl Place {
    pub(super) fn error(self, message: impl ToString) -> DefinitionError {
        DefinitionError { place: self, message: message.to_string() }
    }
}

/// A definition in which every name has one meaning.
pub(super) struct Checked<'a> {
    pub definition: &'a Definition,
    /// The inputs, then the columns that only formulas read.
    pub columns: Vec<String>,
    pub free: Vec<Parameter>,
    priors: Vec<Formula>,
    pub constraints: Vec<Formula>,
}

impl<'a> Checked<'a> {
    pub fn new(definition: &'a Definition) -> Result<Self, DefinitionError> {
        let Definition { inputs, outputs, parameters, .. } = definition;
        check_sizes(definition)?;
        check_names(definition)?;
        let priors = parse(&definition.priors, Place::Prior)?;
        let constraints = parse(&definition.constraints, Place::Constraint)?;
        let is_output = |name: &&String| outputs.contains(name);
        for (at, prior) in priors.iter().enumerate() {
            if let Some(output) = prior.names().iter().find(is_output) {
                return Err(Place::Prior(at).error(format!(
                    "the prior uses the output `{output}`, which is not known when a model predicts"
                )));
            }
        }
        if let Some(at) =
            constraints.iter().position(|formula| !formula.names().iter().any(|n| is_output(&n)))
        {
            let outputs = outputs.join("`, `");
            return Err(Place::Constraint(at).error(format!("a constraint must name an output: `{outputs}`")));
        }
        let used_by =
            |formulas: &[Formula], name| formulas.iter().any(|formula| formula.names().contains(name));
        let mut free = Vec::new();
        for (at, parameter) in parameters.iter().enumerate() {
            check_bounds(parameter).map_err(|message| Place::Parameter(at).error(message))?;
            let Parameter { name, min, max, .. } = parameter;
            if !used_by(&priors, name) && !used_by(&constraints, name) {
                return Err(Place::Parameter(at).error(format!("no formula uses the parameter `{name}`")));
            }
            if used_by(&priors, name) && (min.is_none() || min != max) {
                free.push(parameter.clone());
            }
        }
        let mut columns = inputs.clone();
        for name in priors.iter().chain(&constraints).flat_map(Formula::names) {
            let is_parameter = parameters.iter().any(|parameter| parameter.name == *name);
            if !(is_parameter || is_output(&name) || name == "pi" || columns.contains(name)) {
                columns.push(name.clone());
            }
        }
        Ok(Self { definition, columns, free, priors, constraints })
    }

    /// The first variables of every graph are the columns; these are the next `count`.
    pub fn variables_after_columns(&self, graph: &mut Graph, count: usize) -> Vec<Term> {
        (0..count).map(|index| graph.variable(self.columns.len() + index)).collect()
    }

    /// Each output's prior, with `free` standing for the free parameters.
    pub fn priors(&self, graph: &mut Graph, free: &[Term]) -> Vec<Term> {
        let meaning = |graph: &mut Graph, name: &str| match self.free.iter().position(|p| p.name == name) {
            Some(index) => free[index],
            None => self.given(graph, name),
        };
        self.priors.iter().map(|prior| prior.build(graph, meaning)).collect()
    }

    /// A column, a parameter at its given value, or else `pi`.
    pub fn given(&self, graph: &mut Graph, name: &str) -> Term {
        if let Some(column) = self.columns.iter().position(|column| column == name) {
            return graph.variable(column);
        }
        let parameter = self.definition.parameters.iter().find(|parameter| parameter.name == name);
        graph.constant(parameter.map_or(PI, |parameter| parameter.value))
    }
}

fn parse(texts: &[String], place: fn(usize) -> Place) -> Result<Vec<Formula>, DefinitionError> {
    let parse = |(at, text): (usize, &String)| Formula::parse(text).map_err(|cause| place(at).error(cause));
    texts.iter().enumerate().map(parse).collect()
}

fn check_sizes(
    Definition { inputs, outputs, priors, parameters, .. }: &Definition,
) -> Result<(), DefinitionError> {
    let message = if inputs.is_empty() || outputs.is_empty() {
        "`inputs` and `outputs` must each name at least one column".into()
    } else if priors.len() != outputs.len() {
        "each output needs one prior".into()
    } else if inputs.len() + outputs.len() > MAX_COLUMNS {
        format!("a table can have at most {MAX_COLUMNS} inputs and outputs")
    } else if parameters.len() > MAX_PARAMETERS {
        format!("a prior can have at most {MAX_PARAMETERS} parameters")
    } else {
        return Ok(());
    };
    Err(Place::Whole.error(message))
}

fn check_names(Definition { inputs, outputs, parameters, .. }: &Definition) -> Result<(), DefinitionError> {
    let outputs = outputs.iter().enumerate().map(|(at, name)| (name, "an output", Place::Output(at)));
    let inputs = inputs.iter().enumerate().map(|(at, name)| (name, "an input", Place::Input(at)));
    let parameters =
        parameters.iter().enumerate().map(|(at, p)| (&p.name, "a parameter", Place::Parameter(at)));
    let mut roles = std::collections::HashMap::new();
    for (name, role, place) in outputs.chain(inputs).chain(parameters) {
        match roles.insert(name, role) {
            _ if name.is_empty() => return Err(place.error(format!("{role} needs a name"))),
            Some(earlier) if earlier == role => return Err(place.error(format!("`{name}` is listed twice"))),
            Some(earlier) => return Err(place.error(format!("`{name}` cannot be both {earlier} and {role}"))),
            None => {}
        }
    }
    Ok(())
}

fn check_bounds(Parameter { name, value, min, max }: &Parameter) -> Result<(), String> {
    let (min, max) = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
    if !value.is_finite() {
        Err(format!("`{name}` must be a finite number"))
    } else if !(min..=max).contains(value) {
        Err(format!("`{name}` is {value}, which is outside its bounds of {min} to {max}"))
    } else {
        Ok(())
    }
}
