//! The prior that a blend corrects: as it was given, or with fitted parameters.

use std::borrow::Cow;

use physweep_records::Estimate;
use serde::{Deserialize, Serialize};

use super::shrinkage::sensitivities;
use crate::data::rows::{Inputs, Matrix, Rows};
use crate::gp::subsample;
use crate::method::calibrated::assess;
use crate::task::{Calibration, Task};

pub const MOST_ROWS: usize = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub enum BaseModel {
    Given,
    Calibrated(Vec<f64>),
}

impl BaseModel {
    /// For each parameter that was fitted, the derivatives by it.
    pub fn sensitivities(&self, task: &dyn Task, inputs: &Inputs) -> Vec<Matrix> {
        let Some((calibration, values)) = self.calibration(task) else { return Vec::new() };
        sensitivities(calibration, values, &inputs.x, inputs.prior.width())
    }

    /// How many of its parameters hold for a single level of a category.
    pub fn level_count(&self, task: &dyn Task) -> usize {
        self.calibration(task).map_or(0, |(calibration, _)| calibration.levels().len())
    }

    pub fn parameter_count(&self) -> usize {
        if let Self::Calibrated(values) = self { values.len() } else { 0 }
    }

    fn calibration<'a>(&'a self, task: &'a dyn Task) -> Option<(&'a dyn Calibration, &'a [f64])> {
        let Self::Calibrated(values) = self else { return None };
        Some((task.calibration()?, values))
    }

    /// The estimates, and a warning if they have not converged. `rows` are those that it was given.
    pub fn assess(&self, task: &dyn Task, rows: &Rows) -> (Vec<Estimate>, Option<String>) {
        let Some((calibration, values)) = self.calibration(task) else { return (Vec::new(), None) };
        assess(calibration, &rows.select(&subsample(rows.len(), MOST_ROWS)), values)
    }

    /// Where the fitted parameters give a row no finite prior, it keeps the given one.
    pub fn apply<'a>(&self, task: &dyn Task, inputs: Cow<'a, Inputs>) -> Cow<'a, Inputs> {
        let Some((calibration, values)) = self.calibration(task) else { return inputs };
        let mut inputs = inputs.into_owned();
        for (row, prior) in calibration.priors_with(values, &inputs.x).rows().enumerate() {
            if prior.iter().all(|value| value.is_finite()) {
                inputs.prior.row_mut(row).copy_from_slice(prior);
            }
        }
        Cow::Owned(inputs)
    }
}
