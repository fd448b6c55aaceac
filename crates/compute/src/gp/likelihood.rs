//! The marginal likelihood of a training set, and the parameters that make it greatest.

use super::covariance::Covariance;
use super::pairs::Points;
use super::training_set::TrainingSet;
use crate::linalg::{Cholesky, Panel, add_scaled, dot, minimise};

impl Covariance {
    /// The upper triangle of the covariance of the training set's targets, noise included.
    pub(super) fn of_targets(&self, points: &Points, data: &TrainingSet) -> Panel {
        let mut matrix = points.among(&self.terms);
        let (noise, shared) = (self.noise_variance(), libm::exp(self.shared));
        (0..data.len()).for_each(|row| matrix.row_mut(row)[row] += noise);
        data.pairs_in_groups().for_each(|(row, other)| matrix.row_mut(row)[other] += shared);
        matrix
    }

    pub(super) fn solve(&self, points: &Points, data: &TrainingSet) -> Option<Solution> {
        let factor = Cholesky::new(self.of_targets(points, data))?;
        let weights = factor.solve(&data.target);
        let misfit = dot(&weights, &data.target);
        misfit.is_finite().then_some(Solution { factor, weights, misfit })
    }

    /// Tunes the parameters, and returns the negative logarithm of their posterior density.
    pub fn fit(&mut self, data: &TrainingSet, evaluations: usize) -> f64 {
        let bare = Points::bare(self, &data.x);
        let (best, loss) = minimise(self.parameters(), evaluations, |parameters| {
            self.set_parameters(parameters);
            self.loss_and_gradient(&bare.clone().weighted(self), data)
        });
        self.set_parameters(&best);
        loss
    }

    pub(super) fn loss_and_gradient(&self, points: &Points, data: &TrainingSet) -> Option<(f64, Vec<f64>)> {
        let solution = self.solve(points, data)?;
        // A pair above the diagonal counts for its mirror image too.
        let mut adjoint = solution.adjoint();
        for row in 0..data.len() {
            adjoint.row_mut(row)[..row].fill(0.0);
            adjoint.row_mut(row)[row] *= 0.5;
        }
        let on_noise: f64 = (0..data.len()).map(|row| adjoint.row(row)[row]).sum();
        let on_shared: f64 = data.pairs_in_groups().map(|(row, other)| adjoint.row(row)[other]).sum();
        let of_weights = points.gradient(&self.terms, &adjoint).into_iter();
        let slopes = of_weights.chain([on_noise * libm::exp(self.noise), on_shared * libm::exp(self.shared)]);
        let (negative_log_prior, of_prior) = self.negative_log_prior();
        let loss = 0.5 * (solution.misfit + solution.factor.log_determinant()) + negative_log_prior;
        Some((loss, slopes.zip(of_prior).map(|(data, prior)| data + prior).collect()))
    }

    /// What [`Covariance::fit`] would return if it tuned only a factor on the whole covariance.
    pub(super) fn rough_loss(&self, data: &TrainingSet) -> f64 {
        let count = data.len() as f64;
        self.solve(&Points::new(self, &data.x), data).map_or(f64::INFINITY, |solution| {
            let misfit = count * (1.0 + libm::log(solution.misfit / count));
            0.5 * (misfit + solution.factor.log_determinant()) + self.negative_log_prior().0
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
    pub fn adjoint(&self) -> Panel {
        let mut adjoint = self.factor.inverse();
        for (row, weight) in self.weights.iter().enumerate() {
            add_scaled(adjoint.row_mut(row), -weight, &self.weights);
        }
        adjoint
    }
}
