//! Fits the formula that a network corrects, with its parameters drawn toward their given values.
//!
//! Plain least squares moves a parameter that the training rows barely constrain as far as their noise
//! takes it, and the formula then fails on new rows. The user's values therefore serve as a Bayesian prior.

use crate::data::rows::Rows;
use crate::learner::Job;
use crate::least_squares::{Bounds, Point, Pooled, Problem, local_fit};
use crate::method::calibrated::fit_parameters;
use crate::task::{Calibration, metric};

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
/// Rows are linearised this many at a time.
const BLOCK_ROWS: usize = 128;

/// The values for [`Calibration::parameters`], or none where the given ones must stay.
pub fn calibrate(job: Job) -> Vec<f64> {
    let Some(calibration) = job.task.calibration() else { return Vec::new() };
    let given: Vec<f64> = calibration.parameters().iter().map(|parameter| parameter.value).collect();
    if job.task.physics().is_some_and(|physics| physics.formulas_at(&given).is_none()) {
        return Vec::new();
    }
    let factors: Vec<f64> = metric::spreads(&job.train.y).iter().map(|spread| 1.0 / spread).collect();
    let commons: Vec<usize> = calibration.levels().iter().map(|level| level.common).collect();
    let bounds: Vec<Bounds> = (calibration.parameters().iter())
        .map(|it| Bounds { min: it.min.unwrap_or(f64::NEG_INFINITY), max: it.max.unwrap_or(f64::INFINITY) })
        .collect();
    let common = given.len() - commons.len();
    let problem = |pulls| Ridge { calibration, rows: job.train, factors: &factors, bounds: &bounds, pulls };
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

/// The weighted errors of the prior, and then each common parameter's change times its pull.
struct Ridge<'a> {
    calibration: &'a dyn Calibration,
    rows: &'a Rows,
    /// One for each output.
    factors: &'a [f64],
    bounds: &'a [Bounds],
    pulls: Vec<f64>,
}

impl Problem for Ridge<'_> {
    fn bounds(&self) -> &[Bounds] {
        self.bounds
    }

    fn linearise(&self, values: &[f64], take: &mut dyn FnMut(&mut [f64])) {
        let (mut scratch, mut blocks, width) = (Vec::new(), Vec::new(), values.len() + 1);
        for start in (0..self.rows.len()).step_by(BLOCK_ROWS) {
            let rows = start..self.rows.len().min(start + BLOCK_ROWS);
            blocks.resize(self.factors.len() * width * rows.len(), 0.0);
            self.calibration.linearise(values, &self.rows.inputs.x, rows.clone(), &mut scratch, &mut blocks);
            for (output, block) in blocks.chunks_exact_mut(width * rows.len()).enumerate() {
                for (at, row) in rows.clone().enumerate() {
                    block[values.len() * rows.len() + at] -= self.rows.y.row(row)[output];
                    let factor = self.factors[output] * self.rows.weight(row, output);
                    block[at..].iter_mut().step_by(rows.len()).for_each(|entry| *entry *= factor);
                }
                take(block);
            }
        }
        let common = self.pulls.len();
        let mut block = vec![0.0; width * common];
        for (at, (parameter, &pull)) in self.calibration.parameters().iter().zip(&self.pulls).enumerate() {
            block[at * common + at] = pull;
            block[values.len() * common + at] = pull * (values[at] - parameter.value);
        }
        take(&mut block);
    }
}
