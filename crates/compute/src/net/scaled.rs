//! A network as `protocol = "tuned"` starts it: on preprocessed columns, with scaled targets, and
//! predicting the prior, or else the mean, before its first step.

use super::architecture::{Architecture, Link, Op, State};
use super::batch::operands_of_prior;
use super::build::HiddenLayers;
use super::probe::probe_physics;
use super::{Input, InputColumns, Network, Operand, Units};
use crate::data::Affine;
use crate::data::rows::Rows;
use crate::kernel::Weights;
use crate::learner::Job;
use crate::linalg::{mean, mean_square};
use crate::seed::Stream;

/// The prior's mean error is taken out as an offset once it is this many standard deviations.
const OFFSET: f64 = 4.0;

pub const PRIOR_SKIP: Link = Link::new(State::Output, Op::Skip, State::Prior);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    pub whiten: bool,
    /// The share of its size by which an operand may fall, if the prior has it above zero on every
    /// training row. A mass or a length that is let through zero tends to meet a pole.
    pub operand_fall: f64,
}

impl HiddenLayers {
    /// A skip from the prior becomes the origin of the units; every other link becomes an edge.
    pub fn scaled(
        &self,
        architecture: &Architecture,
        job: Job,
        scaling: Scaling,
        searching: bool,
    ) -> Network {
        let from_prior =
            searching || architecture.has(Op::Physics) || architecture.links().contains(&PRIOR_SKIP);
        let learnt =
            Architecture::new(architecture.links().iter().copied().filter(|&link| link != PRIOR_SKIP));
        let input = |state: State, source: InputColumns| {
            let columns = source.columns(job.task, &job.train.inputs);
            // The second copy of x is never whitened, so that a search has both views to choose from.
            let map = if scaling.whiten && state != State::X2 {
                Affine::whitening(&columns)
            } else {
                Affine::standardising(&columns)
            };
            Input { source, map: Some(map) }
        };
        let mut stream =
            Stream::new(job.seed, if searching { "search weights" } else { "weights" }, job.retrain);
        let network = self.wire(&learnt, input, job.task, |link, inputs, outputs| {
            let bound = if link.node == State::Output { 0.0 } else { 1.0 / (inputs.max(1) as f64).sqrt() };
            Weights::from_fn(inputs, outputs, |_, _| stream.uniform(-bound, bound) as f32)
        });
        let mut units = units(job.train, from_prior);
        if let Some(physics) = job.task.physics().filter(|_| learnt.has(Op::Physics)) {
            let of_prior = operands_of_prior(physics, &job.train.inputs.x);
            let fall = |at| of_prior.column(at).all(|value| value > 0.0).then_some(scaling.operand_fall);
            let operand = |at| Operand { spread: 1.0, fall: fall(at) };
            units.operands = (0..physics.operands()).map(operand).collect();
            probe_physics(job.task, physics, job.train, &mut units);
        }
        Network { units: Some(units), ..network }
    }
}

/// Units in which each target has a root mean square of one.
fn units(rows: &Rows, from_prior: bool) -> Units {
    let targets = if from_prior { rows.errors() } else { rows.y.clone() };
    let centre_and_scale = |output| {
        let values: Vec<f64> = targets.column(output).collect();
        let spread_about =
            |centre| mean_square(&values.iter().map(|value| value - centre).collect::<Vec<_>>()).sqrt();
        let middle = mean(&values);
        // A modest bias is left to the network, whose weight decay then draws it toward the prior.
        let centre = if from_prior && middle.abs() <= OFFSET * spread_about(middle) { 0.0 } else { middle };
        // Anything finer is rounding error, and a constant target must not divide by zero.
        let finest = 1e-14 * rows.y.column(output).fold(1e-130, |most, y| y.abs().max(most));
        (centre, spread_about(centre).max(finest))
    };
    let (centre, scale) = (0..targets.width()).map(centre_and_scale).unzip();
    Units { from_prior, centre, scale, operands: Vec::new(), double: false }
}
