//! What training minimises, with its gradient.

use super::batch::Batch;
use super::double::FORWARD;
use crate::kernel::{Block, slices};
use crate::task::{Penalty, Task};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objective {
    /// The mean squared error, plus this weight times the batch's mean penalty.
    Squared {
        penalty_weight: f64,
    },
    /// As `Squared`, but an error beyond the threshold counts in proportion to its size.
    Huber {
        threshold: f32,
        penalty_weight: f64,
    },
    CrossEntropy,
}

pub struct Loss<'a> {
    objective: Objective,
    penalty: Option<Penalised<'a>>,
}

struct Penalised<'a> {
    penalty: &'a dyn Penalty,
    weight: f32,
    scratch: Block,
    /// Working memory for a penalty that runs as a formula.
    memory: Vec<f64>,
    /// The prediction and its gradient in physical units, if the graph has others.
    predicted: Block,
    gradient: Block,
}

impl<'a> Loss<'a> {
    pub fn new(objective: Objective, task: &'a dyn Task, capacity: usize) -> Self {
        let outputs = || Block::new(task.schema().outputs.len(), capacity);
        let penalty = match (objective, task.penalty()) {
            (
                Objective::Squared { penalty_weight } | Objective::Huber { penalty_weight, .. },
                Some(penalty),
            ) if penalty_weight > 0.0 => Some(Penalised {
                penalty,
                weight: penalty_weight as f32,
                scratch: Block::new(penalty.scratch(), capacity),
                memory: Vec::new(),
                predicted: outputs(),
                gradient: outputs(),
            }),
            _ => None,
        };
        Self { objective, penalty }
    }

    pub fn is_penalised(&self) -> bool {
        self.penalty.is_some()
    }

    /// Returns the batch's loss and writes its gradient.
    pub fn evaluate(&mut self, output: &Block, batch: &Batch, gradient: &mut Block) -> f32 {
        let misfit = match self.objective {
            Objective::Squared { .. } => squared_error(output, batch, gradient),
            Objective::Huber { threshold, .. } => huber(threshold, output, batch, gradient),
            Objective::CrossEntropy => cross_entropy(output, &batch.target.block, gradient),
        };
        misfit + self.penalty.as_mut().map_or(0.0, |penalised| penalised.add(output, batch, gradient))
    }
}

impl Penalised<'_> {
    fn add(&mut self, output: &Block, batch: &Batch, gradient: &mut Block) -> f32 {
        let (x, rows) = (&batch.x.block, batch.rows());
        let weight = self.weight / rows as f32;
        if let (Some(program), Some(exact)) = (&batch.penalty, &batch.exact) {
            let blocks = [output];
            let mut results = exact.run(program, FORWARD, &blocks, &mut self.memory);
            let total: f64 = results.next().into_iter().flatten().sum();
            for (sums, slopes) in gradient.columns_mut().zip(results) {
                sums.iter_mut().zip(slopes).for_each(|(sum, &slope)| *sum += weight * slope as f32);
            }
            return weight * total as f32;
        }
        self.scratch.set_rows(rows);
        let Some(physical) = &batch.physical else {
            return weight
                * self.penalty.apply(x, &batch.target.block, output, &mut self.scratch, weight, gradient);
        };
        // The penalty is divided by the outputs' mean scale, so that its weight does not depend on units.
        let weight = weight * physical.scale.len() as f32 / physical.scale.iter().sum::<f32>();
        self.predicted.set_rows(rows);
        self.predicted.values_mut().copy_from_slice(output.values());
        self.predicted.scale_columns(physical.scale.iter().copied());
        slices::add(self.predicted.values_mut(), physical.origin.block.values());
        self.gradient.clear(rows);
        let truth = &physical.truth.block;
        let total =
            self.penalty.apply(x, truth, &self.predicted, &mut self.scratch, weight, &mut self.gradient);
        self.gradient.scale_columns(physical.scale.iter().copied());
        slices::add(gradient.values_mut(), self.gradient.values());
        weight * total
    }
}

/// Writes each error times its weight, and zeros in the padding.
pub fn weighted_errors(output: &Block, batch: &Batch, errors: &mut Block) {
    let (rows, targets) = (output.rows(), &batch.target.block);
    errors.clear(rows);
    for ((errors, output), target) in errors.columns_mut().zip(output.columns()).zip(targets.columns()) {
        for ((error, output), target) in errors[..rows].iter_mut().zip(output).zip(target) {
            *error = output - target;
        }
    }
    weigh(errors, batch);
}

fn weigh(block: &mut Block, batch: &Batch) {
    block
        .values_mut()
        .iter_mut()
        .zip(batch.weights.block.values())
        .for_each(|(value, weight)| *value *= weight);
}

fn squared_error(output: &Block, batch: &Batch, gradient: &mut Block) -> f32 {
    let slope = 2.0 / (output.rows() * output.width()) as f32;
    weighted_errors(output, batch, gradient);
    slices::scale(gradient.values_mut(), slope);
    let loss = slices::dot(gradient.values(), gradient.values()) / (2.0 * slope);
    weigh(gradient, batch);
    loss
}

fn huber(threshold: f32, output: &Block, batch: &Batch, gradient: &mut Block) -> f32 {
    let share = 1.0 / (output.rows() * output.width()) as f32;
    weighted_errors(output, batch, gradient);
    let mut totals = [0.0; 8];
    for errors in gradient.values_mut().as_chunks_mut::<8>().0 {
        for (error, total) in errors.iter_mut().zip(&mut totals) {
            let held = error.clamp(-threshold, threshold);
            *total += held * (2.0 * *error - held);
            *error = 2.0 * share * held;
        }
    }
    weigh(gradient, batch);
    share * totals.iter().sum::<f32>()
}

fn cross_entropy(scores: &Block, target: &Block, gradient: &mut Block) -> f32 {
    gradient.clear(scores.rows());
    let share = 1.0 / scores.rows() as f32;
    let mut total = 0.0;
    for row in 0..scores.rows() {
        let highest = scores.columns().map(|scores| scores[row]).fold(f32::MIN, f32::max);
        let mut sum = 0.0;
        for (odds, scores) in gradient.columns_mut().zip(scores.columns()) {
            // Odds under e⁻³⁰ are lost in the sum anyway, and would turn into denormals.
            odds[row] = libm::expf((scores[row] - highest).clamp(-30.0, 0.0));
            sum += odds[row];
        }
        total += libm::logf(sum);
        for ((odds, scores), target) in gradient.columns_mut().zip(scores.columns()).zip(target.columns()) {
            odds[row] = (odds[row] / sum - target[row]) * share;
            total += target[row] * (highest - scores[row]);
        }
    }
    total * share
}
