//! The prior with its parameters fitted to the training rows by least squares.

use physweep_records::Estimate;
use serde::{Deserialize, Serialize};

use super::{Cost, Fit, Job, Learner, Method, Model, Observer, decode, encode};
use crate::Refusal;
use crate::linalg::{Cholesky, Panel};
use crate::rows::{Inputs, Matrix, Rows};
use crate::task::{Calibration, Parameter, Task, metric};

pub static METHOD: Method = Method {
    name: "calibrated",
    version: 1,
    help: "The prior with its parameters fitted to the training rows",
    settings: &[],
    search: None,
    learner: |_, task| calibration_of(task).map(|_| Box::new(Calibrate) as _),
    load: decode::<Calibrated>,
};

const MAX_STEPS: usize = 200;
const MAX_DAMPING: f64 = 1e12;
/// The fit ends on a smaller relative gain than this.
const TOLERANCE: f64 = 1e-12;

fn calibration_of(task: &dyn Task) -> Result<&dyn Calibration, Refusal> {
    let reason =
        "it fits the prior's parameters, and there are none: it needs task = \"table\" with [parameters]";
    task.calibration().ok_or_else(|| Refusal::new(reason))
}

struct Calibrate;

impl Learner for Calibrate {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, Refusal> {
        Ok(fit_cost(task, rows))
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit, Refusal> {
        let calibration = calibration_of(job.task)?;
        let values = fit_parameters(calibration, job.train);
        Ok(Fit { fitted: named(calibration, &values), ..Fit::of(Calibrated { values }) })
    }
}

#[derive(Serialize, Deserialize)]
struct Calibrated {
    values: Vec<f64>,
}

impl Model for Calibrated {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Matrix {
        task.calibration().expect("it was fitted on this task").priors_with(&self.values, &inputs.x)
    }

    fn parameter_count(&self) -> u64 {
        self.values.len() as u64
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }
}

/// `inputs` with the prior that these values give.
pub fn with_parameters(calibration: &dyn Calibration, values: &[f64], inputs: &Inputs) -> Inputs {
    Inputs { x: inputs.x.clone(), prior: calibration.priors_with(values, &inputs.x) }
}

pub fn named(calibration: &dyn Calibration, values: &[f64]) -> Vec<Estimate> {
    calibration
        .parameters()
        .iter()
        .zip(values)
        .map(|(parameter, &value)| Estimate { name: parameter.name.clone(), value, ..Estimate::default() })
        .collect()
}

/// What [`fit_parameters`] takes in a typical 20 steps.
pub fn fit_cost(task: &dyn Task, rows: usize) -> Cost {
    let parameters = task.calibration().map_or(0, |calibration| calibration.parameters().len()) as f64;
    let per_residual = 100.0 + 40.0 * parameters + parameters * parameters;
    let residuals = (rows * task.schema().outputs.len()) as f64;
    Cost { nanoseconds: 20.0 * residuals * per_residual, bytes: 24.0 * parameters * parameters }
}

/// Levenberg–Marquardt from the given values, inside the bounds. Each output counts relative to
/// its spread. Only steps that lower the sum of squares are taken.
pub fn fit_parameters(calibration: &dyn Calibration, rows: &Rows) -> Vec<f64> {
    let parameters = calibration.parameters();
    let spreads = metric::spreads(&rows.y);
    let linearise = |values| Linearised::new(calibration, rows, &spreads, values);
    let mut best = linearise(parameters.iter().map(|parameter| parameter.value).collect());
    let mut damping = 1e-3;
    for _ in 0..MAX_STEPS {
        match best.step(parameters, damping).map(linearise) {
            Some(next) if next.squares <= best.squares => {
                let settled = best.squares - next.squares <= TOLERANCE * best.squares;
                (best, damping) = (next, damping / 10.0);
                if settled {
                    break;
                }
            }
            _ if damping >= MAX_DAMPING => break,
            _ => damping *= 4.0,
        }
    }
    best.values
}

/// The least-squares problem near `values`, with residuals r and their Jacobian J.
struct Linearised {
    values: Vec<f64>,
    squares: f64,
    /// Jᵀr, which points downhill.
    descent: Vec<f64>,
    /// The lower triangle of JᵀJ.
    curvature: Matrix,
}

impl Linearised {
    fn new(calibration: &dyn Calibration, rows: &Rows, spreads: &[f64], values: Vec<f64>) -> Self {
        let count = values.len();
        let (mut prior, mut jacobian) = (vec![0.0; spreads.len()], vec![0.0; spreads.len() * count]);
        let (mut squares, mut descent, mut curvature) = (0.0, vec![0.0; count], Matrix::zeros(count, count));
        for (x, y) in rows.inputs.x.rows().zip(rows.y.rows()) {
            calibration.prior_with(&values, x, &mut prior, &mut jacobian);
            for (output, slopes) in jacobian.chunks_mut(count).enumerate() {
                let residual = (y[output] - prior[output]) / spreads[output];
                squares += residual * residual;
                // A row at a cusp, such as √0, says nothing about the way down.
                slopes.iter_mut().for_each(|s| *s = if s.is_finite() { *s / spreads[output] } else { 0.0 });
                for (at, slope) in slopes.iter().enumerate() {
                    descent[at] += slope * residual;
                    let sums = curvature.row_mut(at).iter_mut().zip(&slopes[..=at]);
                    sums.for_each(|(sum, other)| *sum += slope * other);
                }
            }
        }
        Self { values, squares, descent, curvature }
    }

    /// The next values. A parameter that presses against its bound, or has no effect, stays.
    fn step(&self, parameters: &[Parameter], damping: f64) -> Option<Vec<f64>> {
        let moves = |&at: &usize| {
            let bound = if self.descent[at] < 0.0 { parameters[at].min } else { parameters[at].max };
            bound != Some(self.values[at]) && self.curvature.row(at)[at] > 0.0
        };
        let moving: Vec<usize> = (0..parameters.len()).filter(moves).collect();
        if moving.is_empty() {
            return None;
        }
        let system = Panel::from_fn(moving.len(), moving.len(), |row, column| {
            let entry = self.curvature.row(moving[row.max(column)])[moving[row.min(column)]];
            if row == column { entry * (1.0 + damping) } else { entry }
        });
        let changes =
            Cholesky::new(system)?.solve(&moving.iter().map(|&at| self.descent[at]).collect::<Vec<_>>());
        let mut values = self.values.clone();
        for (at, change) in moving.into_iter().zip(changes) {
            let Parameter { min, max, .. } = parameters[at];
            values[at] = (values[at] + change).clamp(min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX));
        }
        values.iter().all(|value| value.is_finite()).then_some(values)
    }
}
