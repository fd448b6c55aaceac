//! Fits a prior's parameters with their given values as a Bayesian prior, and with a robust loss.
//!
//! Both the residuals and the parameters' changes follow Student's t, so neither an outlying row
//! nor a value that was only a rough start can spoil the fit.

use crate::Cancel;
use crate::data::rows::{Matrix, Rows};
use crate::least_squares::{Penalised, Pooled, local_fit};
use crate::linalg::{mean_square, quantile};
use crate::method::calibrated::{Residuals, fit_parameters};
use crate::task::Calibration;

pub const ROUNDS: usize = 5;
const BLOCK_ROWS: usize = 128;
/// A parameter is expected to be right to this share of its value.
const RELATIVE_DEVIATION: f64 = 0.25;
/// Its change is expected to move the prior by at most this many times the prior's error.
const GREATEST_EFFECT: f64 = 2.0;
/// An imperfect formula's residuals are correlated, so that any number of rows says no more than this many.
const EFFECTIVE_ROWS: f64 = 64.0;
const RESIDUAL_FREEDOM: f64 = 4.0;
const PARAMETER_FREEDOM: f64 = 2.0;

/// Parameter values, and how far each common one was expected to lie from its given value.
pub struct Shrunk {
    pub values: Vec<f64>,
    pub deviations: Vec<f64>,
}

/// `None` if the given values are exact, or no fit is finite.
pub fn shrunk_fit(calibration: &dyn Calibration, rows: &Rows, cancel: &Cancel) -> Option<Shrunk> {
    let given: Vec<f64> = calibration.parameters().iter().map(|parameter| parameter.value).collect();
    let commons: Vec<usize> = calibration.levels().iter().map(|level| level.common).collect();
    let deviations = deviations(calibration, rows, &given)?;
    let posterior = Posterior { calibration, rows, given: &given, deviations: &deviations };
    let mut reweighted = rows.clone();
    let starts =
        commons.is_empty().then(|| given.clone()).into_iter().chain([fit_parameters(calibration, rows)]);
    let fits = starts.filter_map(|mut values| {
        for _ in 0..if commons.is_empty() { ROUNDS } else { 2 } {
            cancel.check().ok()?;
            let Reweighting { weights, pulls, .. } = posterior.reweight(&values);
            reweighted.weights = Some(weights);
            let problem = Residuals::new(calibration, &reweighted, vec![1.0; rows.y.width()]);
            let problem = Penalised { problem, centres: &given, pulls };
            values = local_fit(&Pooled::new(&problem, &commons, &values), values).point.values;
        }
        Some((posterior.reweight(&values).loss, values)).filter(|(loss, _)| loss.is_finite())
    });
    let (_, values) = fits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Shrunk { values, deviations })
}

/// For each common parameter, the prior's derivatives by it, with a column for each output. Its levels
/// move with it. Where a derivative is not finite it is 0.
pub fn sensitivities(
    calibration: &dyn Calibration,
    values: &[f64],
    x: &Matrix,
    outputs: usize,
) -> Vec<Matrix> {
    let count = values.len() - calibration.levels().len();
    let mut slopes = vec![Matrix::zeros(x.height(), outputs); count];
    let (mut scratch, mut blocks) = (Vec::new(), Vec::new());
    for first in (0..x.height()).step_by(BLOCK_ROWS) {
        let height = BLOCK_ROWS.min(x.height() - first);
        blocks.resize(outputs * (values.len() + 1) * height, 0.0);
        calibration.linearise(values, x, first..first + height, &mut scratch, &mut blocks);
        for (output, block) in blocks.chunks((values.len() + 1) * height).enumerate() {
            let commons = (0..count).chain(calibration.levels().iter().map(|level| level.common));
            for (common, column) in commons.zip(block.chunks(height)) {
                for (row, slope) in (first..).zip(column).filter(|(_, slope)| slope.is_finite()) {
                    slopes[common].row_mut(row)[output] += slope;
                }
            }
        }
    }
    slopes
}

/// The prior standard deviation of each common parameter.
fn deviations(calibration: &dyn Calibration, rows: &Rows, given: &[f64]) -> Option<Vec<f64>> {
    let size = |matrix: &Matrix, output| {
        let weighted = matrix.column(output).enumerate().map(|(row, value)| value * rows.weight(row, output));
        mean_square(&weighted.collect::<Vec<_>>())
    };
    let (errors, outputs) = (rows.errors(), rows.y.width());
    let wrong: Vec<usize> = (0..outputs).filter(|&output| size(&errors, output) > 0.0).collect();
    let deviation = |(slopes, value): (Matrix, &f64)| {
        let effect =
            wrong.iter().map(|&at| size(&slopes, at) / size(&errors, at)).sum::<f64>() / wrong.len() as f64;
        let relative = if *value == 0.0 { 0.0 } else { 1.0 / (RELATIVE_DEVIATION * value) };
        let precision = relative * relative + effect / (GREATEST_EFFECT * GREATEST_EFFECT);
        if precision.is_normal() { 1.0 / precision.sqrt() } else { 1.0 }
    };
    let slopes = sensitivities(calibration, given, &rows.inputs.x, outputs);
    (!wrong.is_empty()).then(|| slopes.into_iter().zip(given).map(deviation).collect())
}

struct Posterior<'a> {
    calibration: &'a dyn Calibration,
    rows: &'a Rows,
    given: &'a [f64],
    deviations: &'a [f64],
}

/// One round of iteratively reweighted least squares.
struct Reweighting {
    /// The negative log posterior density at its start.
    loss: f64,
    /// The factor on each residual, and on each common parameter's change.
    weights: Matrix,
    pulls: Vec<f64>,
}

impl Posterior<'_> {
    fn reweight(&self, values: &[f64]) -> Reweighting {
        let (rows, count) = (self.rows, self.rows.len() as f64);
        let priors = self.calibration.priors_with(values, &rows.inputs.x);

        let share = 1.0 / (1.0 + count / EFFECTIVE_ROWS);
        let (mut loss, freedom) = (0.0, RESIDUAL_FREEDOM);
        let mut weights = Matrix::zeros(rows.len(), rows.y.width());
        for output in 0..rows.y.width() {
            let square = |row: usize| {
                let error = rows.weight(row, output) * (priors.row(row)[output] - rows.y.row(row)[output]);
                error * error
            };
            let squares: Vec<f64> = (0..rows.len()).map(square).collect();
            let least = 1e-24 * mean_square(&rows.y.column(output).collect::<Vec<_>>()) + 1e-200;
            let variance = (0..8).fold(least + quantile(&mut squares.clone(), 0.7), |variance, _| {
                least + squares.iter().map(|it| it * student(it / variance, freedom).1).sum::<f64>() / count
            });
            for (row, square) in squares.iter().enumerate() {
                let (own, weight) = student(square / variance, freedom);
                loss += share * (own + 0.5 * libm::log(variance));
                weights.row_mut(row)[output] = rows.weight(row, output) * (share * weight / variance).sqrt();
            }
        }
        let mut pulls = Vec::new();
        for ((value, given), deviation) in values.iter().zip(self.given).zip(self.deviations) {
            let change = (value - given) / deviation;
            let (own, weight) = student(change * change, PARAMETER_FREEDOM);
            loss += own;
            pulls.push(weight.sqrt() / deviation);
        }
        Reweighting { loss, weights, pulls }
    }
}

/// The negative log density of Student's t at a value with this square, and its weight in least squares.
fn student(square: f64, freedom: f64) -> (f64, f64) {
    (0.5 * (freedom + 1.0) * libm::log(1.0 + square / freedom), (freedom + 1.0) / (freedom + square))
}
