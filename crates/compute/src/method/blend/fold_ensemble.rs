//! A fold ensemble: one candidate, tuned without each fold of the rows and then conditioned on all of them.
//!
//! A row's held-out error comes from the process that was tuned without it. Candidates that tune much
//! therefore look no better than they are, and averaging over the folds steadies them.

use std::cell::OnceCell;

use super::ensemble::Ensemble;
use crate::data::rows::Matrix;
use crate::data::split::deal;
use crate::gp::{Candidate, Covariance, Form, Gp, TrainingSet, View, search, subsample};
use crate::seed::Stream;

/// Features are searched for, and covariances first tuned, on this many rows at most.
pub const TUNING_ROWS: usize = 256;
/// They are refined on this many at most.
pub const REFINING_ROWS: usize = 640;
pub const REFINING_EVALUATIONS: usize = 12;
/// How much of a difference in marginal likelihood counts toward a process's share. The features
/// were chosen on most of the same rows, so the whole would be far too sure.
const TEMPERING: f64 = 0.2;
/// The nats by which searched features must beat a smooth function before every fold is searched.
const CHANCE_GAIN: f64 = 2.0;

/// Few rows need many folds, to leave enough for tuning; and those folds are cheap.
pub fn fold_count(rows: usize) -> usize {
    match rows {
        ..=96 => 5,
        97..=192 => 4,
        _ => 2,
    }
}

/// A cluster's rows, dealt into folds.
pub struct FoldedData {
    pub data: TrainingSet,
    /// A row for each member of the cluster.
    pub targets: Matrix,
    fold_of: Vec<usize>,
    pub folds: usize,
    /// The result of the search for features without each fold.
    searches: Vec<OnceCell<Covariance>>,
}

impl FoldedData {
    pub fn new(data: TrainingSet, targets: Matrix, seed: u64) -> Self {
        let folds = deal(&data.members(), fold_count(data.len()), &mut Stream::new(seed, "tuning folds", 0));
        let mut fold_of = vec![0; data.len()];
        for (number, fold) in folds.iter().enumerate() {
            fold.held_out.iter().for_each(|&row| fold_of[row] = number);
        }
        Self { data, targets, fold_of, folds: folds.len(), searches: vec![OnceCell::new(); folds.len()] }
    }

    pub fn thinned(&self, most: usize) -> Self {
        let rows = subsample(self.data.len(), most);
        Self {
            data: self.data.select(&rows),
            targets: Matrix::from_fn(self.targets.height(), rows.len(), |at, row| {
                self.targets.row(at)[rows[row]]
            }),
            fold_of: rows.iter().map(|&row| self.fold_of[row]).collect(),
            folds: self.folds,
            searches: self.searches.clone(),
        }
    }

    fn searched(&self, fold: usize) -> Covariance {
        self.searches[fold].get_or_init(|| search(&self.without(fold, TUNING_ROWS))).clone()
    }

    /// Whether, without the first fold, the features that the search finds explain the targets better than a
    /// smooth function of all the columns does.
    pub fn search_pays(&self) -> bool {
        let (data, mut searched) = (self.without(0, TUNING_ROWS), self.searched(0));
        searched.fit(&data, 1) + searched.penalty + CHANCE_GAIN
            < Form::Smooth.fit(View::Reshaped, &[], &data).1
    }

    fn without(&self, fold: usize, most: usize) -> TrainingSet {
        let others: Vec<usize> = (0..self.data.len()).filter(|&row| self.fold_of[row] != fold).collect();
        self.data.select(&subsample(others.len(), most).into_iter().map(|at| others[at]).collect::<Vec<_>>())
    }
}

/// A candidate's covariance for each fold.
#[derive(Clone)]
pub struct Tuned {
    pub candidate: Candidate,
    covariances: Vec<Covariance>,
}

impl Tuned {
    pub fn all(candidates: &[Candidate], folded: &FoldedData) -> Vec<Self> {
        let of_fold = |candidate: Candidate, fold| {
            candidate.fit(&folded.without(fold, TUNING_ROWS), || folded.searched(fold))
        };
        let covariances = |candidate| (0..folded.folds).map(|fold| of_fold(candidate, fold)).collect();
        candidates.iter().map(|&candidate| Self { candidate, covariances: covariances(candidate) }).collect()
    }

    /// Tunes further on more rows, still without each fold.
    pub fn refined(mut self, folded: &FoldedData) -> Self {
        for (fold, covariance) in self.covariances.iter_mut().enumerate() {
            covariance.fit(&folded.without(fold, REFINING_ROWS), REFINING_EVALUATIONS);
        }
        self
    }

    /// `None` if a covariance is too ill-conditioned to use.
    pub fn fit(&self, folded: &FoldedData) -> Option<Ensemble> {
        let condition = |covariance: &Covariance| covariance.clone().condition(&folded.data, &folded.targets);
        let conditioned = self.covariances.iter().map(condition).collect::<Option<Vec<_>>>()?;
        let count = conditioned[0].errors.width();
        let folds = &folded.fold_of[folded.data.len() - count..];
        let errors = Matrix::from_fn(folded.targets.height(), count, |member, at| {
            conditioned[folds[at]].errors.row(member)[at]
        });
        Ensemble::new(self.candidate, conditioned, self.covariances[0].clone(), errors)
    }
}

impl Ensemble {
    /// Once the held-out errors are known, tunes on all rows and favours the likelier processes.
    pub fn refit(&mut self, folded: &FoldedData) {
        let refit = |(_, gp): &(f64, Gp)| {
            let mut covariance = gp.covariance.clone();
            let loss = covariance.fit(&folded.data, REFINING_EVALUATIONS) + covariance.penalty;
            Some((loss, covariance.condition(&folded.data, &folded.targets)?.gp))
        };
        let mut refitted: Vec<_> =
            self.gps.iter().filter_map(refit).filter(|each| each.0.is_finite()).collect();
        refitted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(least, _)) = refitted.first() else { return };
        self.typical = refitted[0].1.covariance.clone();
        let odds = |loss: f64| libm::exp(TEMPERING * (least - loss));
        refitted.retain(|&(loss, _)| odds(loss) > 0.05);
        let total: f64 = refitted.iter().map(|&(loss, _)| odds(loss)).sum();
        self.gps = refitted.into_iter().map(|(loss, gp)| (odds(loss) / total, gp)).collect();
    }
}
