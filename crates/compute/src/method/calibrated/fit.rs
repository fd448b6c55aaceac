//! Fits a prior's parameters to rows, and says how far they can be trusted.

use physweep_records::Estimate;

use super::residuals::Residuals;
use crate::data::reweighting::{REWEIGHTINGS, absolute_weights};
use crate::data::rows::Rows;
use crate::learner::Cost;
use crate::least_squares::{
    Point, Pooled, Problem, Solution, Stop, Tied, local_fit, multistart, uncertainties,
};
use crate::linalg::{mean_square, quantile};
use crate::seed::Stream;
use crate::task::{Calibration, Task, metric};

/// The pulls toward the common values and the fit take turns this often.
const POOLING_ROUNDS: usize = 4;
/// For normal noise, a median's standard error is that of a mean with this many times the median
/// absolute error for its standard deviation.
const MEDIAN_ERROR: f64 = 1.858;

/// The multistart's effort. It falls for many parameters, where each start costs far more.
fn effort(parameters: usize) -> usize {
    (128 * 16 * 16 / parameters.max(16).pow(2)).max(4)
}

/// Further starts are tried on at most this many rows.
fn sample_size(parameters: usize) -> usize {
    (8 * parameters).max(512)
}

/// Each output counts relative to its spread.
fn weights(rows: &Rows) -> Vec<f64> {
    metric::spreads(&rows.y).into_iter().map(|spread| 1.0 / spread).collect()
}

fn given(calibration: &dyn Calibration) -> Vec<f64> {
    calibration.parameters().iter().map(|parameter| parameter.value).collect()
}

/// The position of the common value of each level.
fn commons(calibration: &dyn Calibration) -> Vec<usize> {
    calibration.levels().iter().map(|level| level.common).collect()
}

pub(super) fn solve(calibration: &dyn Calibration, rows: &Rows) -> Solution {
    let (mut given, weights, commons) = (given(calibration), weights(rows), commons(calibration));
    given.truncate(given.len() - commons.len());
    let (count, size) = (rows.len(), sample_size(given.len()));
    // One random row from each stretch, since evenly spaced rows would alias a periodic law.
    let sample = (count > size).then(|| {
        let mut stream = Stream::new(0, "calibration", 0);
        rows.select(&(0..size).map(|at| (at * count + stream.below(count)) / size).collect::<Vec<_>>())
    });
    let sample = sample.as_ref().map(|rows| Residuals::new(calibration, rows, weights.clone()));
    let problem = Residuals::new(calibration, rows, weights);
    let (tied, sample) = (Tied::new(&problem, &commons), sample.as_ref().map(|it| Tied::new(it, &commons)));
    let solution = multistart(&tied, sample.as_ref().map(|sample| sample as _), &given, effort(given.len()));
    if commons.is_empty() {
        return solution;
    }
    let first = refit(calibration, rows, tied.untie(&solution.point.values));
    (1..POOLING_ROUNDS).fold(first, |solution, _| refit(calibration, rows, solution.point.values))
}

/// Goes downhill from `values`, with the levels drawn toward their common values.
fn refit(calibration: &dyn Calibration, rows: &Rows, values: Vec<f64>) -> Solution {
    let (problem, commons) = (Residuals::new(calibration, rows, weights(rows)), commons(calibration));
    local_fit(&Pooled::new(&problem, &commons, &values), values)
}

/// From the least squares at `start` to the least absolute errors.
pub(super) fn solve_absolute(
    calibration: &dyn Calibration,
    rows: &Rows,
    start: Solution,
) -> (Solution, Vec<Estimate>) {
    let errors = |values: &[f64]| {
        calibration.priors_with(values, &rows.inputs.x).zip_with(&rows.y, |prior, y| prior - y)
    };
    let mut reweighted = rows.clone();
    let solution = (0..REWEIGHTINGS).fold(start, |solution, _| {
        reweighted.weights = Some(absolute_weights(rows, &errors(&solution.point.values)));
        refit(calibration, &reweighted, solution.point.values)
    });
    let residuals =
        Residuals::new(calibration, rows, weights(rows)).by_output(&solution.point.values).concat();
    let median = quantile(&mut residuals.iter().map(|it| it.abs()).collect::<Vec<_>>(), 0.5);
    let factor = MEDIAN_ERROR * median / mean_square(&residuals).sqrt().max(f64::MIN_POSITIVE);
    let mut estimates = estimates(calibration, rows, &solution.point.values);
    estimates.iter_mut().filter_map(|it| it.standard_error.as_mut()).for_each(|error| *error *= factor);
    (solution, estimates)
}

