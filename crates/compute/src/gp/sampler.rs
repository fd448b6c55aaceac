//! Draws hyperparameters from their posterior, by Hamiltonian Monte Carlo.

use super::covariance::Covariance;
use super::likelihood::Design;
use super::training_set::TrainingSet;
use crate::linalg::{add_scaled, dot};
use crate::seed::Stream;

/// The leapfrog steps between two draws.
pub const LEAPS: usize = 6;

impl Covariance {
    /// A chain of `count` draws that starts from these hyperparameters, which should be the likeliest.
    pub fn draws(&self, data: &TrainingSet, count: usize, stream: &mut Stream) -> Vec<Self> {
        let (design, mut moved) = (Design::new(self, data), self.clone());
        let mut evaluate = |point: &[f64]| {
            moved.set_parameters(point);
            moved.loss_and_gradient(&design, data)
        };
        let mut point = self.parameters();
        let Some(mut current) = evaluate(&point) else { return vec![self.clone()] };
        let widths = self.posterior_widths(data);
        let mut step = 0.5;
        let mut draws = Vec::new();
        for _ in 0..count {
            let mut momentum: Vec<f64> = point.iter().map(|_| stream.normal(0.0, 1.0)).collect();
            let before = current.0 + 0.5 * dot(&momentum, &momentum);
            let kick = |momentum: &mut [f64], gradient: &[f64]| {
                let scaled: Vec<f64> =
                    gradient.iter().zip(&widths).map(|(slope, width)| slope * width).collect();
                add_scaled(momentum, -0.5 * step, &scaled);
            };
            let mut next = point.clone();
            let end = (0..LEAPS).try_fold(current.clone(), |state, _| {
                kick(&mut momentum, &state.1);
                next.iter_mut()
                    .zip(momentum.iter().zip(&widths))
                    .for_each(|(at, (by, width))| *at += step * by * width);
                evaluate(&next).inspect(|state| kick(&mut momentum, &state.1))
            });
            let after = end.as_ref().map_or(f64::INFINITY, |end| end.0 + 0.5 * dot(&momentum, &momentum));
            let acceptance = libm::exp(before - after).clamp(0.0, 1.0);
            if let Some(end) = end.filter(|_| stream.unit() < acceptance) {
                (point, current) = (next, end);
            }
            step *= libm::exp(acceptance.max(0.0) - 0.75);
            let mut draw = self.clone();
            draw.set_parameters(&point);
            draws.push(draw);
        }
        draws
    }

    /// Rough standard deviations of the parameters, which scale the sampler's steps.
    fn posterior_widths(&self, data: &TrainingSet) -> Vec<f64> {
        let rows = data.len() as f64;
        let of_slopes = 1.0 / (1.0 + 0.03 * rows).sqrt();
        let modulations = self.amplitude.slopes.iter().chain(&self.noise_level.slopes).map(|_| of_slopes);
        self.weights().map(|_| 1.0).chain([(4.0 / rows).sqrt(), 0.7]).chain(modulations).collect()
    }
}
