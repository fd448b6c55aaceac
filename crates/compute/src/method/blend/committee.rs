//! A committee: one recipe, tuned without each fold of the rows and then conditioned on all of them.
//!
//! A row's held-out error comes from the process that was tuned without it. Recipes that tune much
//! therefore look no better than they are, and averaging over the folds steadies them.

use crate::data::rows::Matrix;
use crate::data::split::deal;
use crate::gp::{Covariance, Process, Recipe, Sample, spread};
use crate::seed::Stream;

/// Features are searched for, and covariances first tuned, on this many rows at most.
pub const TUNING_ROWS: usize = 256;
/// They are refined on this many at most.
pub const REFINING_ROWS: usize = 640;
pub const REFINING_EVALUATIONS: usize = 12;
/// How much of a difference in marginal likelihood counts toward a process's share. The features
/// were chosen on most of the same rows, so the whole would be far too sure.
const TEMPERING: f64 = 0.2;

/// Few rows need many folds, to leave enough for tuning; and those folds are cheap.
pub fn fold_count(rows: usize) -> usize {
    match rows {
        ..=96 => 5,
        97..=192 => 4,
        _ => 2,
    }
}

/// A family's rows, dealt into folds.
pub struct Lesson {
    pub sample: Sample,
    /// A row for each member of the family.
    pub targets: Matrix,
    fold_of: Vec<usize>,
    pub folds: usize,
}

impl Lesson {
    pub fn new(sample: Sample, targets: Matrix, seed: u64) -> Self {
        let folds =
            deal(&sample.members(), fold_count(sample.len()), &mut Stream::new(seed, "tuning folds", 0));
        let mut fold_of = vec![0; sample.len()];
        for (number, fold) in folds.iter().enumerate() {
            fold.held_out.iter().for_each(|&row| fold_of[row] = number);
        }
        Self { sample, targets, fold_of, folds: folds.len() }
    }

    pub fn thinned(&self, most: usize) -> Self {
        let rows = spread(self.sample.len(), most);
        Self {
            sample: self.sample.select(&rows),
            targets: Matrix::from_fn(self.targets.height(), rows.len(), |at, row| {
                self.targets.row(at)[rows[row]]
            }),
            fold_of: rows.iter().map(|&row| self.fold_of[row]).collect(),
            folds: self.folds,
        }
    }

    fn without(&self, fold: usize, most: usize) -> Sample {
        let others: Vec<usize> = (0..self.sample.len()).filter(|&row| self.fold_of[row] != fold).collect();
        self.sample.select(&spread(others.len(), most).into_iter().map(|at| others[at]).collect::<Vec<_>>())
    }
}

/// A recipe's covariance for each fold.
#[derive(Clone)]
pub struct Tuned {
    pub recipe: Recipe,
    covariances: Vec<Covariance>,
}

impl Tuned {
    pub fn all(recipes: &[Recipe], lesson: &Lesson) -> Vec<Self> {
        let of_fold = |fold| Recipe::fit_all(recipes, &lesson.without(fold, TUNING_ROWS));
        let by_fold: Vec<Vec<Covariance>> = (0..lesson.folds).map(of_fold).collect();
        let covariances = |at: usize| by_fold.iter().map(|fold| fold[at].clone()).collect();
        recipes
            .iter()
            .enumerate()
            .map(|(at, &recipe)| Self { recipe, covariances: covariances(at) })
            .collect()
    }

    /// Tunes further on more rows, still without each fold.
    pub fn refined(mut self, lesson: &Lesson) -> Self {
        for (fold, covariance) in self.covariances.iter_mut().enumerate() {
            covariance.fit(&lesson.without(fold, REFINING_ROWS), REFINING_EVALUATIONS);
        }
        self
    }

    /// `None` if a covariance is too ill-conditioned to use.
    pub fn convene(&self, lesson: &Lesson) -> Option<Committee> {
        let condition =
            |covariance: &Covariance| covariance.clone().condition(&lesson.sample, &lesson.targets);
        let conditioned = self.covariances.iter().map(condition).collect::<Option<Vec<_>>>()?;
        let count = conditioned[0].errors.width();
        let folds = &lesson.fold_of[lesson.sample.len() - count..];
        let errors = Matrix::from_fn(lesson.targets.height(), count, |member, at| {
            conditioned[folds[at]].errors.row(member)[at]
        });
        let share = 1.0 / conditioned.len() as f64;
        let processes = conditioned.into_iter().map(|each| (share, each.process)).collect();
        let finite = errors.values().iter().all(|error| error.is_finite());
        finite.then_some(Committee { recipe: self.recipe, processes, errors })
    }
}

pub struct Committee {
    pub recipe: Recipe,
    /// Each with its share.
    pub processes: Vec<(f64, Process)>,
    /// For each member of the family, the held-out errors on the last rows.
    pub errors: Matrix,
}

impl Committee {
    /// Once the held-out errors are known, tunes on all rows and favours the likelier processes.
    pub fn polish(&mut self, lesson: &Lesson) {
        let polish = |(_, process): &(f64, Process)| {
            let mut covariance = process.covariance.clone();
            let loss = covariance.fit(&lesson.sample, REFINING_EVALUATIONS) + covariance.price;
            Some((loss, covariance.condition(&lesson.sample, &lesson.targets)?.process))
        };
        let mut polished: Vec<_> =
            self.processes.iter().filter_map(polish).filter(|each| each.0.is_finite()).collect();
        polished.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(least, _)) = polished.first() else { return };
        let odds = |loss: f64| libm::exp(TEMPERING * (least - loss));
        polished.retain(|&(loss, _)| odds(loss) > 0.05);
        let total: f64 = polished.iter().map(|&(loss, _)| odds(loss)).sum();
        self.processes = polished.into_iter().map(|(loss, process)| (odds(loss) / total, process)).collect();
    }
}
