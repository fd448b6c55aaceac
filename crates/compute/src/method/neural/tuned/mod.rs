//! The tuned protocol: held-out training rows decide how hard to fit, and which networks to average.

mod calibration;
mod fit;
mod halving;
mod proposals;
pub mod search;
mod stacking;
#[cfg(test)]
mod tests;
mod validation;

use super::cost;
use super::settings::{self, *};
use super::trainer::PhysicsUse;
use crate::learner::{Cost, Job};
use crate::method::calibrated::fit_cost;
use crate::net::architecture::{Architecture, Link, Op, State};
use crate::net::build::HiddenLayers;
use crate::net::scaled::Scaling;
use crate::net::stages::Stage;
use crate::net::{Objective, Preprocessing, with_fitted_prior};
use crate::setting::Settings;
use crate::task::Task;

/// The stages that validation scores. The last of them takes an eighth of `steps`, and each of the
/// others half as many steps as the next.
const VALIDATED_STAGES: u32 = 5;
/// Each of them has this many times the weight decay of the next.
const DECAY_RATIO: f64 = 2.5;
/// Where the Huber loss turns linear, in root mean squares of the prior's error: under a squared
/// metric, and under an absolute one.
const HUBER_THRESHOLDS: [f32; 2] = [1.0, 0.05];

#[derive(Clone, Debug)]
pub struct Tuned {
    pub layers: HiddenLayers,
    objective: Objective,
    /// Validation chooses among these.
    preprocessings: Vec<Preprocessing>,
    operand_fall: f64,
    batch_size: usize,
    /// Each is longer than the one before, and has less weight decay.
    validated: Vec<Stage>,
    /// Too long to repeat on every fold. It follows only where the stages before it kept gaining.
    last: Stage,
}

impl Tuned {
    pub fn read(settings: &mut Settings, task: &dyn Task, uses: PhysicsUse) -> Self {
        let preprocessings = match settings.text(&PREPROCESSING, "auto").as_str() {
            "whiten" => vec![Preprocessing::Whiten],
            "standardise" => vec![Preprocessing::Standardise],
            _ => vec![Preprocessing::Standardise, Preprocessing::Whiten],
        };
        // Operands that start at zero have no size of which they could lose a share.
        let can_fall = uses.operation && task.physics().is_some_and(|physics| !physics.starts_at_zero());
        let threshold = HUBER_THRESHOLDS[usize::from(task.target_metric().is_absolute())];
        let (steps, learning_rate) =
            (settings.count(&STEPS, 8000) as u64, settings.real(&LEARNING_RATE, 0.02));
        let weight_decay = settings.real(&WEIGHT_DECAY, 3.0);
        let stage = |later: u32| Stage {
            steps: (steps >> (3 + later)).max(u64::from(later == 0)),
            learning_rate,
            weight_decay: weight_decay * libm::pow(DECAY_RATIO, later.into()),
        };
        let validated: Vec<Stage> =
            (0..VALIDATED_STAGES).rev().map(stage).filter(|stage| stage.steps > 0).collect();
        let steps = steps.saturating_sub(validated.iter().map(|stage| stage.steps).sum());
        Self {
            // With its bias, a unit behind 31 others has 32 weights, which fill whole vectors.
            layers: HiddenLayers {
                hidden: settings.count(&HIDDEN, 31),
                activation: settings::activation(settings, "silu"),
            },
            objective: Objective::Huber {
                threshold,
                penalty_weight: uses.penalty_weight(settings, task, uses.penalty),
            },
            preprocessings,
            operand_fall: if can_fall { settings.real(&OPERAND_FALL, 0.9) } else { 0.0 },
            batch_size: settings.count(&BATCH_SIZE, 16),
            validated,
            last: Stage { steps, learning_rate, weight_decay },
        }
    }

    /// Calls `work` with the job's rows under the fitted formula, and the scaling for graphs of these links.
    fn with_scaling<T>(&self, links: &[Link], job: Job, work: impl FnOnce(Job, &Scaling) -> T) -> T {
        let uses_prior =
            |link: &Link| link.op == Op::Physics || matches!(link.source, State::Prior | State::Both);
        let parameters = if links.iter().any(uses_prior) { calibration::calibrate(job) } else { Vec::new() };
        let mut rows = job.train.clone();
        rows.inputs = with_fitted_prior(job.task, &parameters, rows.inputs);
        work(
            Job { train: &rows, ..job },
            &Scaling::new(job.task, &rows, parameters, links, self.operand_fall),
        )
    }

    /// The steps of the first so many stages.
    fn validated_steps(&self, stages: usize) -> u64 {
        self.validated[..stages].iter().map(|stage| stage.steps).sum()
    }

    /// Of a fit in which one preprocessing soon falls behind, and the other goes through every stage.
    pub fn cost(&self, graphs: &[Architecture], task: &dyn Task, rows: usize) -> Cost {
        let (folds, stages) = (validation::folds_used(rows, fit::HELD_OUT_ROWS), self.validated.len());
        let steps = (folds + 2) as f64 * self.validated_steps(stages) as f64 + self.last.steps as f64;
        let scored = (folds * rows.div_ceil(validation::FOLDS).min(validation::MOST_SCORED))
            * task.schema().outputs.len();
        let mut total = fit_cost(task, rows);
        for graph in graphs {
            let (weights, units) =
                (self.layers.weight_count(graph, task), self.layers.hidden * graph.links().len());
            let training = cost::bytes(task, weights, units, self.batch_size.min(rows), rows);
            total.nanoseconds += steps * self.step_nanoseconds(graph, task, rows);
            total.bytes += self.preprocessings.len() as f64
                * (folds as f64 * training + (8 * stages * (weights + scored)) as f64);
        }
        // The rows are copied once, to be given the fitted prior.
        total.bytes +=
            8.0 * rows as f64 * (task.schema().columns.len() + 2 * task.schema().outputs.len()) as f64;
        total
    }

    fn step_nanoseconds(&self, graph: &Architecture, task: &dyn Task, rows: usize) -> f64 {
        cost::step_nanoseconds(self.layers.weight_count(graph, task) as f64, self.batch_size.min(rows))
    }

    /// The multiply-adds of one step of a graph.
    fn multiply_adds(&self, architecture: &Architecture, task: &dyn Task) -> f64 {
        cost::multiply_adds(1.0, self.layers.weight_count(architecture, task) as f64, self.batch_size)
    }
}
