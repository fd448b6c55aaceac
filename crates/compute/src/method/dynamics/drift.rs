//! The local level model of a free run's errors: the sensor's white noise, on top of a random walk
//! from the disturbances that the run has gathered. Its Kalman filter makes the errors independent.

use crate::linalg::dot;

/// Drift is the variance that the walk gains with each sample, in units of the noise's. At this one
/// the filter forgets in ten samples. With more, a fit would serve the next sample rather than the run.
const MOST_DRIFT: f64 = 0.01;
/// However slowly the residuals drift, at least this many of them count as independent.
const FEWEST_INDEPENDENT: f64 = 20.0;

/// The drifts among which the likeliest is sought, from none upward.
pub(super) fn drifts() -> impl Iterator<Item = f64> {
    [0.0].into_iter().chain((0..10).rev().map(|at| MOST_DRIFT / f64::from(1 << (2 * at))))
}

/// Without drift, it changes nothing.
pub(super) struct Filter {
    drift: f64,
    /// That of the levels, in units of the noise's.
    variance: f64,
    levels: Vec<f64>,
    /// The log determinant of the covariance of all errors so far, in units of the noise's variance.
    pub log_determinant: f64,
}

impl Filter {
    /// It filters `width` series alike, such as a residual and its derivatives.
    pub fn new(drift: f64, width: usize) -> Self {
        Self { drift, variance: 0.0, levels: vec![0.0; width], log_determinant: 0.0 }
    }

    /// Moves on to the next sample. Where the run starts anew, so does the walk.
    pub fn advance(&mut self, restarts: bool) {
        self.variance += self.drift;
        if restarts {
            self.variance = 0.0;
            self.levels.fill(0.0);
        }
    }

    /// Replaces the sample's errors by their standardised innovations.
    pub fn whiten(&mut self, errors: &mut [f64]) {
        if self.variance == 0.0 {
            return;
        }
        let total = 1.0 + self.variance;
        let (gain, scale) = (self.variance / total, 1.0 / total.sqrt());
        for (error, level) in errors.iter_mut().zip(&mut self.levels) {
            let innovation = *error - *level;
            (*error, *level) = (scale * innovation, *level + gain * innovation);
        }
        self.variance = gain;
        self.log_determinant += libm::log(total);
    }
}

/// How many neighbouring residuals carry as much news as one independent one, if they follow a
/// first-order autoregression. The residuals of a free run drift slowly wherever physics is missing.
pub(super) fn correlation_length(residuals: &[Vec<f64>]) -> f64 {
    let lagged: f64 = residuals.iter().filter(|it| !it.is_empty()).map(|it| dot(it, &it[1..])).sum();
    let correlation = (lagged / residuals.iter().map(|it| dot(it, it)).sum::<f64>()).max(0.0);
    (1.0 + correlation) / (1.0 - correlation)
}

/// How many residuals count as one.
pub(super) fn redundancy(residuals: &[Vec<f64>]) -> f64 {
    let count = residuals.iter().map(Vec::len).sum::<usize>() as f64;
    correlation_length(residuals).min((count / FEWEST_INDEPENDENT).max(1.0))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(20))]

        #[test]
        fn innovations_give_the_likelihood_of_a_walk_across_a_gap(
            drift in 0.001..2.0f64, [a, b] in prop::array::uniform2(-3.0..3.0f64), gap in 1..9u32,
        ) {
            let (mut filter, mut errors) = (Filter::new(drift, 1), [a, b]);
            for (error, samples) in errors.chunks_mut(1).zip([1, gap]) {
                (0..samples).for_each(|_| filter.advance(false));
                filter.whiten(error);
            }
            let [first, second] = [1, 1 + gap].map(|samples| 1.0 + drift * f64::from(samples));
            let determinant = first * second - drift * drift;
            let squares = (second * a * a - 2.0 * drift * a * b + first * b * b) / determinant;
            prop_assert!((errors[0] * errors[0] + errors[1] * errors[1] - squares).abs() < 1e-12);
            prop_assert!((filter.log_determinant - libm::log(determinant)).abs() < 1e-12);
        }
    }
}
