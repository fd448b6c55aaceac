//! A problem linearised at some values, and compressed to a triangle.

use super::Problem;
use crate::linalg::{Triangle, dot};

/// Columns of unit length that differ by less than this differ by rounding alone.
const RANK_TOLERANCE: f64 = 1e-13;

#[derive(Clone, Debug)]
pub struct Point {
    pub values: Vec<f64>,
    /// The sum of squared residuals. It is infinite outside the problem's domain.
    pub squares: f64,
    /// How many residuals there are.
    pub(super) count: usize,
    /// The factor of the Jacobian's columns followed by the residuals.
    pub(super) factor: Triangle,
    /// The lengths of the Jacobian's columns.
    pub(super) norms: Vec<f64>,
}

impl Point {
    pub fn new(problem: &dyn Problem, values: Vec<f64>) -> Self {
        let all: Vec<usize> = (0..values.len()).collect();
        Self::varying(problem, values, &all)
    }

    /// With only these columns of the Jacobian, which are in rising order.
    pub(super) fn varying(problem: &dyn Problem, values: Vec<f64>, columns: &[usize]) -> Self {
        let (mut factor, mut count) = (Triangle::zeros(columns.len() + 1), 0);
        problem.linearise(&values, &mut |block| {
            let height = block.len() / (values.len() + 1);
            for (to, &from) in columns.iter().chain([&values.len()]).enumerate() {
                if to != from {
                    block.copy_within(from * height..(from + 1) * height, to * height);
                }
            }
            // A row at a cusp, such as √0, says nothing about the way down.
            for slope in &mut block[..columns.len() * height] {
                *slope = if slope.is_finite() { *slope } else { 0.0 };
            }
            factor.absorb(&mut block[..(columns.len() + 1) * height]);
            count += height;
        });
        let squares_of = |at| factor.column(at).map(|entry| entry * entry).sum::<f64>();
        let norms: Vec<f64> = (0..columns.len()).map(|at| squares_of(at).sqrt()).collect();
        let squares = squares_of(columns.len());
        let is_finite = squares.is_finite() && norms.iter().chain(&values).all(|it| it.is_finite());
        Self { values, squares: if is_finite { squares } else { f64::INFINITY }, count, factor, norms }
    }

    /// The factor of these columns, scaled to unit length, followed by the residuals. A column
    /// within `tolerance` of the earlier ones gets a row of zeros.
    pub(super) fn select_within(&self, columns: &[usize], tolerance: f64) -> Triangle {
        let mut block = Vec::with_capacity((columns.len() + 1) * self.factor.size());
        for &at in columns {
            let scale = if self.norms[at] > 0.0 { 1.0 / self.norms[at] } else { 0.0 };
            block.extend(self.factor.column(at).map(|entry| entry * scale));
        }
        block.extend(self.factor.column(self.norms.len()));
        Triangle::with_rank(columns.len() + 1, &mut block, tolerance)
    }

    pub(super) fn select(&self, columns: &[usize]) -> Triangle {
        self.select_within(columns, RANK_TOLERANCE)
    }

    /// Half the rate at which the sum of squares falls as this parameter rises.
    pub(super) fn descent(&self, at: usize) -> f64 {
        -self.factor.column(at).zip(self.factor.column(self.norms.len())).map(|(a, b)| a * b).sum::<f64>()
    }

    /// The fall in the sum of squares that the linearisation predicts for a change of the values.
    pub(super) fn predicted_gain(&self, change: &[f64]) -> f64 {
        let of_row = |at| {
            let row = self.factor.row(at);
            let moved = dot(row, change);
            -moved * (2.0 * row[change.len()] + moved)
        };
        (0..change.len()).map(of_row).sum()
    }

    /// How much of the sum of squares may be rounding error.
    pub(super) fn rounding(&self) -> f64 {
        let terms: f64 = self.norms.iter().zip(&self.values).map(|(norm, value)| norm * value.abs()).sum();
        let length = self.squares.sqrt();
        let error = 4.0 * f64::EPSILON * (terms + length);
        error * (2.0 * length + error)
    }

    /// Whether this fit is better by more than a tie.
    pub(super) fn beats(&self, other: &Self) -> bool {
        if !(self.squares.is_finite() && other.squares.is_finite()) {
            return self.squares < other.squares;
        }
        self.squares * (1.0 + 1e-9) + 100.0 * self.rounding().min(other.rounding()) < other.squares
    }
}
