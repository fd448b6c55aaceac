//! The weights of an ensemble, from its members' held-out errors: bagged ensemble selection.

use super::validation::CrossValidation;
use crate::method::ensemble_selection::bagged_picks;

const RESAMPLES: usize = 16;
const PICKS: usize = 6;
/// A member of less weight is not worth its time in prediction.
const LEAST_WEIGHT: f64 = 0.05;
/// Beyond this many times the typical error, an error counts by its size and not by its square:
/// under a squared metric, and under an absolute one.
const THRESHOLDS: [f64; 2] = [2.0, 0.3];
/// Groups are resampled in at most this many blocks.
const BLOCKS: usize = 64;

impl CrossValidation<'_> {
    /// A weight for each of `errors`. What they leave of 1 is the weight of the prior.
    pub fn stack(&self, errors: &[&[f64]]) -> Vec<f64> {
        let errors = [errors, &[&self.errors_of_prior]].concat();
        let count = errors.len();
        let mut weights = vec![0.0; count];
        for at in bagged_picks(&self.products(&errors), RESAMPLES, PICKS, self.job.seed) {
            weights[at] += 1.0 / (RESAMPLES * PICKS) as f64;
        }
        let least = LEAST_WEIGHT.min(weights.iter().copied().fold(0.0, f64::max));
        let total: f64 = weights.iter().filter(|&&weight| weight >= least).sum();
        weights[..count - 1]
            .iter()
            .map(|&weight| if weight >= least { weight / total } else { 0.0 })
            .collect()
    }

    /// For each pair of members, the sum of their errors' products in each block of groups.
    fn products(&self, errors: &[&[f64]]) -> Vec<[f64; BLOCKS]> {
        let (rows, count) = (self.job.train, errors.len());
        let held_out = self.folds.iter().flat_map(|fold| &fold.held_out);
        let blocks =
            held_out.map(|&row| rows.groups.as_ref().map_or(row, |groups| groups[row] as usize) % BLOCKS);
        let blocks: Vec<usize> =
            blocks.flat_map(|block| std::iter::repeat_n(block, rows.y.width())).collect();
        // Each target is weighted by the best member's error on it, as in reweighted least squares.
        let is_absolute = self.job.task.target_metric().is_absolute();
        let best =
            errors.iter().min_by(|a, b| self.loss(a).total_cmp(&self.loss(b))).copied().unwrap_or_default();
        let threshold = (THRESHOLDS[usize::from(is_absolute)] * self.loss(best).sqrt()).max(1e-100);
        let mut products = vec![[0.0; BLOCKS]; count * count];
        for (a, first) in errors.iter().enumerate() {
            let weighted: Vec<f64> = first
                .iter()
                .zip(best)
                .map(|(error, size)| error * (threshold / size.abs()).min(1.0))
                .collect();
            for (b, second) in errors[..=a].iter().enumerate() {
                let mut sums = [0.0; BLOCKS];
                blocks.iter().zip(&weighted).zip(*second).for_each(|((&block, x), y)| sums[block] += x * y);
                (products[a * count + b], products[b * count + a]) = (sums, sums);
            }
        }
        products
    }
}
