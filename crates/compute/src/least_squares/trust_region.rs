//! A local fit: a trust region, scaled by the lengths of the Jacobian's columns.

use super::projection::project;
use super::step::{Step, free, gauss_newton_gain};
use super::{Point, Problem};

/// A fit has converged when an undamped step would gain less than this share of the sum of squares.
const TOLERANCE: f64 = 1e-17;
/// How many steps are taken on trust once their gains are too small to measure.
const UNMEASURED_STEPS: usize = 8;

pub struct Solution {
    pub point: Point,
    pub stop: Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Converged,
    OutOfSteps,
    /// No step gains, although the slopes say that one should.
    Stalled,
    /// Every step downhill leaves the problem's domain.
    DomainEdge,
    /// No parameter has any effect here.
    Flat,
    /// The start is outside the problem's domain.
    NotFinite,
}

/// The minimum that lies downhill from `start`.
pub fn local_fit(problem: &dyn Problem, start: Vec<f64>) -> Solution {
    let mut solution = descend(problem, start, &[], 40, TOLERANCE);
    if solution.stop == Stop::Converged {
        return solution;
    }
    // A slow fit is mostly in a curved valley, such as that of a prefactor and an exponent.
    // Variable projection straightens it.
    if !problem.linear().is_empty() {
        let projected = descend(problem, solution.point.values.clone(), problem.linear(), 100, TOLERANCE);
        if projected.point.squares < solution.point.squares {
            solution = projected;
        }
    }
    let Solution { point, stop } = descend(problem, solution.point.values, &[], 400, TOLERANCE);
    // A minimum on a kink keeps a slope, but one that points less than a standard error away.
    let gain = gauss_newton_gain(&point.select(&free(&point, problem.bounds())));
    let is_kink = stop == Stop::Stalled && gain * point.count as f64 <= point.squares;
    Solution { point, stop: if is_kink { Stop::Converged } else { stop } }
}

/// At most `steps` trial steps. `projected` is empty or the problem's linear parameters, which are
/// then solved for exactly at every step.
pub fn descend(
    problem: &dyn Problem,
    start: Vec<f64>,
    projected: &[usize],
    steps: usize,
    tolerance: f64,
) -> Solution {
    let bounds = problem.bounds();
    let evaluate =
        |values| Point::new(problem, if projected.is_empty() { values } else { project(problem, values).0 });
    let mut point = evaluate(start);
    if !point.squares.is_finite() {
        return Solution { point, stop: Stop::NotFinite };
    }
    let stepped: Vec<usize> = (0..bounds.len()).filter(|at| !projected.contains(at)).collect();
    let mut scales = vec![0.0_f64; bounds.len()];
    let size = stepped.iter().map(|&at| point.norms[at] * point.values[at].abs()).fold(0.0, f64::max);
    let mut radius = if size > 1e-8 * point.squares.sqrt() { size } else { point.squares.sqrt() };
    let (mut unmeasured, mut obstacle) = (0, Stop::Stalled);
    for _ in 0..steps {
        if point.squares > 0.0 && point.norms.iter().all(|&norm| norm == 0.0) {
            return Solution { point, stop: Stop::Flat };
        }
        stepped.iter().for_each(|&at| scales[at] = scales[at].max(point.norms[at]));
        let mut free = free(&point, bounds);
        free.sort_by_key(|&at| scales[at] > 0.0);
        let system = point.select(&free);
        let (possible, rounding) = (gauss_newton_gain(&system), point.rounding());
        if possible <= tolerance * point.squares {
            return Solution { point, stop: Stop::Converged };
        }
        let step = Step::new(&point, bounds, (&free, &system), &scales, radius);
        let next = evaluate(step.values);
        let gain = point.squares - next.squares;
        if step.gain <= rounding && gain <= rounding {
            unmeasured += 1;
            if gain < -rounding || unmeasured > UNMEASURED_STEPS {
                let is_settled = possible <= 1e-8 * point.squares + 100.0 * rounding;
                return Solution { point, stop: if is_settled { Stop::Converged } else { obstacle } };
            }
            (point, radius) = (next, 2.0 * radius);
            continue;
        }
        if gain >= 0.75 * step.gain {
            radius = radius.max(2.0 * step.length);
        } else if gain < 0.25 * step.gain || step.gain.is_nan() {
            radius = radius.min(step.length) * if gain > -point.squares { 0.4 } else { 0.1 };
        }
        if gain > 0.0 {
            point = next;
        } else {
            obstacle = if next.squares.is_finite() { Stop::Stalled } else { Stop::DomainEdge };
        }
    }
    Solution { point, stop: Stop::OutOfSteps }
}
