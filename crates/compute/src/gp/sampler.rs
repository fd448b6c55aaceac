//! Draws hyperparameters from their posterior, by Langevin dynamics with momentum (the BAOAB scheme).
//!
//! Few evaluations of the likelihood can be afforded, so none is spent on exactness: a step is taken back only
//! if it goes far wrong, and the draws spread somewhat too widely.
//! Each parameter's step is scaled by the mean square of its gradient, which estimates
//! the posterior's curvature along it.

use super::covariance::Covariance;
use super::likelihood::Design;
use super::training_set::TrainingSet;
use crate::seed::Stream;

/// The steps before the first draw's own, and those from one draw to the next.
pub const WARM_UP: usize = 6;
pub const THINNING: usize = 3;
/// In conditional standard deviations. It grows while steps are accepted, and shrinks when one is not.
const FIRST_STEP: f64 = 0.6;
const GROWTH: f64 = 1.03;
const SHRINKAGE: f64 = 0.75;
/// The share of the momentum that a step keeps.
const PERSISTENCE: f64 = 0.85;
/// The weight of the newest gradient in the curvature.
const ADAPTATION: f64 = 0.12;
/// About the curvature of a hyperprior alone.
const LEAST_CURVATURE: f64 = 0.3;
/// In nats.
const GREATEST_ENERGY_ERROR: f64 = 3.0;

#[derive(Clone)]
struct Coordinate {
    position: f64,
    momentum: f64,
    gradient: f64,
    step: f64,
}

impl Covariance {
    /// A chain of `count` draws that starts from these hyperparameters, which should be the likeliest.
    pub fn draws(&self, data: &TrainingSet, count: usize, stream: &mut Stream) -> Vec<Self> {
        let (design, mut moved) = (Design::new(self, &data.x), self.clone());
        let Some((mut loss, gradient)) = self.loss_and_gradient(&design, data) else {
            return vec![self.clone()];
        };
        let start = |(position, gradient)| Coordinate {
            position,
            gradient,
            momentum: stream.normal(0.0, 1.0),
            step: 0.0,
        };
        let mut state: Vec<_> = self.parameters().into_iter().zip(gradient).map(start).collect();
        let positions = |state: &[Coordinate]| state.iter().map(|it| it.position).collect::<Vec<_>>();
        let (mut curvatures, mut step, mut draws) = (self.first_curvatures(data), FIRST_STEP, Vec::new());
        for done in 1..=WARM_UP + count * THINNING {
            let drift = |(own, curvature): (&Coordinate, &f64)| {
                own.drifted(step / curvature.max(LEAST_CURVATURE).sqrt(), stream)
            };
            let mut next: Vec<_> = state.iter().zip(&curvatures).map(drift).collect();
            moved.set_parameters(&positions(&next));
            let accepted = moved.loss_and_gradient(&design, data).filter(|(after, gradient)| {
                let mut error = after - loss;
                for ((own, &slope), (before, curvature)) in
                    next.iter_mut().zip(gradient).zip(state.iter().zip(&mut curvatures))
                {
                    error += own.kick(slope, before);
                    *curvature += ADAPTATION * ((slope * slope).min(25.0 * *curvature) - *curvature);
                }
                error.is_finite() && error < GREATEST_ENERGY_ERROR
            });
            if let Some((after, _)) = accepted {
                (state, loss, step) = (next, after, step * GROWTH);
            } else {
                state.iter_mut().for_each(|it| it.momentum = -it.momentum);
                step *= SHRINKAGE;
            }
            if done > WARM_UP && (done - WARM_UP).is_multiple_of(THINNING) {
                moved.set_parameters(&positions(&state));
                draws.push(moved.clone());
            }
        }
        draws
    }

    /// Rough inverse variances of the parameters, in the order of [`Covariance::parameters`].
    fn first_curvatures(&self, data: &TrainingSet) -> Vec<f64> {
        let rows = data.len() as f64;
        let modulations =
            self.amplitude.slopes.iter().chain(&self.noise_level.slopes).map(|_| 1.0 + 0.03 * rows);
        self.weights().map(|_| 1.0).chain([rows / 4.0, 2.0, 1.0]).chain(modulations).collect()
    }
}

impl Coordinate {
    /// Half a kick, and a move in the middle of which some of the momentum is drawn anew.
    fn drifted(&self, step: f64, stream: &mut Stream) -> Self {
        let kicked = self.momentum - 0.5 * step * self.gradient;
        let momentum =
            PERSISTENCE * kicked + (1.0 - PERSISTENCE * PERSISTENCE).sqrt() * stream.normal(0.0, 1.0);
        Self { position: self.position + 0.5 * step * (kicked + momentum), momentum, step, ..*self }
    }

    /// The second half of the kick. It gives the kinetic energy that the step's two kicks have added.
    fn kick(&mut self, gradient: f64, before: &Self) -> f64 {
        (self.gradient, self.momentum) = (gradient, self.momentum - 0.5 * self.step * gradient);
        let lag = self.step * self.step * (gradient - before.gradient) / 8.0;
        (gradient + before.gradient) * (lag - 0.5 * (self.position - before.position))
    }
}
