//! Affine maps that give columns zero mean and unit variance on the training rows.

use serde::{Deserialize, Serialize};

use crate::data::rows::Matrix;
use crate::linalg::{add_scaled, dot};

/// A spread this small, beside the size of the numbers that it came from, is rounding error.
const ROUNDING: f64 = 1e-9;

/// `(row − centre) · matrix`. It may have fewer outputs than inputs, or none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affine {
    centre: Vec<f64>,
    outputs: Vec<Combination>,
}

/// A weighted sum of the consecutive columns that begin at `first`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Combination {
    first: usize,
    weights: Vec<f64>,
}

impl Affine {
    /// Scales each column on its own. Constant columns are dropped.
    pub fn standardising(rows: &Matrix) -> Self {
        Self::gram_schmidt(rows, 0)
    }

    /// Keeps of each column what the columns before it do not explain, which exposes small
    /// differences between near-equal ones. Constant, duplicate and dependent columns are dropped.
    ///
    /// At most half as many columns as there are rows do the explaining. More would explain a
    /// column by chance, and its remainder would be huge on new rows.
    pub fn whitening(rows: &Matrix) -> Self {
        Self::gram_schmidt(rows, rows.height().saturating_sub(1) / 2)
    }

    fn gram_schmidt(rows: &Matrix, most_explaining: usize) -> Self {
        let count = rows.height().max(1) as f64;
        let centre: Vec<f64> = (0..rows.width()).map(|at| rows.column(at).sum::<f64>() / count).collect();
        let sizes: Vec<f64> =
            (0..rows.width()).map(|at| rows.column(at).map(f64::abs).sum::<f64>() / count).collect();
        let mut basis: Vec<Vec<f64>> = Vec::new();
        let mut outputs: Vec<Combination> = Vec::new();
        for (column, middle) in centre.iter().enumerate() {
            let mut rest: Vec<f64> = rows.column(column).map(|value| value - middle).collect();
            let mut weights = vec![0.0; column + 1];
            weights[column] = 1.0;
            for (unit, earlier) in basis.iter().zip(&outputs) {
                let share = dot(unit, &rest) / count;
                add_scaled(&mut rest, -share, unit);
                add_scaled(&mut weights[earlier.first..], -share, &earlier.weights);
            }
            let spread = (dot(&rest, &rest) / count).sqrt();
            let size: f64 = weights.iter().zip(&sizes).map(|(weight, size)| weight.abs() * size).sum();
            if spread.is_finite() && spread > ROUNDING * size {
                let first = weights.iter().position(|&weight| weight != 0.0).unwrap_or(column);
                let weights = weights[first..].iter().map(|weight| weight / spread).collect();
                outputs.push(Combination { first, weights });
                if basis.len() < most_explaining {
                    basis.push(rest.iter().map(|value| value / spread).collect());
                }
            }
        }
        Self { centre, outputs }
    }

    /// This map, and then a weighted sum of its outputs for each row of `weights`.
    pub fn followed_by(&self, weights: &Matrix) -> Self {
        let combine = |shares: &[f64]| {
            let mut weights = vec![0.0; self.centre.len()];
            for (&share, output) in shares.iter().zip(&self.outputs) {
                add_scaled(&mut weights[output.first..], share, &output.weights);
            }
            Combination { first: 0, weights }
        };
        Self { centre: self.centre.clone(), outputs: weights.rows().map(combine).collect() }
    }

    /// The number of outputs.
    pub fn width(&self) -> usize {
        self.outputs.len()
    }

    pub fn centre(&self) -> &[f64] {
        &self.centre
    }

    /// A row for each input, and a column for each output.
    pub fn matrix(&self) -> Matrix {
        Matrix::from_fn(self.centre.len(), self.width(), |input, output| {
            let Combination { first, weights } = &self.outputs[output];
            input.checked_sub(*first).and_then(|at| weights.get(at)).copied().unwrap_or(0.0)
        })
    }

    pub fn apply(&self, rows: &Matrix) -> Matrix {
        let mut mapped = Matrix::zeros(rows.height(), self.width());
        let mut centred = vec![0.0; self.centre.len()];
        for (at, row) in rows.rows().enumerate() {
            for ((centred, value), middle) in centred.iter_mut().zip(row).zip(&self.centre) {
                *centred = value - middle;
            }
            for (value, output) in mapped.row_mut(at).iter_mut().zip(&self.outputs) {
                *value = dot(&output.weights, &centred[output.first..][..output.weights.len()]);
            }
        }
        mapped
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Stream;

    fn random(height: usize, width: usize, seed: u64) -> Matrix {
        let mut stream = Stream::new(seed, "test", 0);
        Matrix::from_fn(height, width, |_, _| stream.normal(50.0, 10.0))
    }

    #[test]
    fn whitening_keeps_small_differences_and_drops_what_is_dependent() {
        for seed in 0..20 {
            let free = random(32, 3, seed);
            let rows = Matrix::from_fn(32, 6, |row, column| {
                let [a, b, c] = free.row(row).try_into().unwrap();
                [a, 0.1, a, b, 0.3 * a - b / 7.0, a + 1e-5 * c][column]
            });
            let white = Affine::whitening(&rows).apply(&rows);
            assert_eq!(white.width(), 3);
            for (a, b) in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)] {
                let covariance = white.rows().map(|row| row[a] * row[b]).sum::<f64>() / 32.0;
                assert!((covariance - f64::from(a == b)).abs() < 1e-7, "{a}, {b}: {covariance}");
            }
            assert_eq!(Affine::standardising(&rows).width(), 5);
        }
    }

    #[test]
    fn new_rows_stay_moderate_with_more_columns_than_rows() {
        let white = Affine::whitening(&random(16, 60, 1)).apply(&random(200, 60, 2));
        assert_eq!(white.width(), 60);
        assert!(dot(white.values(), white.values()) < 9.0 * white.values().len() as f64);
    }

    #[test]
    fn the_centre_and_the_matrix_are_the_map() {
        let rows = random(20, 5, 3);
        for map in [Affine::standardising(&rows), Affine::whitening(&rows)] {
            let centred: Vec<f64> = rows.row(7).iter().zip(map.centre()).map(|(x, c)| x - c).collect();
            for (output, value) in map.apply(&rows).row(7).iter().enumerate() {
                let weights: Vec<f64> = map.matrix().column(output).collect();
                assert!((dot(&weights, &centred) - value).abs() < 1e-12);
            }
        }
    }
}
