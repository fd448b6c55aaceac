//! A fold ensemble: one candidate, tuned without each fold of the rows and then conditioned on all of them.
//!
//! A row's held-out error comes from the process that was tuned without it. Candidates that tune much
//! therefore look no better than they are, and averaging over the folds steadies them.

use std::sync::OnceLock;

use super::ensemble::Ensemble;
use crate::ParallelMap;
use crate::data::rows::Matrix;
use crate::data::split::deal_in_turn;
use crate::gp::{Candidate, Covariance, Form, Gp, TrainingSet, View, search, subsample};

/// Features are searched for, and covariances first tuned, on this many rows at most.
pub const TUNING_ROWS: usize = 256;
/// They are refined on this many at most.
pub const REFINING_ROWS: usize = 640;
pub const REFINING_EVALUATIONS: usize = 12;
/// How much of a difference in marginal likelihood counts toward a process's share. The features
/// were chosen on most of the same rows, so the whole would be far too sure.
const TEMPERING: f64 = 0.2;
/// The nats by which searched features must beat a smooth function before every fold is searched.
const CHANCE_GAIN: f64 = 6.0;
/// With more clusters than this, each gets less work.
pub const FEW_CLUSTERS: usize = 8;

/// Few rows need many folds, to leave enough for tuning; and those folds are cheap.
pub fn fold_count(rows: usize, clusters: usize) -> usize {
    match rows {
        97.. if clusters > FEW_CLUSTERS => 2,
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
    searches: Vec<OnceLock<Covariance>>,
}

impl FoldedData {
    /// The groups must be in random order. `clusters` counts those of the whole blend.
    pub fn new(data: TrainingSet, targets: Matrix, clusters: usize) -> Self {
        let folds = deal_in_turn(data.members().iter().collect(), fold_count(data.len(), clusters));
        let mut fold_of = vec![0; data.len()];
        for (number, fold) in folds.iter().enumerate() {
            fold.held_out.iter().for_each(|&row| fold_of[row] = number);
        }
        Self { data, targets, fold_of, folds: folds.len(), searches: vec![OnceLock::new(); folds.len()] }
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
    pub fn all(candidates: &[Candidate], folded: &FoldedData, parallel: &ParallelMap) -> Vec<Self> {
        let by_fold = parallel.map(0..folded.folds, |fold| {
            let data = folded.without(fold, TUNING_ROWS);
            candidates.iter().map(|it| it.fit(&data, || folded.searched(fold))).collect::<Vec<_>>()
        });
        let covariances = |at: usize| by_fold.iter().map(|fold| fold[at].clone()).collect();
        candidates
            .iter()
            .enumerate()
            .map(|(at, &candidate)| Self { candidate, covariances: covariances(at) })
            .collect()
    }

    /// Tunes further on more rows, still without each fold.
    pub fn refine(&mut self, folded: &FoldedData, parallel: &ParallelMap) {
        parallel.map(self.covariances.iter_mut().enumerate(), |(fold, covariance)| {
            covariance.fit(&folded.without(fold, REFINING_ROWS), REFINING_EVALUATIONS)
        });
    }

    /// `None` if a covariance is too ill-conditioned to use.
    pub fn fit(&self, folded: &FoldedData, parallel: &ParallelMap) -> Option<Ensemble> {
        let condition = |covariance: &Covariance| covariance.clone().condition(&folded.data, &folded.targets);
        let conditioned =
            parallel.map(&self.covariances, condition).into_iter().collect::<Option<Vec<_>>>()?;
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
    pub fn refit(&mut self, folded: &FoldedData, parallel: &ParallelMap) {
        let refit = |(_, gp): &(f64, Gp)| {
            let mut covariance = gp.covariance.clone();
            let loss = covariance.fit(&folded.data, REFINING_EVALUATIONS) + covariance.penalty;
            Some((loss, covariance.condition(&folded.data, &folded.targets)?.gp))
        };
        let mut refitted: Vec<_> =
            parallel.map(&self.gps, refit).into_iter().flatten().filter(|each| each.0.is_finite()).collect();
        refitted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(least, _)) = refitted.first() else { return };
        self.typical = refitted[0].1.covariance.clone();
        let odds = |loss: f64| libm::exp(TEMPERING * (least - loss));
        refitted.retain(|&(loss, _)| odds(loss) > 0.05);
        let total: f64 = refitted.iter().map(|&(loss, _)| odds(loss)).sum();
        self.gps = refitted.into_iter().map(|(loss, gp)| (odds(loss) / total, gp)).collect();
    }
}
