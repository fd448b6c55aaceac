//! One step of Levenberg–Marquardt in Moré's form: the best for the linearised problem within a
//! scaled radius, and within the bounds.

use super::{Bounds, Point};
use crate::linalg::{Triangle, dot};

pub(super) struct Step {
    pub values: Vec<f64>,
    /// The scaled length of the step, before any bound cut it short.
    pub length: f64,
    /// The fall in the sum of squares that the linearisation predicts.
    pub gain: f64,
}

/// The parameters that have an effect and do not press against a bound.
pub(super) fn free(point: &Point, bounds: &[Bounds]) -> Vec<usize> {
    let is_held = |at: usize| {
        bounds[at].touches(point.values[at]) && bounds[at].blocks(point.values[at], point.descent(at))
    };
    (0..bounds.len()).filter(|&at| point.norms[at] > 0.0 && !is_held(at)).collect()
}

/// The gain that an undamped step predicts, from the result of [`Point::select`].
pub(super) fn gauss_newton_gain(system: &Triangle) -> f64 {
    let last = system.size() - 1;
    system.column(last).take(last).map(|entry| entry * entry).sum()
}

/// The undamped step, from the result of [`Point::select`] and in its units.
pub(super) fn gauss_newton(system: &Triangle) -> Vec<f64> {
    let last = system.size() - 1;
    system.solve(system.column(last).take(last).map(|entry| -entry).collect())
}

impl Step {
    /// `system` is the selection of `free`. A parameter whose scale is zero comes first in `free`.
    /// Neither the radius nor a distant bound limits it, since the caller solves for it afterwards.
    pub fn new(
        point: &Point,
        bounds: &[Bounds],
        (free, system): (&[usize], &Triangle),
        scales: &[f64],
        radius: f64,
    ) -> Self {
        let weights: Vec<f64> = free.iter().map(|&at| (scales[at] / point.norms[at]).min(1e50)).collect();
        let (scaled, length) = within_radius(system, &weights, radius);
        let mut change = vec![0.0; bounds.len()];
        free.iter().zip(scaled).for_each(|(&at, scaled)| change[at] = scaled / point.norms[at]);
        let is_blocked = |&at: &usize| bounds[at].blocks(point.values[at], change[at]);
        if free.iter().any(is_blocked) {
            let free: Vec<usize> = free.iter().copied().filter(|at| !is_blocked(at)).collect();
            return Self::new(point, bounds, (&free, &point.select(&free)), scales, radius);
        }
        let allowed = |at: usize| {
            let wanted = point.values[at] + change[at];
            let is_cut = scales[at] > 0.0 && !bounds[at].contains(wanted);
            if is_cut { (bounds[at].clamp(wanted) - point.values[at]) / change[at] } else { 1.0 }
        };
        let shortened = |share: f64| {
            let (mut values, mut made) = (point.values.clone(), vec![0.0; bounds.len()]);
            for &at in free {
                made[at] = share.min(allowed(at)) * change[at];
                let taken = if allowed(at) <= share { change[at] } else { made[at] };
                values[at] = bounds[at].clamp(values[at] + taken);
            }
            Self { values, length, gain: point.predicted_gain(&made) }
        };
        // Sliding along the bounds goes further, but only stopping at the first is sure to gain.
        let (slid, share) = (shortened(1.0), free.iter().map(|&at| allowed(at)).fold(1.0, f64::min));
        (share < 1.0).then(|| shortened(share)).filter(|stopped| stopped.gain > slid.gain).unwrap_or(slid)
    }
}

/// The step and its weighted length. The damping comes from Hebden's iteration, kept in a bracket.
fn within_radius(system: &Triangle, weights: &[f64], radius: f64) -> (Vec<f64>, f64) {
    let count = weights.len();
    let (mut low, mut high) = (0.0, gauss_newton_gain(system) / (4.0 * radius * radius));
    let (mut damping, mut damped, mut tries) = (0.0, system.clone(), 0);
    loop {
        let step = gauss_newton(&damped);
        let weighted: Vec<f64> = step.iter().zip(weights).map(|(step, weight)| step * weight).collect();
        let length = dot(&weighted, &weighted).sqrt();
        tries += 1;
        if tries == 12 || length <= 1.1 * radius && (damping == 0.0 || length >= 0.8 * radius) {
            return (step, length);
        }
        *(if length > radius { &mut low } else { &mut high }) = damping;
        let direction = weighted.iter().zip(weights).map(|(step, weight)| step / length * weight);
        let slopes = damped.solve_transposed(direction.collect());
        damping += (length / radius - 1.0) / dot(&slopes, &slopes);
        if !(low < damping && damping < high) {
            damping = (low * high).sqrt().max(1e-3 * high);
        }
        let mut diagonal = vec![0.0; count * (count + 1)];
        (0..count).for_each(|at| diagonal[at * count + at] = damping.sqrt() * weights[at]);
        damped.clone_from(system);
        damped.absorb(&mut diagonal);
    }
}
