//! Scores architectures on training rows that were held out from their training.

use std::collections::BTreeMap;

use super::Paper;
use crate::ComputeError;
use crate::data::rows::Rows;
use crate::data::split::folds;
use crate::learner::{Job, Model, Unobserved};
use crate::method::neural::cost;
use crate::method::neural::trainer::PhysicsUse;
use crate::net::architecture::Architecture;
use crate::setting::Settings;
use crate::task::Task;

/// The paper's trainings are long, so only one of this many folds is held out.
const FOLDS: usize = 4;

/// How candidates are trained for their score.
pub struct Validation(Paper);

pub struct Validator<'a> {
    paper: Paper,
    job: Job<'a>,
    kept: Rows,
    held_out: Rows,
    scores: BTreeMap<Architecture, f64>,
}

impl Validation {
    pub fn read(settings: &mut Settings, task: &dyn Task) -> Self {
        Self(Paper::read(settings, task, PhysicsUse::ALL))
    }

    /// The multiply-adds that one score takes.
    pub fn multiply_adds(&self, architecture: &Architecture, task: &dyn Task, rows: usize) -> f64 {
        let (training, kept) = (&self.0.training, rows - rows / FOLDS);
        let weights = self.0.layers.weight_count(&architecture.live(), task) as f64;
        cost::multiply_adds(training.expected_steps(kept), weights, training.batch_size.min(kept))
    }

    pub fn validator<'a>(&self, job: Job<'a>) -> Result<Validator<'a>, ComputeError> {
        let [fold, _, ..] = &folds(job.train, FOLDS, job.seed)[..] else {
            return Err(ComputeError::new("the training rows are all of one group, so none can be held out"));
        };
        let [kept, held_out] = [&fold.kept, &fold.held_out].map(|rows| job.train.select(rows));
        Ok(Validator {
            paper: self.0,
            job: Job { curve_points: 0, ..job },
            kept,
            held_out,
            scores: BTreeMap::new(),
        })
    }
}

impl Validator<'_> {
    /// The task's error on the held-out rows; infinite if a training diverges.
    pub fn score(&mut self, architecture: &Architecture) -> f64 {
        let Self { paper, job, kept, held_out, scores } = self;
        *scores.entry(architecture.live()).or_insert_with_key(|live| {
            let network = paper.train(live, Job { train: kept, ..*job }, &mut Unobserved).network;
            let predicted = network.predict(job.task, &held_out.inputs);
            let error = predicted.map_or(f64::INFINITY, |predicted| job.task.error(&predicted, &held_out.y));
            if error.is_finite() { error } else { f64::INFINITY }
        })
    }

    /// The candidate with the lowest score. Ties go to the earlier one.
    pub fn best(&mut self, candidates: impl IntoIterator<Item = Architecture>) -> Architecture {
        let scored = candidates.into_iter().map(|candidate| (self.score(&candidate), candidate));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a candidate").1
    }
}
