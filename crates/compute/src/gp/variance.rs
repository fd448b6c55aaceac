//! A Gaussian process's predictive variance, relative to that of a typical row. It shapes the intervals.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::covariance::Covariance;
use super::points::Points;
use super::posterior::{chunks, held_out_covariances};
use super::training_set::TrainingSet;
use crate::data::rows::Matrix;
use crate::linalg::{Cholesky, quantile};

/// The variance is that given this many rows at most, so that it is quick to find.
const MOST_ROWS: usize = 192;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PredictiveVariance {
    covariance: Covariance,
    known: TrainingSet,
    /// The median held-out variance.
    typical: f64,
    /// The factor of the known rows' covariance, and those rows as it sees them.
    #[serde(skip)]
    solved: OnceLock<(Cholesky, Points)>,
}

impl PredictiveVariance {
    /// Also gives the relative variance of each of the training set's rows from `first` on, with its group left out.
    pub fn new(covariance: Covariance, data: &TrainingSet, first: usize) -> Option<(Self, Vec<f64>)> {
        let count = data.len().min(MOST_ROWS);
        let known = data.select(&(0..count).collect::<Vec<_>>());
        let factor = covariance.factor(&known)?;
        let blocks = held_out_covariances(&factor, &known)?;
        let mut variances: Vec<f64> =
            blocks.iter().flat_map(|(_, block)| (0..block.height()).map(|at| block.row(at)[at])).collect();
        // A new row's own factor is not known, so it is taken to be 1.
        for (row, noise) in covariance.noise_variances(&known.x).into_iter().enumerate() {
            variances[row] = (variances[row] - noise * known.noise_factor(row)).max(0.0) + noise;
        }
        let solved = OnceLock::from((factor, Points::new(&covariance, &known.x)));
        let model = Self { covariance, known, typical: quantile(&mut variances.clone(), 0.5), solved };
        variances.drain(..first.min(count));
        variances.extend(model.variances(&data.x.slice(first.max(count)..data.len())));
        let relative_variances = variances.into_iter().map(|variance| model.temper(variance)).collect();
        Some((model, relative_variances))
    }

    /// About 1 for a typical row, in units of variance.
    pub fn of(&self, rows: &Matrix) -> Vec<f64> {
        self.variances(rows).into_iter().map(|variance| self.temper(variance)).collect()
    }

    /// A process's own variances vary more than its errors do, so they are mixed with a constant.
    fn temper(&self, variance: f64) -> f64 {
        0.3 + 0.7 * variance / self.typical
    }

    fn variances(&self, rows: &Matrix) -> Vec<f64> {
        let (terms, of_group) =
            (&self.covariance.terms, |before| self.covariance.group_variance(&self.known, before));
        let (factor, known) = self.solved.get_or_init(|| {
            let factor = self.covariance.factor(&self.known).expect("it was factorised when it was fitted");
            (factor, Points::new(&self.covariance, &self.known.x))
        });
        let mut variances = Vec::with_capacity(rows.height());
        for (_, chunk) in chunks(rows, 0..rows.height()) {
            let points = Points::new(&self.covariance, &chunk);
            let whitened = factor.whiten(known.against(&points, terms));
            let pairs = points.variances(terms).into_iter().zip(whitened.column_dots(&whitened));
            let pairs = pairs.zip(self.covariance.noise_variances(&chunk));
            variances.extend(pairs.map(|((before, explained), noise)| {
                (before - explained).max(0.0) + (noise + of_group(before))
            }));
        }
        variances
    }
}
