//! The units of a network that does not work in physical ones.

use serde::{Deserialize, Serialize};

use super::InputTransform;
use crate::data::rows::Inputs;
use crate::encoding::since_format_2;
use crate::formula::{Graph, Program};
use crate::task::{PhysicsFormulas, Task};

/// The prediction is `prior (if from_prior) + centre + scale × output`.
///
/// A physics edge then gives its departure from the prior, in those units:
/// `(physics(max(operands_of_prior + spread × layer, floor)) − prior) / scale`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Units {
    pub from_prior: bool,
    pub centre: Vec<f64>,
    pub scale: Vec<f64>,
    /// The physics operation's operands. It is empty if the graph has no physics edge.
    pub operands: Vec<Operand>,
    /// Whether the physics operation runs in double precision.
    #[serde(default, deserialize_with = "since_format_2")]
    pub double: bool,
    /// The bound on a physics edge's departure. Under a bound, one that is not finite counts as zero.
    #[serde(default, deserialize_with = "since_format_2")]
    pub largest_departure: Option<f32>,
    /// The fitted parameters that give the prior. If there are none, the prior is the given one.
    #[serde(default, deserialize_with = "since_format_2")]
    pub parameters: Vec<f64>,
    /// One for each of the network's inputs, or none at all.
    #[serde(default, deserialize_with = "since_format_2")]
    pub transforms: Vec<InputTransform>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    /// The change that moves the scaled outputs by about one.
    pub spread: f64,
    /// The share of its size in the prior by which it may fall, if that is limited.
    pub fall: Option<f64>,
}

impl Operand {
    pub(crate) fn floor(&self, of_prior: f64) -> f64 {
        self.fall.map_or(f64::NEG_INFINITY, |fall| of_prior - fall * of_prior.abs())
    }
}

impl Units {
    /// What an output of zero predicts.
    pub(crate) fn origin(&self, prior: &[f64], output: usize) -> f64 {
        self.centre[output] + if self.from_prior { prior[output] } else { 0.0 }
    }

    /// The task's physics operation, centred on the fitted parameters if there are any.
    pub fn formulas(&self, task: &dyn Task) -> Option<PhysicsFormulas> {
        let physics = task.physics()?;
        if self.parameters.is_empty() { physics.formulas() } else { physics.formulas_at(&self.parameters) }
    }

    /// The prior at the fitted parameters, as a program over the schema's columns.
    pub fn prior_formula(&self, task: &dyn Task) -> Option<Program> {
        let (PhysicsFormulas { operands_of_prior, outputs }, mut graph) =
            (self.formulas(task)?, Graph::default());
        let mut arguments: Vec<_> = (0..task.schema().columns.len()).map(|at| graph.variable(at)).collect();
        arguments.extend(operands_of_prior.build(&mut graph, &arguments));
        let priors = outputs.build(&mut graph, &arguments);
        Some(Program::new(&graph, &[&priors]))
    }
}

/// `inputs` with the prior that `parameters` give, if there are any. Where that is not finite, the
/// given prior stays.
pub fn with_fitted_prior(task: &dyn Task, parameters: &[f64], inputs: Inputs) -> Inputs {
    let Some(calibration) = task.calibration().filter(|_| !parameters.is_empty()) else { return inputs };
    let Inputs { x, prior } = inputs;
    let fitted = calibration.priors_with(parameters, &x);
    let prior = fitted.zip_with(&prior, |fitted, given| if fitted.is_finite() { fitted } else { given });
    Inputs { x, prior }
}
