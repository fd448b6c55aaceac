//! Iteratively reweighted least squares, which turns a fit of squared errors into one of absolute errors.

use super::rows::{Matrix, Rows};
use crate::linalg::{mean_square, quantile};

/// How often the fit is repeated.
pub const REWEIGHTINGS: usize = 12;
/// Errors below this share of the median one count by their square, so that no weight is infinite.
const SMOOTHING: f64 = 0.1;

/// Weights under which the squares of these `errors` sum as their sizes do under the rows' own weights.
pub fn absolute_weights(rows: &Rows, errors: &Matrix) -> Matrix {
    let of_output = |output| {
        let sizes: Vec<f64> =
            (0..rows.len()).map(|row| (rows.weight(row, output) * errors.row(row)[output]).abs()).collect();
        let least = (SMOOTHING * quantile(&mut sizes.clone(), 0.5))
            .max(1e-9 * mean_square(&sizes).sqrt())
            .max(1e-150);
        let weight = |(row, size): (usize, &f64)| rows.weight(row, output) * (least / size.max(least)).sqrt();
        let weights: Vec<f64> = sizes.iter().enumerate().map(weight).collect();
        (mean_square(&weights).sqrt(), weights)
    };
    let columns: Vec<(f64, Vec<f64>)> = (0..errors.width()).map(of_output).collect();
    Matrix::from_fn(rows.len(), errors.width(), |row, at| columns[at].1[row] / columns[at].0)
}
