//! Scores architectures on training rows that were held out from their training.

use std::collections::BTreeMap;

use super::cost;
use super::trainer::{PhysicsUse, Protocol, Trainer};
use crate::ComputeError;
use crate::data::rows::Rows;
use crate::data::split::folds;
use crate::learner::{Job, Model, Unobserved};
use crate::net::architecture::Architecture;
use crate::net::schedule::Schedule;
use crate::setting::Settings;
use crate::task::Task;

const FOLDS: usize = 4;
/// Once this many rows have been held out, a further fold tells little more.
const ENOUGH_ROWS: usize = 64;
/// Under `tuned`, a trial training takes this share of the final one's steps.
const SHORTENING: u64 = 4;

/// How candidates are trained for their score.
#[derive(Clone, Copy)]
pub struct Validation(pub Trainer);

pub struct CrossValidator<'a> {
    trainer: Trainer,
    job: Job<'a>,
    /// The rows kept and the rows held out.
    folds: Vec<[Rows; 2]>,
    scores: BTreeMap<Architecture, f64>,
}

impl Validation {
    pub fn read(settings: &mut Settings, task: &dyn Task) -> Result<Self, ComputeError> {
        let mut trainer = Trainer::read(settings, task, PhysicsUse::ALL)?;
        if let Schedule::Cosine { steps } = &mut trainer.training.schedule {
            *steps = steps.div_ceil(SHORTENING);
        }
        Ok(Self(trainer))
    }

    /// The paper's trainings are long, so they get one fold.
    fn fold_count(&self, rows: usize) -> usize {
        if self.0.config.protocol == Protocol::Paper {
            1
        } else {
            (ENOUGH_ROWS * FOLDS).div_ceil(rows).min(FOLDS)
        }
    }

    /// The multiply-adds that one score takes.
    pub fn multiply_adds(&self, architecture: &Architecture, task: &dyn Task, rows: usize) -> f64 {
        let (training, kept) = (&self.0.training, rows - rows / FOLDS);
        let weights = self.0.config.layers.weight_count(&architecture.live(), task) as f64;
        self.fold_count(rows) as f64
            * cost::multiply_adds(training.expected_steps(kept), weights, training.batch_size.min(kept))
    }

    pub fn validator<'a>(&self, job: Job<'a>) -> Result<CrossValidator<'a>, ComputeError> {
        let folds = folds(job.train, FOLDS, job.seed);
        if folds.len() < 2 {
            return Err(ComputeError::new("the training rows are all of one group, so none can be held out"));
        }
        let used = folds.iter().take(self.fold_count(job.train.len()));
        let folds =
            used.map(|fold| [&fold.kept, &fold.held_out].map(|rows| job.train.select(rows))).collect();
        Ok(CrossValidator {
            trainer: self.0,
            job: Job { curve_points: 0, ..job },
            folds,
            scores: BTreeMap::new(),
        })
    }
}

impl CrossValidator<'_> {
    /// The task's error on the held-out rows; infinite if a training diverges.
    pub fn score(&mut self, architecture: &Architecture) -> f64 {
        *self.scores.entry(architecture.live()).or_insert_with_key(|live| {
            let errors = self.folds.iter().map(|[kept, held_out]| {
                let network =
                    self.trainer.train(live, Job { train: kept, ..self.job }, &mut Unobserved).network;
                let predicted = network.predict(self.job.task, &held_out.inputs);
                predicted.map_or(f64::INFINITY, |predicted| self.job.task.error(&predicted, &held_out.y))
            });
            let total: f64 = errors.sum();
            if total.is_finite() { total } else { f64::INFINITY }
        })
    }

    /// The candidate with the lowest score. Ties go to the earlier one.
    pub fn best(&mut self, candidates: impl IntoIterator<Item = Architecture>) -> Architecture {
        let scored = candidates.into_iter().map(|candidate| (self.score(&candidate), candidate));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate").1
    }
}
