//! The prior with its parameters fitted to the training rows by least squares.

mod fit;
mod residuals;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub(crate) use fit::warning;
pub use fit::{assess, fit_cost, fit_parameters};
pub(crate) use residuals::Residuals;

use super::Method;
use crate::ComputeError;
use crate::data::rows::{Inputs, Matrix};
use crate::encoding::{encode, fingerprint};
use crate::learner::{Cost, Fit, Job, Learner, Model, Observer, decode};
use crate::least_squares::Solution;
use crate::task::{Calibration, Task};

pub fn method() -> Method {
    Method::new(
        "calibrated",
        2,
        "The prior with its parameters fitted to the training rows",
        |_, task| calibration_of(task).map(|_| Box::new(Calibrate) as _),
        decode::<Calibrated>,
    )
}

fn calibration_of(task: &dyn Task) -> Result<&dyn Calibration, ComputeError> {
    let reason =
        "it fits the prior's parameters, and there are none: it needs task = \"table\" with [parameters]";
    task.calibration().ok_or_else(|| ComputeError::new(reason))
}

struct Calibrate;

impl Learner for Calibrate {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        Ok(fit_cost(task, rows))
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit, ComputeError> {
        let calibration = calibration_of(job.task)?;
        let solution = fit::solve(calibration, job.train);
        let (Solution { point, stop }, fitted) = if job.task.target_metric().is_absolute() {
            fit::solve_absolute(calibration, job.train, solution)
        } else {
            let fitted = fit::estimates(calibration, job.train, &solution.point.values);
            (solution, fitted)
        };
        Ok(Fit { fitted, warning: fit::warning(stop), ..Fit::of(Calibrated { values: point.values }) })
    }
}

#[derive(Serialize, Deserialize)]
struct Calibrated {
    values: Vec<f64>,
}

impl Model for Calibrated {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix, ComputeError> {
        Ok(task.calibration().expect("it was fitted on this task").priors_with(&self.values, &inputs.x))
    }

    fn reads_inputs(&self) -> bool {
        false
    }

    fn parameter_count(&self) -> u64 {
        self.values.len() as u64
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn fingerprint(&self) -> Vec<u8> {
        fingerprint(self)
    }
}
