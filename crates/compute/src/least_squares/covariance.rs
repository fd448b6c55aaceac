//! Standard errors from the Jacobian at a minimum, and whether the data fix each parameter.

use super::{Bounds, Point};
use crate::linalg::dot;

/// A column of unit length this near to the span of the others adds nothing to them.
const DEPENDENT: f64 = 1e-10;
/// A parameter whose error exceeds its value is not identified if the others inflate that error by
/// this factor, or if the error exceeds its start by this factor too.
const VAGUE: f64 = 1e3;

pub struct Uncertainty {
    /// `None` on a bound, for a redundant parameter, and where no residual is left to measure noise.
    pub standard_error: Option<f64>,
    pub at_bound: bool,
    pub identified: bool,
}

/// The errors are the roots of the diagonal of s²(JᵀJ)⁻¹, with parameters on a bound held there.
///
/// Where the residuals differ in their noise, `noisy` is the same point with each row multiplied by
/// the root mean square of its kind of residual. The errors are then those of the sandwich estimator.
pub fn uncertainties(
    point: &Point,
    noisy: Option<&Point>,
    bounds: &[Bounds],
    given: &[f64],
) -> Vec<Uncertainty> {
    let at_bound = |at: usize| bounds[at].touches(point.values[at]);
    let redundant = redundant(point);
    let mut all: Vec<Uncertainty> = (0..bounds.len())
        .map(|at| Uncertainty { standard_error: None, at_bound: at_bound(at), identified: !redundant[at] })
        .collect();
    let free: Vec<usize> = (0..bounds.len()).filter(|&at| !at_bound(at)).collect();
    let system = point.select_within(&free, DEPENDENT);
    let rank = (0..free.len()).filter(|&at| system.row(at)[at] > 0.0).count();
    if point.count <= rank {
        return all;
    }
    for (position, &at) in free.iter().enumerate().filter(|&(_, &at)| !redundant[at]) {
        let root = system.solve_transposed((0..free.len()).map(|it| f64::from(it == position)).collect());
        let inflation = dot(&root, &root);
        let variance = noisy.map_or(inflation * point.squares / point.count as f64, |noisy| {
            let mut column = vec![0.0; bounds.len()];
            for (&at, entry) in free.iter().zip(system.solve(root)).filter(|(_, entry)| *entry != 0.0) {
                column[at] = entry / point.norms[at];
            }
            (0..column.len()).map(|row| dot(noisy.factor.row(row), &column)).map(|it| it * it).sum()
        });
        let error = (variance * point.count as f64 / (point.count - rank) as f64).sqrt() / point.norms[at];
        let size = point.values[at].abs();
        let is_idle = given[at] != 0.0 && error > VAGUE * size.max(given[at].abs());
        all[at].standard_error = error.is_finite().then_some(error);
        all[at].identified = error <= size || !(is_idle || inflation > VAGUE * VAGUE);
    }
    all
}

/// The parameters that take part in some change which leaves the residuals as they are.
fn redundant(point: &Point) -> Vec<bool> {
    let count = point.values.len();
    let mut redundant = vec![!point.squares.is_finite(); count];
    let system = point.select_within(&(0..count).collect::<Vec<_>>(), DEPENDENT);
    for at in (0..count).filter(|&at| system.row(at)[at] == 0.0) {
        redundant[at] = true;
        for (other, share) in system.solve(system.column(at).take(at).collect()).into_iter().enumerate() {
            redundant[other] |= share.abs() > DEPENDENT.sqrt();
        }
    }
    redundant
}
