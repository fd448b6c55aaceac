//! Levenberg's method with weight decay, for networks.
//!
//! The trust region that fits parameters scales each by its effect, which lets a weight with little
//! effect leap. Here all weights are damped alike, so the first steps follow the gradient and the
//! network stays smooth where the data say nothing.

use super::free_runs::FreeRuns;
use crate::least_squares::Problem;
use crate::linalg::{Triangle, dot};

/// A step is tried with at most this many dampings, each four times the one before.
const TRIES: usize = 10;
/// As a multiple of the loss.
const FIRST_DAMPING: f64 = 10.0;

/// A normal prior for each value.
pub(super) struct Prior {
    /// What the values decay to.
    pub centres: Vec<f64>,
    /// The change of each value that is damped and penalised as much as a unit change of a weight.
    pub spreads: Vec<f64>,
}

pub(super) struct Levenberg<'a> {
    prior: &'a Prior,
    damping: Option<f64>,
}

impl<'a> Levenberg<'a> {
    pub fn new(prior: &'a Prior) -> Self {
        Self { prior, damping: None }
    }

    /// Lowers the sum of squared residuals plus `decay` times the values' squared distance from their
    /// centres. It gives the share by which that fell, or `None` if no step lowers it.
    pub fn step(&mut self, problem: &FreeRuns, values: &mut Vec<f64>, decay: f64) -> Option<f64> {
        let (count, Prior { centres, spreads }) = (values.len(), self.prior);
        let distance = |values: &[f64], at: usize| (values[at] - centres[at]) / spreads[at];
        let penalty = |values: &[f64]| {
            let distances: Vec<f64> = (0..count).map(|at| distance(values, at)).collect();
            decay * dot(&distances, &distances)
        };
        let mut factor = Triangle::zeros(count + 1);
        problem.linearise(values, &mut |block| factor.absorb(block));
        let squares = |column: usize| factor.column(column).map(|it| it * it).sum::<f64>();
        let before = Some(squares(count) + penalty(values)).filter(|it| it.is_finite())?;
        let damping = self.damping.get_or_insert(FIRST_DAMPING * before);
        for _ in 0..TRIES {
            // One row for each value holds both its damping and its decay.
            let mut rows = vec![0.0; count * (count + 1)];
            let root = (*damping + decay).sqrt();
            for at in 0..count {
                (rows[at * count + at], rows[count * count + at]) =
                    (root / spreads[at], decay * distance(values, at) / root);
            }
            let mut damped = factor.clone();
            damped.absorb(&mut rows);
            let change = damped.solve(damped.column(count).take(count).collect());
            let moved = values.iter().zip(change).zip(problem.bounds());
            let moved: Vec<f64> =
                moved.map(|((value, change), bounds)| bounds.clamp(value - change)).collect();
            let after = problem.residuals(&moved).iter().map(|it| dot(it, it)).sum::<f64>() + penalty(&moved);
            if after < before {
                (*values, *damping) = (moved, *damping / 3.0);
                return Some(1.0 - after / before);
            }
            *damping *= 4.0;
        }
        None
    }
}
