//! The prior that a blend corrects: as it was given, or with fitted parameters.

use std::borrow::Cow;

use physweep_records::Estimate;
use serde::{Deserialize, Serialize};

use crate::data::rows::{Inputs, Matrix, Rows};
use crate::data::split::folds;
use crate::gp::subsample;
use crate::method::calibrated::{assess, fit_parameters};
use crate::task::{Calibration, Task, metric};

pub const FOLDS: usize = 5;
pub const MOST_ROWS: usize = 4096;

#[derive(Clone, Serialize, Deserialize)]
pub enum BaseModel {
    Given,
    Calibrated(Vec<f64>),
}

impl BaseModel {
    /// `None` unless, under cross-validation, fitted parameters predict better than the given ones.
    pub fn calibrated(task: &dyn Task, rows: &Rows, seed: u64) -> Option<Self> {
        let calibration = task.calibration()?;
        let rows = rows.select(&subsample(rows.len(), MOST_ROWS));
        let spreads = metric::spreads(&rows.y);
        let squares = |rows: &Rows, prior: &Matrix| -> f64 {
            let errors = prior.values().iter().zip(rows.y.values()).zip(spreads.iter().cycle());
            errors.map(|((prior, y), spread)| (prior - y) / spread).map(|error| error * error).sum()
        };
        let of_folds = folds(&rows, FOLDS, seed).into_iter().map(|fold| {
            let (kept, held_out) = (rows.select(&fold.kept), rows.select(&fold.held_out));
            squares(
                &held_out,
                &calibration.priors_with(&fit_parameters(calibration, &kept), &held_out.inputs.x),
            )
        });
        let helps = of_folds.sum::<f64>() < squares(&rows, &rows.inputs.prior);
        helps.then(|| Self::Calibrated(fit_parameters(calibration, &rows)))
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
