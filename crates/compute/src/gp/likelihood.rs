//! The marginal likelihood of a training set, and the parameters that make it greatest.

use super::covariance::{Covariance, NOISE_FLOOR};
use super::modulation::Modulation;
use super::points::Points;
use super::training_set::TrainingSet;
use crate::data::rows::Matrix;
use crate::linalg::{Cholesky, Panel, add_scaled, dot, minimise};

/// The values of a covariance's features on some rows, which no hyperparameter changes.
pub(super) struct Design {
    points: Points,
    amplitude: Vec<Vec<f64>>,
    noise_level: Vec<Vec<f64>>,
}

impl Design {
    pub fn new(covariance: &Covariance, rows: &Matrix) -> Self {
        let [amplitude, noise_level] =
            [&covariance.amplitude, &covariance.noise_level].map(|it| it.design(rows));
        Self { points: Points::bare(covariance, rows), amplitude, noise_level }
    }

    /// What [`Points::new`] gives, for a covariance with these features.
    pub fn points(&self, covariance: &Covariance) -> Points {
        self.points
            .clone()
            .weighted(covariance, &covariance.amplitude.factors(&self.amplitude, self.points.count))
    }
}

impl Covariance {
    /// From the upper triangle of the terms' covariance to that of the training set's targets, given
    /// [`Covariance::noise_variances`].
    pub(super) fn of_targets(&self, mut matrix: Panel, noises: &[f64], data: &TrainingSet) -> Panel {
        let (shared, factor) = (libm::exp(self.shared), 1.0 + self.group_factor());
        data.pairs_in_groups().for_each(|(row, other)| matrix.row_mut(row)[other] *= factor);
        (0..data.len()).for_each(|row| matrix.row_mut(row)[row] += noises[row] * data.noise_factor(row));
        data.pairs_in_groups().for_each(|(row, other)| matrix.row_mut(row)[other] += shared);
        matrix
    }

    pub(super) fn solve(&self, of_terms: Panel, noises: &[f64], data: &TrainingSet) -> Option<Solution> {
        data.cancel.check().ok()?;
        let factor = Cholesky::new(self.of_targets(of_terms, noises, data))?;
        let weights = factor.solve(&data.target);
        let misfit = dot(&weights, &data.target);
        misfit.is_finite().then_some(Solution { factor, weights, misfit })
    }

    /// Tunes the parameters, and returns the negative logarithm of their posterior density.
    pub fn fit(&mut self, data: &TrainingSet, evaluations: usize) -> f64 {
        let design = Design::new(self, &data.x);
        let (best, loss) = minimise(self.parameters(), evaluations, |parameters| {
            self.set_parameters(parameters);
            self.loss_and_gradient(&design, data)
        });
        self.set_parameters(&best);
        loss
    }

    pub(super) fn loss_and_gradient(&self, design: &Design, data: &TrainingSet) -> Option<(f64, Vec<f64>)> {
        let (rows, noise) = (0..data.len(), libm::exp(self.noise));
        let amplitudes = self.amplitude.factors(&design.amplitude, data.len());
        let levels = self.noise_level.factors(&design.noise_level, data.len());
        let noises: Vec<f64> =
            rows.clone().map(|row| amplitudes[row] * levels[row] * noise + NOISE_FLOOR).collect();
        let points = design.points.clone().weighted(self, &amplitudes);
        let of_terms = points.among(&self.terms);
        let in_groups: Vec<f64> =
            data.pairs_in_groups().map(|(row, other)| of_terms.row(row)[other]).collect();
        let solution = self.solve(of_terms, &noises, data)?;
        let mut adjoint = solution.adjoint();
        let on_amplitudes = self.amplitude_gradient(&solution, &adjoint, &points, data);
        // A pair above the diagonal counts for its mirror image too.
        for row in rows.clone() {
            adjoint.row_mut(row)[..row].fill(0.0);
            adjoint.row_mut(row)[row] *= 0.5;
        }
        let on_noise =
            |row: usize| adjoint.row(row)[row] * data.noise_factor(row) * (noises[row] - NOISE_FLOOR);
        let on_noises: Vec<f64> = rows.map(on_noise).collect();
        let on_shared: f64 = data.pairs_in_groups().map(|(row, other)| adjoint.row(row)[other]).sum();
        let (factor, mut on_groups) = (self.group_factor(), 0.0);
        for ((row, other), covariance) in data.pairs_in_groups().zip(in_groups) {
            on_groups += factor * covariance * adjoint.row(row)[other];
            adjoint.row_mut(row)[other] *= 1.0 + factor;
        }
        let slopes = (points.gradient(&self.terms, &adjoint).into_iter())
            .chain([on_noises.iter().sum(), on_shared * libm::exp(self.shared), on_groups])
            .chain(Modulation::gradient(&design.amplitude, &on_amplitudes))
            .chain(Modulation::gradient(&design.noise_level, &on_noises));
        let (negative_log_prior, of_prior) = self.negative_log_prior();
        let loss = 0.5 * (solution.misfit + solution.factor.log_determinant()) + negative_log_prior;
        Some((loss, slopes.zip(of_prior).map(|(data, prior)| data + prior).collect()))
    }

    /// The loss's derivative by the logarithm of each row's amplitude.
    ///
    /// Were all of `K` modulated, it would be half the diagonal of `adjoint · K = I − K⁻¹yyᵀ`. The parts
    /// of `K` that are not modulated are cheap to take from that.
    fn amplitude_gradient(
        &self,
        solution: &Solution,
        adjoint: &Panel,
        points: &Points,
        data: &TrainingSet,
    ) -> Vec<f64> {
        if self.amplitude.slopes.is_empty() {
            return Vec::new();
        }
        let physical = self.terms.last().filter(|term| term.is_physical).map_or(0, |term| term.slopes.len());
        let sensitivities: Vec<Vec<f64>> = points.last_features(physical).collect();
        let (shared, factor) = (self.group_variance(data, 0.0), self.group_factor());
        let of_row = |row: usize, group: std::ops::Range<usize>| {
            let entries = adjoint.row(row);
            let of_parameter = |values: &Vec<f64>| {
                values[row]
                    * (dot(entries, values) + factor * dot(&entries[group.clone()], &values[group.start..]))
            };
            let fixed = sensitivities.iter().map(of_parameter).sum::<f64>()
                + shared * entries[group.clone()].iter().sum::<f64>()
                + NOISE_FLOOR * data.noise_factor(row) * entries[row];
            0.5 * (1.0 - solution.weights[row] * data.target[row] - fixed)
        };
        data.group_ranges()
            .into_iter()
            .flat_map(|group| group.clone().map(move |row| of_row(row, group.clone())))
            .collect()
    }

    /// What [`Covariance::fit`] would return if it tuned only a factor on the whole covariance.
    pub(super) fn rough_loss(&self, data: &TrainingSet) -> f64 {
        let count = data.len() as f64;
        self.solve(Points::new(self, &data.x).among(&self.terms), &self.noise_variances(&data.x), data)
            .map_or(f64::INFINITY, |solution| {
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
