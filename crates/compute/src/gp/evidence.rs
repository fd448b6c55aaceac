//! The marginal likelihood of a sample, and the parameters that make it greatest.

use super::covariance::Covariance;
use super::pairs::Points;
use super::sample::Sample;
use crate::linalg::{Cholesky, Panel, add_scaled, dot, minimise};

impl Covariance {
    /// The upper triangle of the covariance of the sample's targets, noise included.
    pub(super) fn of_targets(&self, points: &Points, sample: &Sample) -> Panel {
        let mut matrix = points.among(&self.terms);
        let (noise, shared) = (self.noise_variance(), libm::exp(self.shared));
        (0..sample.len()).for_each(|row| matrix.row_mut(row)[row] += noise);
        sample.pairs_in_groups().for_each(|(row, other)| matrix.row_mut(row)[other] += shared);
        matrix
    }

    pub(super) fn solve(&self, points: &Points, sample: &Sample) -> Option<Solution> {
        let factor = Cholesky::new(self.of_targets(points, sample))?;
        let weights = factor.solve(&sample.target);
        let misfit = dot(&weights, &sample.target);
        misfit.is_finite().then_some(Solution { factor, weights, misfit })
    }

    /// Tunes the parameters, and returns the negative logarithm of their posterior density.
    pub fn fit(&mut self, sample: &Sample, evaluations: usize) -> f64 {
        let bare = Points::bare(self, &sample.x);
        let (best, loss) = minimise(self.parameters(), evaluations, |parameters| {
            self.set_parameters(parameters);
            self.loss_and_gradient(&bare.clone().weighted(self), sample)
        });
        self.set_parameters(&best);
        loss
    }

    pub(super) fn loss_and_gradient(&self, points: &Points, sample: &Sample) -> Option<(f64, Vec<f64>)> {
        let solution = self.solve(points, sample)?;
        // A pair above the diagonal counts for its mirror image too.
        let mut pulls = solution.pulls();
        for row in 0..sample.len() {
            pulls.row_mut(row)[..row].fill(0.0);
            pulls.row_mut(row)[row] *= 0.5;
        }
        let on_noise: f64 = (0..sample.len()).map(|row| pulls.row(row)[row]).sum();
        let on_shared: f64 = sample.pairs_in_groups().map(|(row, other)| pulls.row(row)[other]).sum();
        let of_weights = points.gradient(&self.terms, &pulls).into_iter();
        let slopes = of_weights.chain([on_noise * libm::exp(self.noise), on_shared * libm::exp(self.shared)]);
        let (surprise, of_surprise) = self.surprise();
        let loss = 0.5 * (solution.misfit + solution.factor.log_determinant()) + surprise;
        Some((loss, slopes.zip(of_surprise).map(|(data, prior)| data + prior).collect()))
    }

    /// What [`Covariance::fit`] would return if it tuned only a factor on the whole covariance.
    pub(super) fn rough_loss(&self, sample: &Sample) -> f64 {
        let count = sample.len() as f64;
        self.solve(&Points::new(self, &sample.x), sample).map_or(f64::INFINITY, |solution| {
            let misfit = count * (1.0 + libm::log(solution.misfit / count));
            0.5 * (misfit + solution.factor.log_determinant()) + self.surprise().0
        })
    }
}

/// A covariance matrix `K`, solved for targets `y`.
pub(super) struct Solution {
    pub factor: Cholesky,
    /// `K⁻¹y`.
    pub weights: Vec<f64>,
    /// `yᵀK⁻¹y`.
    misfit: f64,
}

impl Solution {
    /// Twice the loss's derivative by each entry of `K`.
    pub fn pulls(&self) -> Panel {
        let mut pulls = self.factor.inverse();
        for (row, weight) in self.weights.iter().enumerate() {
            add_scaled(pulls.row_mut(row), -weight, &self.weights);
        }
        pulls
    }
}