/// The values inside their bounds with the least sum of squares that the search finds.
pub fn fit_parameters(calibration: &dyn Calibration, rows: &Rows) -> Vec<f64> {
    solve(calibration, rows).point.values
}

/// The estimates and the warning for `values`, which [`fit_parameters`] gave on these rows.
pub fn assess(calibration: &dyn Calibration, rows: &Rows, values: &[f64]) -> (Vec<Estimate>, Option<String>) {
    (estimates(calibration, rows, values), warning(refit(calibration, rows, values.to_vec()).stop))
}

pub(super) fn estimates(calibration: &dyn Calibration, rows: &Rows, values: &[f64]) -> Vec<Estimate> {
    let (problem, commons) = (Residuals::new(calibration, rows, weights(rows)), commons(calibration));
    let point = &Point::new(&Pooled::new(&problem, &commons, values), values.to_vec());
    // Each output has its own noise, which need not be in proportion to its spread.
    let noisy = (rows.y.width() > 1 && commons.is_empty()).then(|| {
        let noises = problem.by_output(&point.values).into_iter().map(|it| mean_square(&it).sqrt());
        let weights = noises.zip(weights(rows)).map(|(noise, weight)| noise * weight).collect();
        Point::new(&Residuals::new(calibration, rows, weights), point.values.clone())
    });
    let uncertainties = uncertainties(point, noisy.as_ref(), problem.bounds(), &given(calibration));
    let levels =
        std::iter::repeat_n(None, values.len() - commons.len()).chain(calibration.levels().iter().map(Some));
    let parameters = calibration.parameters().iter().zip(values).zip(uncertainties).zip(levels);
    parameters
        .map(|(((parameter, &value), uncertainty), level)| Estimate {
            name: parameter.name.clone(),
            value,
            level: level.map(|level| level.name.clone()),
            standard_error: uncertainty.standard_error,
            at_bound: Some(uncertainty.at_bound),
            identified: Some(uncertainty.identified),
        })
        .collect()
}

pub(crate) fn warning(stop: Stop) -> Option<String> {
    let cause = match stop {
        Stop::Converged => return None,
        Stop::OutOfSteps => "the parameters were still moving at the last step; try other starts, or bounds",
        Stop::Stalled => "no step lowers the error, although the slopes are not zero; try other starts",
        Stop::DomainEdge => "it stopped where the formula ceases to be finite; set `min` or `max`",
        Stop::Flat => "small changes of the parameters have no effect on the formula; try other starts",
        Stop::NotFinite => "the formula or its squared error is not finite at any start that was tried",
    };
    Some(format!("the calibration did not converge: {cause}"))
}

/// What [`fit_parameters`] takes for a prior that leaves a pattern in its residuals, as most do.
pub fn fit_cost(task: &dyn Task, rows: usize) -> Cost {
    let Some(calibration) = task.calibration() else { return Cost::default() };
    let (count, outputs) = (calibration.parameters().len(), task.schema().outputs.len() as f64);
    let common = count - calibration.levels().len();
    let nonlinear = common - calibration.linear_parameters().iter().filter(|&&at| at < common).count();
    let width = count as f64 + 1.0;
    let evaluation =
        |rows: usize| 500.0 + width.powi(3) + rows as f64 * outputs * width * (6.0 + 0.3 * width);
    let (passes, starts) =
        if nonlinear == 0 { (4.0, 0) } else { (20.0, effort(count) * nonlinear.min(8) / 8) };
    let refits = if common < count { POOLING_ROUNDS } else { 0 }
        + if task.target_metric().is_absolute() { REWEIGHTINGS } else { 0 };
    let passes = passes + 5.0 * refits as f64;
    Cost {
        nanoseconds: passes * evaluation(rows)
            + 35.0 * starts as f64 * evaluation(rows.min(sample_size(count))),
        bytes: 64.0 * width * width + 16_000.0 * width + 16.0 * rows as f64 * (outputs - 1.0),
    }
}
