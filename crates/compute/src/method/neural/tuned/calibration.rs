//! Fits the formula that a network corrects, with its parameters drawn toward their given values.
//!
//! Plain least squares moves a parameter that the training rows barely constrain as far as their noise
//! takes it, and the formula then fails on new rows. The user's values therefore serve as a Bayesian prior.

use crate::data::rows::Rows;
use crate::learner::Job;
use crate::least_squares::{Penalised, Point, Pooled, local_fit};
use crate::method::calibrated::{Residuals, fit_parameters};
use crate::task::metric;

/// A parameter's relative change has the prior of Student's t with this scale and these degrees of
/// freedom. Its long tails let go of a value that was only a rough start.
const TOLERANCE: f64 = 0.4;
const FREEDOM: f64 = 3.0;
const REWEIGHTINGS: usize = 3;
/// The pull may raise the sum of squares by this share, plus this many times the noise's variance.
const ALLOWANCE: [f64; 2] = [0.1, 16.0];
/// The given values stay if, with a constant added, they leave under this share of the fit's sum of
/// squares. The formula then lacks an offset, which a fit would bend its parameters to supply.
const OFFSET_SHARE: f64 = 0.25;

/// The values for the calibration's parameters, or none where the given ones must stay.
pub fn calibrate(job: Job) -> Vec<f64> {
    let Some(calibration) = job.task.calibration() else { return Vec::new() };
    let given: Vec<f64> = calibration.parameters().iter().map(|parameter| parameter.value).collect();
    if job.task.physics().is_some_and(|physics| physics.formulas_at(&given).is_none()) {
        return Vec::new();
    }
    let factors: Vec<f64> = metric::spreads(&job.train.y).iter().map(|spread| 1.0 / spread).collect();
    let commons: Vec<usize> = calibration.levels().iter().map(|level| level.common).collect();
    let common = given.len() - commons.len();
    let problem = |pulls| Penalised {
        problem: Residuals::new(calibration, job.train, factors.clone()),
        centres: &given,
        pulls,
    };
    let squares = |values: &[f64]| Point::new(&problem(vec![0.0; common]), values.to_vec()).squares;

    let freedom = job.train.y.values().len().saturating_sub(common);
    let free = fit_parameters(calibration, job.train);
    let least = squares(&free);
    if freedom == 0 || !least.is_finite() || squares_about_offset(job.train, &factors) < OFFSET_SHARE * least
    {
        return Vec::new();
    }
    let variance = least / freedom as f64;
    let pull = |(&value, &given): (&f64, &f64)| {
        let change = (value - given) / (TOLERANCE * given);
        let weight = (FREEDOM + 1.0) / (FREEDOM + change * change);
        // A value of zero says nothing of the parameter's size.
        if given == 0.0 { 0.0 } else { (variance * weight).sqrt() / (TOLERANCE * given.abs()) }
    };
    let drawn = (0..REWEIGHTINGS).fold(given.clone(), |values, round| {
        let ridge = problem(values.iter().zip(&given).take(common).map(pull).collect());
        // How much the levels differ can be judged only near a fit.
        let pooled = Pooled::new(&ridge, &commons, if round == 0 { &free } else { &values });
        if job.cancel.is_cancelled() { values } else { local_fit(&pooled, values).point.values }
    });
    // A far better fit away from the given values shows that they were only a start.
    if squares(&drawn) <= (1.0 + ALLOWANCE[0]) * least + ALLOWANCE[1] * variance { drawn } else { free }
}

/// The sum of squares that the given prior leaves once each output's mean error is taken out.
fn squares_about_offset(rows: &Rows, factors: &[f64]) -> f64 {
    let errors = rows.errors();
    let of_output = |(output, factor): (usize, &f64)| {
        let offset = errors.column(output).sum::<f64>() / rows.len() as f64;
        let weighted = |(row, error): (usize, f64)| factor * rows.weight(row, output) * (error - offset);
        errors.column(output).enumerate().map(weighted).map(|error| error * error).sum::<f64>()
    };
    factors.iter().enumerate().map(of_output).sum()
}
