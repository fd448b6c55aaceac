//! Trains candidate networks on the folds of the training rows, a stage at a time.

use super::Tuned;
use crate::data::split::{Fold, deal, groups};
use crate::learner::Job;
use crate::linalg::dot;
use crate::net::Preprocessing;
use crate::net::architecture::Architecture;
use crate::net::scaled::Scaling;
use crate::net::stages::StagedTraining;
use crate::seed::Stream;

pub const FOLDS: usize = 4;
/// A fold is scored on at most this many of its held-out rows.
pub const MOST_SCORED: usize = 4096;
/// Training stops once its held-out loss is this many times that of an earlier stage, or of a rival.
const BEHIND: f64 = 1.15;

pub struct CrossValidation<'a> {
    pub tuned: &'a Tuned,
    pub job: Job<'a>,
    pub scaling: &'a Scaling<'a>,
    pub folds: Vec<Fold>,
    /// The errors of an output of zero, which predicts the prior, on each fold's held-out rows in turn.
    pub errors_of_prior: Vec<f64>,
}

/// A graph and a preprocessing, with a network for each fold.
pub struct Candidate<'a> {
    pub architecture: Architecture,
    pub preprocessing: Preprocessing,
    /// Empty once it has been stopped.
    trainings: Vec<StagedTraining<'a>>,
    /// One for each stage that it has completed.
    pub scores: Vec<Score>,
}

pub struct Score {
    /// Weighted, in the network's units, and in the order of [`CrossValidation::errors_of_prior`].
    pub errors: Vec<f64>,
    pub loss: f64,
}

impl Candidate<'_> {
    /// The held-out loss of its best stage.
    pub fn loss(&self) -> f64 {
        self.loss_within(self.scores.len())
    }

    pub fn loss_within(&self, stages: usize) -> f64 {
        self.scores[..stages].iter().map(|score| score.loss).fold(f64::INFINITY, f64::min)
    }

    pub fn stop(&mut self) {
        self.trainings.clear();
    }
}

/// How many of the folds it takes to hold out `enough` of these rows.
pub fn folds_used(rows: usize, enough: usize) -> usize {
    (enough * FOLDS).div_ceil(rows.max(1)).min(FOLDS)
}

impl<'a> CrossValidation<'a> {
    /// It uses as many folds as hold out `enough` rows.
    pub fn new(tuned: &'a Tuned, job: Job<'a>, scaling: &'a Scaling<'a>, enough: usize) -> Self {
        let (rows, units) = (job.train, &scaling.units);
        let mut groups = groups(rows);
        // The rows of a single group can only be validated against each other, and one row against itself.
        if groups.len() == 1 {
            groups = (0..rows.len()).map(|row| vec![row]).collect();
        }
        let mut folds = deal(&groups, FOLDS, &mut Stream::new(job.seed, "folds", 0));
        // The largest groups are in the first folds, which would leave the least to train on.
        folds.drain(..folds.len().saturating_sub(folds_used(rows.len(), enough)));
        for Fold { kept, held_out } in &mut folds {
            if kept.is_empty() {
                kept.clone_from(held_out);
            }
            *held_out = held_out.iter().copied().step_by(held_out.len().div_ceil(MOST_SCORED)).collect();
        }
        let error = |row: usize, at: usize| {
            rows.weight(row, at) * (units.origin(rows.inputs.prior.row(row), at) - rows.y.row(row)[at])
                / units.scale[at]
        };
        let errors_of_prior = (folds.iter().flat_map(|fold| &fold.held_out))
            .flat_map(|&row| (0..rows.y.width()).map(move |at| error(row, at)))
            .collect();
        Self { tuned, job, scaling, folds, errors_of_prior }
    }

    /// A new network for the `kept` rows. Its first weights and its batches depend on `number`.
    pub fn training(&self, candidate: &Candidate, kept: &[usize], number: usize) -> StagedTraining<'a> {
        let (Tuned { layers, objective, batch_size, .. }, job) = (self.tuned, self.job);
        let mut stream = Stream::new(job.seed, "weights", (job.retrain << 32) | number as u64);
        let network =
            self.scaling.network(&candidate.architecture, *layers, candidate.preprocessing, &mut stream);
        StagedTraining::new(network, job, kept, *objective, *batch_size, stream)
    }

    pub fn candidate(&self, architecture: &Architecture, preprocessing: Preprocessing) -> Candidate<'a> {
        let untrained = Candidate {
            architecture: architecture.live(),
            preprocessing,
            trainings: Vec::new(),
            scores: Vec::new(),
        };
        let training = |(number, fold): (usize, &Fold)| self.training(&untrained, &fold.kept, number);
        Candidate { trainings: self.folds.iter().enumerate().map(training).collect(), ..untrained }
    }

    /// Trains a candidate until it has completed this many stages, or begins to overfit.
    pub fn advance(&self, candidate: &mut Candidate, stages: usize) {
        while !candidate.trainings.is_empty() && candidate.scores.len() < stages {
            let stage = self.tuned.validated[candidate.scores.len()];
            let trainings = candidate.trainings.iter_mut().zip(&self.folds);
            let by_fold = self.job.parallel.map(trainings, |(training, fold)| {
                let (is_finite, mut errors) = (training.train(stage, self.job.cancel, |_| {}), Vec::new());
                training.errors(&fold.held_out, &mut errors);
                is_finite.then_some(errors)
            });
            let Some(by_fold) = by_fold.into_iter().collect::<Option<Vec<_>>>() else {
                return candidate.stop();
            };
            let errors = by_fold.concat();
            let loss = self.loss(&errors);
            if !loss.is_finite() {
                return candidate.stop();
            }
            candidate.scores.push(Score { errors, loss });
            if loss > BEHIND * candidate.loss() || candidate.scores.len() == self.tuned.validated.len() {
                candidate.stop();
            }
        }
    }

    /// The graph under each preprocessing, trained for up to this many stages while it keeps up with the best.
    pub fn compare_preprocessings(&self, graph: &Architecture, stages: usize) -> Vec<Candidate<'a>> {
        let mut rivals: Vec<_> =
            self.tuned.preprocessings.iter().map(|&it| self.candidate(graph, it)).collect();
        for stages in stages.min(2)..=stages {
            self.job.parallel.map(&mut rivals, |rival| self.advance(rival, stages));
            let best = rivals.iter().map(Candidate::loss).fold(f64::INFINITY, f64::min);
            rivals.iter_mut().filter(|rival| rival.loss() > BEHIND * best).for_each(Candidate::stop);
        }
        rivals
    }

    /// The mean square of held-out errors, or the square of their mean size under an absolute metric.
    pub fn loss(&self, errors: &[f64]) -> f64 {
        let count = errors.len() as f64;
        if self.job.task.target_metric().is_absolute() {
            let size = errors.iter().map(|error| error.abs()).sum::<f64>() / count;
            size * size
        } else {
            dot(errors, errors) / count
        }
    }
}
