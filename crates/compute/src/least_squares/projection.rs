//! Solves for the linear parameters exactly, as in Golub and Pereyra's variable projection.

use super::step::gauss_newton;
use super::{Point, Problem};
use crate::linalg::dot;

/// `values` with the best linear parameters for the others, and the sum of squares there. A linear
/// parameter that would cross a bound is held on it.
pub(super) fn project(problem: &dyn Problem, mut values: Vec<f64>) -> (Vec<f64>, f64) {
    let (bounds, mut linear) = (problem.bounds(), problem.linear().to_vec());
    loop {
        // From zero, no digits are lost to a start of the wrong size.
        linear.iter().for_each(|&at| values[at] = 0.0);
        let point = Point::varying(problem, values, &linear);
        let columns: Vec<usize> = (0..linear.len()).collect();
        let system = point.select(&columns);
        values = point.values;
        let mut crossing = Vec::new();
        for ((&at, scaled), norm) in linear.iter().zip(gauss_newton(&system)).zip(point.norms) {
            let best = if norm > 0.0 && point.squares.is_finite() { scaled / norm } else { 0.0 };
            values[at] = bounds[at].clamp(best);
            if values[at] != best {
                crossing.push(at);
            }
        }
        if !point.squares.is_finite() {
            return (values, f64::INFINITY);
        }
        if crossing.is_empty() {
            let rest = system.row(linear.len());
            return (values, dot(rest, rest));
        }
        linear.retain(|at| !crossing.contains(at));
    }
}
