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

pub(super) struct Levenberg<'a> {
    /// Where the weights started, which is where they decay to. They are the last of the values.
    anchors: &'a [f64],
    /// The change of each value that is damped as much as a unit change of a weight.
    sizes: Vec<f64>,
    damping: Option<f64>,
}

impl<'a> Levenberg<'a> {
    pub fn new(values: &[f64], anchors: &'a [f64]) -> Self {
        let own = values[..values.len() - anchors.len()]
            .iter()
            .map(|it| if it.is_normal() { it.abs() } else { 1.0 });
        Self { anchors, sizes: own.chain(anchors.iter().map(|_| 1.0)).collect(), damping: None }
    }

    /// Lowers the sum of squared residuals plus `decay` times the weights' squared distance from their
    /// anchors. It gives the share by which that fell, or `None` if no step lowers it.
    pub fn step(&mut self, problem: &FreeRuns, values: &mut Vec<f64>, decay: f64) -> Option<f64> {
        let (count, first, anchors) = (values.len(), values.len() - self.anchors.len(), self.anchors);
        let penalty = |values: &[f64]| {
            let moves: Vec<f64> =
                values[first..].iter().zip(anchors).map(|(value, anchor)| value - anchor).collect();
            decay * dot(&moves, &moves)
        };
        let mut factor = Triangle::zeros(count + 1);
        problem.linearise(values, &mut |block| factor.absorb(block));
        let squares = |column: usize| factor.column(column).map(|it| it * it).sum::<f64>();
        let before = Some(squares(count) + penalty(values)).filter(|it| it.is_finite())?;
        let damping = self.damping.get_or_insert(FIRST_DAMPING * before);
        for _ in 0..TRIES {
            // One row for each value holds both its damping and its decay.
            let mut rows = vec![0.0; count * (count + 1)];
            for at in 0..count {
                let (decay, moved) =
                    at.checked_sub(first).map_or((0.0, 0.0), |it| (decay, values[at] - anchors[it]));
                let root = (*damping + decay).sqrt();
                (rows[at * count + at], rows[count * count + at]) =
                    (root / self.sizes[at], decay * moved / root);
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
