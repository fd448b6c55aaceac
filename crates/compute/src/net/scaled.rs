//! A network as `protocol = "tuned"` starts it: on preprocessed columns, with scaled targets, and
//! predicting the prior, or else the mean, before its first step.

use super::architecture::{Architecture, Link, Op, State};
use super::batch::operands_of_prior;
use super::build::Build;
use super::{Input, Network, Operand, Source, Units};
use crate::kernel::transpose::Samples;
use crate::kernel::{Block, Weights};
use crate::method::Job;
use crate::preprocess::Affine;
use crate::rows::{Matrix, Rows};
use crate::seed::Stream;
use crate::task::Physics;

/// The most rows on which the physics operation's slopes are measured.
const PROBE_ROWS: usize = 64;

pub const PRIOR_SKIP: Link = Link::new(State::Output, Op::Skip, State::Prior);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    pub whiten: bool,
    /// The share of its size by which an operand may fall, if the prior has it above zero on every
    /// training row. A mass or a length that is let through zero tends to meet a pole.
    pub operand_fall: f64,
}

impl Build {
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
        let input = |state: State, source: Source| {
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
            let spreads = spreads(physics, &of_prior, job.train, &units.scale).into_iter().enumerate();
            units.operands = spreads.map(|(at, spread)| Operand { spread, fall: fall(at) }).collect();
        }
        Network { units: Some(units), ..network }
    }
}

/// Units in which each target has a root mean square of one.
fn units(rows: &Rows, from_prior: bool) -> Units {
    let (count, outputs) = (rows.len() as f64, 0..rows.y.width());
    let mean = |output| if from_prior { 0.0 } else { rows.y.column(output).sum::<f64>() / count };
    let mut units = Units {
        from_prior,
        centre: outputs.clone().map(mean).collect(),
        scale: Vec::new(),
        operands: Vec::new(),
    };
    let scale = |output| {
        let misses = rows
            .y
            .column(output)
            .zip(rows.inputs.prior.rows())
            .map(|(y, prior)| y - units.origin(prior, output));
        let size = rows.y.column(output).fold(0.0, |most, y| y.abs().max(most));
        // Single precision resolves nothing finer, and a constant target must not divide by zero.
        (misses.map(|miss| miss * miss).sum::<f64>() / count).sqrt().max(1e-6 * size).max(1e-30)
    };
    units.scale = outputs.map(scale).collect();
    units
}

/// For each operand, the change that moves the scaled outputs by about one.
fn spreads(physics: &dyn Physics, of_prior: &Matrix, rows: &Rows, scale: &[f64]) -> Vec<f64> {
    let count = rows.len().min(PROBE_ROWS);
    let (operands, x) = (block(of_prior, count), block(&rows.inputs.x, count));
    let [mut scratch, mut outputs, mut slopes] =
        [physics.scratch(), scale.len(), physics.operands()].map(|width| Block::new(width, count));
    let mut squares = vec![0.0; physics.operands()];
    for (output, scale) in scale.iter().enumerate() {
        physics.forward(&operands, &x, &mut scratch, &mut outputs);
        outputs.clear(count);
        outputs.column_mut(output)[..count].fill(1.0);
        physics.backward(&operands, &x, &mut scratch, &outputs, &mut slopes);
        for (sum, slopes) in squares.iter_mut().zip(slopes.columns()) {
            *sum += slopes[..count]
                .iter()
                .map(|&slope| f64::from(slope) / scale)
                .map(|slope| slope * slope)
                .sum::<f64>();
        }
    }
    let spread = |sum: f64| ((count * scale.len()) as f64 / sum).sqrt();
    squares.into_iter().map(spread).map(|spread| if spread.is_finite() { spread } else { 0.0 }).collect()
}

fn block(matrix: &Matrix, rows: usize) -> Block {
    let mut block = Block::new(matrix.width(), rows);
    let samples = Samples::from_fn(rows, matrix.width(), |row, column| matrix.row(row)[column]);
    samples.gather(&(0..rows as u32).collect::<Vec<_>>(), &mut block);
    block
}
