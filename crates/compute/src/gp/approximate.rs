//! A process for many rows: ridge regression on the covariances with a few of them (Nyström's method).

use std::ops::Range;

use super::covariance::Covariance;
use super::points::Points;
use super::posterior::{Conditioned, EXACT_ROWS, Gp, add_predictions, chunks};
use super::training_set::TrainingSet;
use crate::data::rows::Matrix;
use crate::linalg::{Cholesky, Panel, add_scaled};

/// How many of its rows a process keeps. The work, rows × centres², stays level over a wide range.
pub fn centre_count(rows: usize) -> usize {
    if rows <= EXACT_ROWS { rows } else { ((1.6e10 / rows as f64).sqrt() as usize).clamp(256, 1536) }
}

impl Covariance {
    pub(super) fn approximate(self, data: &TrainingSet, targets: &Matrix) -> Option<Conditioned> {
        let (rows, count) = (data.len(), centre_count(data.len()));
        let centre_rows = data.centres();
        let centres = Points::new(&self, &centre_rows);
        let mut among = centres.among(&self.terms);
        (0..count).for_each(|row| among.row_mut(row)[row] += 1e-9 * (1.0 + among.row(row)[row]));
        let mut ridge = Ridge {
            basis: Cholesky::with_jitter(&among)?,
            gram: Panel::zeros(count, count),
            moments: Matrix::zeros(targets.height(), count),
            covariance: &self,
            centres,
        };
        (0..count).for_each(|row| ridge.gram.row_mut(row)[row] = 1.0);

        let wanted = rows - (rows / 8).min(EXACT_ROWS);
        let starts = data.group_ranges().into_iter().map(|group| group.start).filter(|&start| start > 0);
        let split = starts.min_by_key(|start| start.abs_diff(wanted)).unwrap_or(wanted);
        ridge.add(data, targets, 0..split)?;
        let mut predicted = Matrix::zeros(targets.height(), rows - split);
        add_predictions(&[(1.0, ridge.solve()?)], &centre_rows, &data.x.slice(split..rows), &mut predicted);
        let errors = Matrix::from_fn(targets.height(), rows - split, |output, at| {
            targets.row(output)[split + at] - predicted.row(output)[at]
        });
        ridge.add(data, targets, split..rows)?;
        Some(Conditioned { gp: ridge.solve()?, errors, variances: Vec::new() })
    }
}

/// The normal equations, in the basis where the centres' covariance is the identity.
struct Ridge<'a> {
    covariance: &'a Covariance,
    centres: Points,
    basis: Cholesky,
    gram: Panel,
    moments: Matrix,
}

impl Ridge<'_> {
    fn add(&mut self, data: &TrainingSet, targets: &Matrix, rows: Range<usize>) -> Option<()> {
        for (first, chunk) in chunks(&data.x, rows) {
            data.cancel.check().ok()?;
            let points = Points::new(self.covariance, &chunk);
            // What a group has of its own counts as noise here.
            let weight = |((row, noise), of_terms): ((usize, f64), f64)| {
                1.0 / (noise * data.noise_factor(row) + self.covariance.group_variance(data, of_terms)).sqrt()
            };
            let noises = (first..).zip(self.covariance.noise_variances(&chunk));
            let weights: Vec<f64> =
                noises.zip(points.variances(&self.covariance.terms)).map(weight).collect();
            let features = self.basis.whiten(self.centres.against(&points, &self.covariance.terms));
            let by_row = Panel::from_fn(chunk.height(), features.height(), |row, at| {
                weights[row] * features.row(at)[row]
            });
            self.gram.add_gram(&by_row);
            for (output, targets) in targets.rows().enumerate() {
                for (row, weight) in weights.iter().enumerate() {
                    add_scaled(self.moments.row_mut(output), weight * targets[first + row], by_row.row(row));
                }
            }
        }
        Some(())
    }

    fn solve(&self) -> Option<Gp> {
        let factor = Cholesky::with_jitter(&self.gram)?;
        let coefficients =
            self.moments.rows().flat_map(|moments| self.basis.solve_upper(factor.solve(moments)));
        let coefficients = Matrix::new(self.moments.height(), self.moments.width(), coefficients.collect());
        Some(Gp::new(self.covariance.clone(), coefficients))
    }
}
