//! Ridge regression from Gram matrices, with each output's penalty chosen on held-out folds.

use crate::data::reweighting::{REWEIGHTINGS, absolute_weights};
use crate::data::rows::Matrix;
use crate::data::split::Fold;
use crate::learner::Job;
use crate::linalg::{Cholesky, Panel, add_scaled, dot};

/// The strongest comes first, and so wins where cross-validation cannot tell.
pub const PENALTIES: [f64; 14] =
    [1e6, 1e4, 1e3, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 1e-2, 1e-4, 1e-7];
const CHUNK: usize = 256;

/// The regressors, and the folds on which penalties are tried.
pub struct Design<'a> {
    /// Gives the regressors of some rows, so that a long table is never held twice.
    pub regressors: &'a dyn Fn(&[usize]) -> Matrix,
    pub width: usize,
    pub folds: &'a [Fold],
}

impl Design<'_> {
    /// What [`validate`] gives for the task's metric and the rows' weights.
    pub fn fit(&self, job: Job) -> Option<(f64, Matrix)> {
        let errors = job.train.errors();
        let mut best = self.weighted(&errors, job.train.weights.as_ref())?;
        for _ in (0..REWEIGHTINGS).filter(|_| job.task.target_metric().is_absolute()) {
            let explained = corrections(&(self.regressors)(&Vec::from_iter(0..errors.height())), &best.1);
            let weights = absolute_weights(
                job.train,
                &errors.zip_with(&explained, |error, explained| error - explained),
            );
            best = self.weighted(&errors, Some(&weights))?;
        }
        Some(best)
    }

    /// Outputs without weights share one Gram matrix.
    fn weighted(&self, errors: &Matrix, weights: Option<&Matrix>) -> Option<(f64, Matrix)> {
        let fit = |errors: &Matrix, weight: &dyn Fn(usize) -> f64| {
            let moments = self.folds.iter().map(|fold| Moments::new(self, errors, weight, &fold.held_out));
            validate(&moments.collect::<Vec<_>>())
        };
        let Some(weights) = weights else { return fit(errors, &|_| 1.0) };
        let of_output = |at| fit(&errors.columns(at..at + 1), &|row| weights.row(row)[at]);
        let fits = (0..errors.width()).map(of_output).collect::<Option<Vec<_>>>()?;
        let coefficients = fits.iter().flat_map(|(_, coefficients)| coefficients.values()).copied().collect();
        Some((fits.iter().map(|(loss, _)| loss).sum(), Matrix::new(fits.len(), 1 + self.width, coefficients)))
    }
}

fn corrections(mapped: &Matrix, coefficients: &Matrix) -> Matrix {
    Matrix::from_fn(mapped.height(), coefficients.height(), |row, output| {
        coefficients.row(output)[0] + dot(&coefficients.row(output)[1..], mapped.row(row))
    })
}

/// The sum of the logarithms of the outputs' held-out squares, and a row of coefficients for each
/// output at its best penalty.
fn validate(folds: &[Moments]) -> Option<(f64, Matrix)> {
    let outputs = folds[0].outputs();
    let mut squares = Matrix::zeros(outputs, PENALTIES.len());
    for (fold, held_out) in folds.iter().enumerate() {
        let kept = Moments::total(folds, Some(fold));
        for (at, &penalty) in PENALTIES.iter().enumerate() {
            let factor = kept.factor(penalty)?;
            for output in 0..outputs {
                squares.row_mut(output)[at] += held_out.squares(output, &kept.solve(&factor, output));
            }
        }
    }
    let (all, mut loss, mut coefficients) = (Moments::total(folds, None), 0.0, Vec::new());
    for (output, squares) in squares.rows().enumerate() {
        let (penalty, least) = PENALTIES.iter().zip(squares).min_by(|a, b| a.1.total_cmp(b.1))?;
        loss += libm::log(least.max(f64::MIN_POSITIVE));
        coefficients.extend(all.solve(&all.factor(*penalty)?, output));
    }
    Some((loss, Matrix::new(outputs, all.regressors, coefficients)))
}

/// The Gram matrix of some rows' (1, mapped columns, errors).
struct Moments {
    gram: Panel,
    regressors: usize,
}

impl Moments {
    fn new(design: &Design, errors: &Matrix, weight: &dyn Fn(usize) -> f64, rows: &[usize]) -> Self {
        let regressors = 1 + design.width;
        let width = regressors + errors.width();
        let mut gram = Panel::zeros(width, width);
        for rows in rows.chunks(CHUNK) {
            let mapped = (design.regressors)(rows);
            gram.add_gram(&Panel::from_fn(rows.len(), width, |row, at| {
                weight(rows[row])
                    * match at {
                        0 => 1.0,
                        _ if at < regressors => mapped.row(row)[at - 1],
                        _ => errors.row(rows[row])[at - regressors],
                    }
            }));
        }
        gram.mirror();
        Self { gram, regressors }
    }

    fn total(folds: &[Self], except: Option<usize>) -> Self {
        let width = folds[0].gram.width();
        let mut gram = Panel::zeros(width, width);
        for (_, fold) in folds.iter().enumerate().filter(|&(at, _)| Some(at) != except) {
            (0..width).for_each(|row| add_scaled(gram.row_mut(row), 1.0, fold.gram.row(row)));
        }
        Self { gram, regressors: folds[0].regressors }
    }

    fn outputs(&self) -> usize {
        self.gram.width() - self.regressors
    }

    /// The intercept is all but free.
    fn factor(&self, penalty: f64) -> Option<Cholesky> {
        let ridge = |row| if row == 0 { 1e-12 } else { penalty };
        let entry = |row, at| self.gram.row(row)[at] + if row == at { ridge(row) } else { 0.0 };
        Cholesky::with_jitter(&Panel::from_fn(self.regressors, self.regressors, entry))
    }

    fn solve(&self, factor: &Cholesky, output: usize) -> Vec<f64> {
        factor.solve(&self.gram.row(self.regressors + output)[..self.regressors])
    }

    /// The sum of squares that these coefficients leave.
    fn squares(&self, output: usize, coefficients: &[f64]) -> f64 {
        let own = self.gram.row(self.regressors + output);
        let pulled =
            |(row, coefficient)| coefficient * (dot(self.gram.row(row), coefficients) - 2.0 * own[row]);
        own[self.regressors + output] + coefficients.iter().enumerate().map(pulled).sum::<f64>()
    }
}
