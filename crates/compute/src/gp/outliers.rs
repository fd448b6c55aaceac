//! Student's t noise, as a variance for each row that expectation maximisation finds.

use super::covariance::Covariance;
use super::points::Points;
use super::posterior::chunks;
use super::training_set::{TrainingSet, subsample};
use crate::linalg::{dot, quantile};

/// Each row is compared with what this many others, at most, predict for it.
const MOST_ROWS: usize = 384;
/// Half the median square of a standard normal value.
const LEAST_MEDIAN: f64 = 0.23;

/// The standard deviations by which an outlier must be off: where the other rows fix the function, and where
/// they do not. There, as at the edge of the data, a large error is more often a change of regime.
const THRESHOLDS: [f64; 2] = [3.0, 8.0];

impl Covariance {
    /// For each row, the factor on its `stated` noise variance under noise with these degrees of freedom.
    /// With a `least_error`, it is 1 unless the row is clearly an outlier, and off by at least that much.
    pub fn outlier_factors(
        &self,
        data: &TrainingSet,
        stated: &[f64],
        freedom: f64,
        least_error: Option<f64>,
    ) -> Option<Vec<f64>> {
        let (noises, left_out) = (self.noise_variances(&data.x), self.left_out(data)?);
        // Gross outliers inflate every variance, which shows in a median error far below what is expected.
        let standardised = |(row, (error, signal)): (usize, &(f64, f64))| {
            error * error / (signal + noises[row] * data.noise_factor(row))
        };
        let median = quantile(&mut left_out.iter().enumerate().map(standardised).collect::<Vec<_>>(), 0.5);
        let deflation = (median / LEAST_MEDIAN).clamp(1e-6, 1.0);
        let factor_of = |((row, noise), (error, signal)): ((usize, f64), (f64, f64))| {
            let (usual, signal) = (deflation * noise * stated[row], deflation * signal);
            let (unknown, [low, high]) = (signal / (signal + usual), THRESHOLDS);
            let threshold = (low + (high - low) * unknown * unknown) * (signal + usual).sqrt();
            if least_error.is_some_and(|least| error.abs() < threshold.max(least)) {
                return 1.0;
            }
            // From 1, the iteration would stay put where the covariance has taken an outlier for a sharp peak.
            (0..8).fold(1.0 + error * error / usual, |factor, _| {
                let share = factor * usual / (factor * usual + signal);
                let square = share * share * error * error + share * signal;
                (freedom + square / usual) / (freedom + 1.0)
            })
        };
        Some(noises.into_iter().enumerate().zip(left_out).map(factor_of).collect())
    }

    /// For each row, its error when it alone is left out, and the variance of that without the noise.
    fn left_out(&self, data: &TrainingSet) -> Option<Vec<(f64, f64)>> {
        let chosen = subsample(data.len(), MOST_ROWS);
        let known = data.select(&chosen);
        let factor = self.factor(&known)?;
        let (weights, points) = (factor.solve(&known.target), Points::new(self, &known.x));
        let mut results = vec![(0.0, 0.0); data.len()];

        for (first, chunk) in chunks(&data.x, 0..if known.len() < data.len() { data.len() } else { 0 }) {
            data.cancel.check().ok()?;
            let rows = Points::new(self, &chunk);
            let covariances = points.against(&rows, &self.terms);
            let whitened = factor.whiten(covariances.clone());
            let variances = rows.variances(&self.terms).into_iter().zip(whitened.column_dots(&whitened));
            for (at, (before, explained)) in variances.enumerate() {
                let column: Vec<f64> = (0..known.len()).map(|row| covariances.row(row)[at]).collect();
                let signal = (before - explained).max(0.0) + self.group_variance(data, before);
                results[first + at] = (data.target[first + at] - dot(&column, &weights), signal);
            }
        }
        let root = factor.inverse_root();
        let noises = self.noise_variances(&known.x);
        for (at, precision) in root.column_dots(&root).into_iter().enumerate() {
            let signal = 1.0 / precision - noises[at] * known.noise_factor(at);
            results[chosen[at]] = (weights[at] / precision, signal.max(0.0));
        }
        Some(results)
    }
}
