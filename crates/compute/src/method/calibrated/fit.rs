//! Fits a prior's parameters to rows, and says how far they can be trusted.

use physweep_records::Estimate;

use super::residuals::Residuals;
use crate::data::rows::Rows;
use crate::learner::Cost;
use crate::least_squares::{Point, Problem, Solution, Stop, local_fit, multistart, uncertainties};
use crate::linalg::mean_square;
use crate::seed::Stream;
use crate::task::{Calibration, Task, metric};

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

pub(super) fn solve(calibration: &dyn Calibration, rows: &Rows) -> Solution {
    let (given, weights) = (given(calibration), weights(rows));
    let (count, size) = (rows.len(), sample_size(given.len()));
    // One random row from each stretch, since evenly spaced rows would alias a periodic law.
    let sample = (count > size).then(|| {
        let mut stream = Stream::new(0, "calibration", 0);
        rows.select(&(0..size).map(|at| (at * count + stream.below(count)) / size).collect::<Vec<_>>())
    });
    let sample = sample.as_ref().map(|rows| Residuals::new(calibration, rows, weights.clone()));
    let problem = Residuals::new(calibration, rows, weights);
    multistart(&problem, sample.as_ref().map(|sample| sample as _), &given, effort(given.len()))
}

/// The values inside their bounds with the least sum of squares that the search finds.
pub fn fit_parameters(calibration: &dyn Calibration, rows: &Rows) -> Vec<f64> {
    solve(calibration, rows).point.values
}

/// The estimates and the warning for `values`, which [`fit_parameters`] gave on these rows.
pub fn assess(calibration: &dyn Calibration, rows: &Rows, values: &[f64]) -> (Vec<Estimate>, Option<String>) {
    let problem = Residuals::new(calibration, rows, weights(rows));
    let estimates = estimates(calibration, rows, &Point::new(&problem, values.to_vec()));
    (estimates, warning(local_fit(&problem, values.to_vec()).stop))
}

pub(super) fn estimates(calibration: &dyn Calibration, rows: &Rows, point: &Point) -> Vec<Estimate> {
    let problem = Residuals::new(calibration, rows, weights(rows));
    // Each output has its own noise, which need not be in proportion to its spread.
    let noisy = (rows.y.width() > 1).then(|| {
        let noises = problem.by_output(&point.values).into_iter().map(|it| mean_square(&it).sqrt());
        let weights = noises.zip(weights(rows)).map(|(noise, weight)| noise * weight).collect();
        Point::new(&Residuals::new(calibration, rows, weights), point.values.clone())
    });
    let uncertainties = uncertainties(point, noisy.as_ref(), problem.bounds(), &given(calibration));
    let parameters = calibration.parameters().iter().zip(&point.values).zip(uncertainties);
    parameters
        .map(|((parameter, &value), uncertainty)| Estimate {
            name: parameter.name.clone(),
            value,
            standard_error: uncertainty.standard_error,
            at_bound: Some(uncertainty.at_bound),
            identified: Some(uncertainty.identified),
        })
        .collect()
}

pub(super) fn warning(stop: Stop) -> Option<String> {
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
    let (nonlinear, width) = (count - calibration.linear_parameters().len(), count as f64 + 1.0);
    let evaluation =
        |rows: usize| 500.0 + width.powi(3) + rows as f64 * outputs * width * (6.0 + 0.3 * width);
    let (passes, starts) =
        if nonlinear == 0 { (4.0, 0) } else { (20.0, effort(count) * nonlinear.min(8) / 8) };
    Cost {
        nanoseconds: passes * evaluation(rows)
            + 35.0 * starts as f64 * evaluation(rows.min(sample_size(count))),
        bytes: 64.0 * width * width + 16_000.0 * width + 16.0 * rows as f64 * (outputs - 1.0),
    }
}
