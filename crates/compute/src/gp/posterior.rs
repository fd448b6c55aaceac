//! A covariance conditioned on rows: its predictions, and its errors on groups that it has not seen.

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::covariance::Covariance;
use super::likelihood::Design;
use super::points::Points;
use super::training_set::TrainingSet;
use crate::data::rows::Matrix;
use crate::linalg::{Cholesky, Panel, add_scaled, dot};

/// Up to this many rows a process is exact.
pub const EXACT_ROWS: usize = 2048;
/// Rows are handled this many at a time, which keeps their covariances in the cache.
const CHUNK: usize = 256;

/// It predicts `Σ covariance(row, centre) · coefficient`. The caller keeps [`TrainingSet::centres`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gp {
    pub covariance: Covariance,
    /// A row for each output, and a column for each centre.
    pub coefficients: Matrix,
    /// The centres as the covariance sees them. They are most of the work of predicting a few rows.
    #[serde(skip)]
    points: OnceLock<Points>,
}

pub struct Conditioned {
    pub gp: Gp,
    /// For each output, the errors on the training set's last rows when their groups are left out. In an
    /// exact process those are all the rows.
    pub errors: Matrix,
    /// The variances that an exact process expects of those errors.
    pub variances: Vec<f64>,
}

impl Covariance {
    pub(super) fn factor(&self, data: &TrainingSet) -> Option<Cholesky> {
        Cholesky::with_jitter(&self.of_targets(
            Points::new(self, &data.x).among(&self.terms),
            &self.noise_variances(&data.x),
            data,
        ))
    }

    /// `targets` has a row for each output. The rows of a group must be neighbours.
    pub fn condition(self, data: &TrainingSet, targets: &Matrix) -> Option<Conditioned> {
        data.cancel.check().ok()?;
        if data.len() > EXACT_ROWS {
            return self.approximate(data, targets);
        }
        let factor = self.factor(data)?;
        let coefficients = targets.rows().flat_map(|target| factor.solve(target)).collect();
        let coefficients = Matrix::new(targets.height(), data.len(), coefficients);
        let (mut errors, mut variances) = (Matrix::zeros(targets.height(), data.len()), Vec::new());
        for (first, spread) in held_out_covariances(&factor, data)? {
            variances.extend((0..spread.height()).map(|at| spread.row(at)[at]));
            for (output, coefficients) in coefficients.rows().enumerate() {
                for at in 0..spread.height() {
                    errors.row_mut(output)[first + at] = dot(spread.row(at), &coefficients[first..]);
                }
            }
        }
        Some(Conditioned { gp: Gp::new(self, coefficients), errors, variances })
    }
}

/// Each group's first row, and the covariance of its targets given all other groups.
pub(super) fn held_out_covariances(factor: &Cholesky, data: &TrainingSet) -> Option<Vec<(usize, Panel)>> {
    let root = factor.inverse_root();
    let blocks = data.group_ranges().into_iter().map(|group| {
        let (first, size) = (group.start, group.len());
        if size == 1 {
            return Some((
                first,
                Panel::from_fn(1, 1, |_, _| {
                    1.0 / (first..data.len())
                        .map(|row| root.row(row)[first] * root.row(row)[first])
                        .sum::<f64>()
                }),
            ));
        }
        let columns = Panel::from_fn(data.len() - first, size, |row, at| root.row(first + row)[first + at]);
        Some((first, Cholesky::with_jitter(&columns.transposed_times(&columns))?.inverse()))
    });
    blocks.collect()
}

impl Gp {
    pub fn new(covariance: Covariance, coefficients: Matrix) -> Self {
        Self { covariance, coefficients, points: OnceLock::new() }
    }

    /// Adds `weight` times the predictions for `rows` to the columns of `sums` from `first` on.
    fn add_predictions(&self, weight: f64, centres: &Matrix, rows: &Points, first: usize, sums: &mut Matrix) {
        let centres = self.points.get_or_init(|| Points::new(&self.covariance, centres));
        let (terms, coefficients) = (&self.covariance.terms, &self.coefficients);
        if rows.count == 1 {
            // A single row would leave most lanes empty, so the centres fill them. The sums keep their order.
            let covariances = rows.against(centres, terms);
            for (output, coefficients) in coefficients.rows().enumerate() {
                let products = coefficients.iter().zip(covariances.row(0)).map(|(a, b)| a * b);
                sums.row_mut(output)[first] += weight * products.fold(0.0, |sum, product| sum + product);
            }
            return;
        }
        let by_centre =
            Panel::from_fn(coefficients.width(), sums.height(), |centre, at| coefficients.row(at)[centre]);
        let predictions = by_centre.transposed_times(&centres.against(rows, terms));
        for output in 0..sums.height() {
            add_scaled(&mut sums.row_mut(output)[first..], weight, predictions.row(output));
        }
    }

    pub fn parameter_count(&self) -> usize {
        self.coefficients.values().len() + self.covariance.parameters().len()
    }
}

/// Adds each process's predictions, times its weight, to `sums`, which has a row for each output.
pub fn add_predictions(gps: &[(f64, Gp)], centres: &Matrix, rows: &Matrix, sums: &mut Matrix) {
    for alike in gps.chunk_by(|(_, a), (_, b)| a.covariance.has_features_of(&b.covariance)) {
        for (first, chunk) in chunks(rows, 0..rows.height()) {
            let design = Design::new(&alike[0].1.covariance, &chunk);
            for (weight, gp) in alike {
                gp.add_predictions(*weight, centres, &design.points(&gp.covariance), first, sums);
            }
        }
    }
}

/// Each chunk of these rows, with the number of its first.
pub(super) fn chunks(matrix: &Matrix, rows: Range<usize>) -> impl Iterator<Item = (usize, Matrix)> {
    let end = rows.end;
    rows.step_by(CHUNK).map(move |first| (first, matrix.slice(first..end.min(first + CHUNK))))
}
