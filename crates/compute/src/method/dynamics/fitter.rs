//! Training rows, and the errors of free runs on them.

use std::borrow::Cow;

use super::free_runs::FreeRuns;
use super::model::Dynamics;
use super::ode_of;
use crate::data::rows::{Matrix, Rows};
use crate::learner::Job;
use crate::least_squares::{Solution, descend};
use crate::linalg::{dot, mean_square};
use crate::task::ode::{Ode, SAMPLE, Stepping, System, spreads};
use crate::{Cancel, Result};

/// The integrator's tolerance while models are compared. The chosen one is refined afterwards.
pub(super) const ROUGH: f64 = 1e-5;

/// Training rows, and how errors on them count.
#[derive(Clone)]
pub(super) struct Fitter<'a> {
    pub ode: &'a Ode,
    pub rows: Cow<'a, Rows>,
    /// One over each output's spread.
    pub weights: Vec<f64>,
    pub substeps: Option<usize>,
    pub seed: u64,
    pub retrain: u64,
    pub cancel: &'a Cancel,
}

impl<'a> Fitter<'a> {
    pub fn new(Job { task, train, seed, retrain, cancel, .. }: Job<'a>, substeps: Option<usize>) -> Self {
        let weights = spreads(&train.y).iter().map(|spread| 1.0 / spread).collect();
        Self { ode: ode_of(task), rows: Cow::Borrowed(train), weights, substeps, seed, retrain, cancel }
    }

    pub fn with_rows(&self, rows: Rows) -> Self {
        Self { rows: Cow::Owned(rows), weights: self.weights.clone(), ..*self }
    }

    /// Each row's number in its run.
    pub fn samples(&self) -> impl Iterator<Item = usize> {
        self.rows.inputs.x.column(SAMPLE).map(|sample| sample as usize)
    }

    /// How many measurements there are to fit.
    pub fn targets(&self) -> usize {
        self.rows.y.values().iter().filter(|target| !target.is_nan()).count()
    }

    /// Horizons that grow fourfold from `shortest` samples, up to the longest run.
    pub fn horizons(&self, shortest: usize) -> impl Iterator<Item = usize> + use<> {
        let longest = self.samples().max().unwrap_or(0);
        std::iter::successors(Some(shortest), |it| Some(4 * it)).take_while(move |&it| it < longest)
    }

    /// Multiple shooting: the measured states start anew from their measurements after each `horizon` samples.
    pub fn in_windows(&self, horizon: usize) -> Self {
        let mut rows = Rows::clone(&self.rows);
        for (row, _) in self.samples().enumerate().filter(|(_, sample)| *sample > 0 && sample % horizon == 0)
        {
            rows.inputs.x.row_mut(row)[self.ode.start_columns()].copy_from_slice(self.rows.y.row(row));
        }
        self.with_rows(rows)
    }

    /// The start of each run.
    pub fn up_to(&self, horizon: usize) -> Self {
        let kept = self.samples().enumerate().filter(|&(_, sample)| sample <= horizon).map(|(row, _)| row);
        self.with_rows(self.rows.select(&kept.collect::<Vec<_>>()))
    }

    pub fn stepping(&self, tolerance: f64) -> Stepping {
        Stepping::new(tolerance, self.substeps)
    }

    /// The states of a model's free run at each row.
    pub fn states(&self, model: &Dynamics) -> Result<Matrix> {
        let system = model.system(self.ode);
        Ok(system.simulate(&model.values, &self.rows.inputs.x, self.stepping(ROUGH), false)?.states)
    }

    /// The weighted residuals of each output that has any. They are NaN if the model cannot be integrated.
    pub fn residuals(&self, model: &Dynamics) -> Vec<Vec<f64>> {
        self.residuals_of(self.states(model).ok().as_ref())
    }

    pub fn residuals_of(&self, states: Option<&Matrix>) -> Vec<Vec<f64>> {
        let of_output = |(output, &state): (usize, &usize)| {
            let targets = self.rows.y.column(output).enumerate().filter(|(_, target)| !target.is_nan());
            let simulated = |row| states.map_or(f64::NAN, |states| states.row(row)[state]);
            targets.map(|(row, target)| (simulated(row) - target) * self.weights[output]).collect()
        };
        self.ode.measured.iter().enumerate().map(of_output).collect()
    }

    /// The mean squared residual, which is infinite for a model that cannot be integrated.
    pub fn loss(&self, model: &Dynamics) -> f64 {
        Some(mean_square(&self.residuals(model).concat()))
            .filter(|it| it.is_finite())
            .unwrap_or(f64::INFINITY)
    }

    pub fn problem<'b>(&'b self, model: &Dynamics, system: &'b System, tolerance: f64) -> FreeRuns<'b> {
        FreeRuns::new(self, model, system, tolerance)
    }

    /// Takes at most `steps` steps downhill, at the rough tolerance.
    pub fn improve(&self, model: Dynamics, steps: usize) -> Dynamics {
        let system = model.system(self.ode);
        let Solution { point, .. } =
            descend(&self.problem(&model, &system, ROUGH), model.values.clone(), &[], steps, 1e-4);
        Dynamics { values: point.values, ..model }
    }

    /// A warning if the user's `substeps` are too few for this model.
    pub fn check_substeps(&self, model: &Dynamics) -> Option<String> {
        let (substeps, system) = (self.substeps?, model.system(self.ode));
        let converged = match system.predict(&model.values, &self.rows.inputs.x, None) {
            Ok(converged) => converged,
            Err(error) => return Some(format!("`substeps` could not be checked, since {error}")),
        };
        let fixed = system.predict(&model.values, &self.rows.inputs.x, Some(substeps)).ok()?;
        let change = fixed.zip_with(&converged, |a, b| a - b);
        let changes: Vec<f64> =
            change.rows().flat_map(|row| row.iter().zip(&self.weights).map(|(a, b)| a * b)).collect();
        let is_converged = mean_square(&changes) <= 0.01 * self.loss(model) + 1e-12;
        (!is_converged).then(|| {
            format!(
                "the free runs have not converged with `substeps` = {substeps}; raise it, or leave it out"
            )
        })
    }
}

/// How many neighbouring residuals carry as much news as one independent one, if they follow a
/// first-order autoregression. The residuals of a free run drift slowly wherever physics is missing.
pub(super) fn correlation_length(residuals: &[Vec<f64>]) -> f64 {
    let lagged: f64 = residuals.iter().filter(|it| !it.is_empty()).map(|it| dot(it, &it[1..])).sum();
    let correlation = (lagged / residuals.iter().map(|it| dot(it, it)).sum::<f64>()).max(0.0);
    (1.0 + correlation) / (1.0 - correlation)
}
