//! The weights of a blend, from its candidates' held-out errors (stacking).

use crate::data::rows::Matrix;
use crate::gp::TrainingSet;
use crate::linalg::{add_scaled, dot, quantile};
use crate::method::ensemble_selection::bagged_picks;

const RESAMPLES: usize = 32;
const PICKS: usize = 8;
/// A smaller weight is not worth its time in prediction.
const LEAST_WEIGHT: f64 = 0.06;

/// The weight that goes to the base model where the default blend is surely no better.
const BASE_SHARE: f64 = 0.5;

/// How held-out errors are compared.
pub struct Criterion<'a> {
    pub data: &'a TrainingSet,
    /// The factor on the errors of each member of the cluster.
    pub emphasis: Vec<f64>,
    /// Whether errors count by their size, and not by their square.
    pub is_absolute: bool,
    /// The nats by which a blend must beat the default one to be as likely as not the better.
    pub handicap: f64,
    pub seed: u64,
}

/// The errors of a weighted mean of candidates.
pub fn blended(errors: &[&Matrix], weights: &[f64]) -> Matrix {
    let mut blended = Matrix::zeros(errors[0].height(), errors[0].width());
    for (errors, &weight) in errors.iter().zip(weights) {
        (0..errors.height())
            .for_each(|member| add_scaled(blended.row_mut(member), weight, errors.row(member)));
    }
    blended
}

impl Criterion<'_> {
    /// Weights that sum to 1. Each candidate has its errors on the last rows, with a row for each member.
    /// The last candidate is the base model.
    ///
    /// A few noisy rows cannot rank good candidates, so the weights leave their `defaults` only as far as the
    /// evidence goes.
    pub fn weights(&self, errors: &[&Matrix], defaults: Vec<f64>) -> Vec<f64> {
        let mut defaults = normalised(defaults);
        let products = self.products(errors, &blended(errors, &defaults));
        let (count, groups) = (errors.len(), products[0].len());

        let mut stacked = vec![0.0; count];
        bagged_picks(&products, RESAMPLES, PICKS, self.seed).into_iter().for_each(|at| stacked[at] += 1.0);
        let (stacked, ones) = (normalised(stacked), vec![1.0; groups]);
        let gram: Vec<f64> = products.iter().map(|each| dot(each, &ones)).collect();
        let squares = |weights: &[f64]| -> f64 {
            gram.chunks(count).zip(weights).map(|(row, weight)| weight * dot(row, weights)).sum()
        };
        // Where the rows show no gain over the base model, much of the default weight goes to it.
        let of_base = BASE_SHARE * (1.0 - trust(squares(&defaults) / gram[count * count - 1], groups, 0.0));
        defaults.iter_mut().for_each(|weight| *weight *= 1.0 - of_base);
        defaults[count - 1] += of_base;
        let trust = trust(squares(&stacked) / squares(&defaults), groups, self.handicap);
        normalised(
            stacked.iter().zip(defaults).map(|(own, usual)| trust * own + (1.0 - trust) * usual).collect(),
        )
    }

    /// For each pair of candidates, the dot product of their weighted errors on each group.
    fn products(&self, errors: &[&Matrix], usual: &Matrix) -> Vec<Vec<f64>> {
        let first = self.data.len() - usual.width();
        let mut sizes: Vec<f64> = usual.values().iter().map(|error| error.abs()).collect();
        let least = (0.5 * quantile(&mut sizes, 0.5)).max(1e-100);
        let factors = Matrix::from_fn(usual.height(), usual.width(), |member, at| {
            // Over its own size, an error's square is its size.
            let size = if self.is_absolute { usual.row(member)[at].abs().max(least) } else { 1.0 };
            self.emphasis[member] / (size * self.data.noise_factor(first + at)).sqrt()
        });
        let mut groups = self.data.group_ranges();
        groups.retain(|group| group.end > first);
        let by_group = |errors: &&Matrix| -> Vec<Vec<f64>> {
            let errors = errors.zip_with(&factors, |error, factor| error * factor);
            let rows = groups.iter().map(|group| group.start.max(first)..group.end);
            rows.map(|rows| rows.flat_map(|row| errors.column(row - first)).collect()).collect()
        };
        let errors: Vec<_> = errors.iter().map(by_group).collect();
        let pairs = errors.iter().flat_map(|left| errors.iter().map(move |right| left.iter().zip(right)));
        pairs.map(|groups| groups.map(|(left, right)| dot(left, right)).collect()).collect()
    }
}

/// Scales weights to a sum of 1, without the small ones.
fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let least = LEAST_WEIGHT * weights.iter().sum::<f64>();
    weights.iter_mut().filter(|weight| **weight < least).for_each(|weight| *weight = 0.0);
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// The probability that a blend with this ratio of squared errors is truly the better one.
fn trust(ratio: f64, groups: usize, handicap: f64) -> f64 {
    // A few large groups say more than a few rows would.
    let evidence = -0.5 * groups.max(8) as f64 * libm::log(ratio.max(1e-30));
    1.0 / (1.0 + libm::exp(handicap - evidence))
}
