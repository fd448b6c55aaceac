//! Training rows, and the errors of free runs on them.

use std::borrow::Cow;

use super::drift::{Filter, drifts};
use super::free_runs::FreeRuns;
use super::model::Dynamics;
use super::ode_of;
use crate::data::rows::{Matrix, Rows};
use crate::learner::Job;
use crate::least_squares::{Solution, descend};
use crate::linalg::mean_square;
use crate::task::ode::{Ode, SAMPLE, Stepping, System, spreads};
use crate::{Cancel, ParallelMap, Result};

/// The integrator's tolerance while models are compared. The chosen one is refined afterwards.
pub(super) const ROUGH: f64 = 1e-5;

/// Training rows, and how errors on them count.
#[derive(Clone)]
pub(super) struct Fitter<'a> {
    pub ode: &'a Ode,
    pub rows: Cow<'a, Rows>,
    /// One over each output's spread.
    pub weights: Vec<f64>,
    /// How much of the errors is taken for a random walk. With 0, fits are by plain least squares.
    pub drift: f64,
    /// The steps that the given equations take for a row at the rough tolerance, if they can be integrated.
    pub given_work: Option<f64>,
    pub substeps: Option<usize>,
    pub seed: u64,
    pub retrain: u64,
    pub cancel: &'a Cancel,
    pub parallel: &'a ParallelMap,
}

impl<'a> Fitter<'a> {
    pub fn new(
        Job { task, train, seed, retrain, cancel, parallel, .. }: Job<'a>,
        substeps: Option<usize>,
    ) -> Self {
        let weights = spreads(&train.y).iter().map(|spread| 1.0 / spread).collect();
        let (ode, rows) = (ode_of(task), Cow::Borrowed(train));
        let given = Dynamics::given(ode, substeps);
        let trace =
            given.system(ode).simulate(&given.values, &train.inputs.x, Stepping::new(ROUGH, substeps), false);
        let given_work = trace.ok().map(|it| it.work as f64 / train.len() as f64);
        Self { ode, rows, weights, drift: 0.0, given_work, substeps, seed, retrain, cancel, parallel }
    }

    pub fn with_rows(&self, rows: Rows) -> Self {
        Self { rows: Cow::Owned(rows), weights: self.weights.clone(), ..*self }
    }

    pub fn with_drift(&self, drift: f64) -> Fitter<'_> {
        Fitter { drift, rows: Cow::Borrowed(&self.rows), weights: self.weights.clone(), ..*self }
    }

    /// With the drift under which this model's errors are likeliest.
    pub fn with_drift_of(&self, model: &Dynamics) -> Fitter<'_> {
        let states = self.states(model).ok();
        let deviance = |drift| {
            let (residuals, log_determinant) = self.innovations(states.as_ref(), drift);
            self.targets() as f64 * libm::log(mean_square(&residuals.concat())) + log_determinant
        };
        let lower = |best: (f64, f64), next: (f64, f64)| if next.0 < best.0 { next } else { best };
        self.with_drift(drifts().map(|it| (deviance(it), it)).fold((f64::INFINITY, 0.0), lower).1)
    }

    /// Whether an output's state starts from its measurement on this row.
    pub fn restarts(&self, row: usize, output: usize) -> bool {
        let x = self.rows.inputs.x.row(row);
        x[SAMPLE] == 0.0 || !x[self.ode.start_columns()][output].is_nan()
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
            let starts = rows.inputs.x.row_mut(row)[self.ode.start_columns()].iter_mut();
            starts.zip(self.rows.y.row(row)).filter(|it| !it.1.is_nan()).for_each(|(start, &it)| *start = it);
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

    /// The weighted and whitened residuals of each output. They are NaN if the model cannot be integrated.
    pub fn residuals(&self, model: &Dynamics) -> Vec<Vec<f64>> {
        self.residuals_of(self.states(model).ok().as_ref())
    }

    pub fn residuals_of(&self, states: Option<&Matrix>) -> Vec<Vec<f64>> {
        self.innovations(states, self.drift).0
    }

    /// It also gives the log determinant of the errors' covariance.
    fn innovations(&self, states: Option<&Matrix>, drift: f64) -> (Vec<Vec<f64>>, f64) {
        let of_output = |(output, &state): (usize, &usize)| {
            let (mut filter, mut residuals) = (Filter::new(drift, 1), Vec::new());
            for (row, target) in self.rows.y.column(output).enumerate() {
                filter.advance(self.restarts(row, output));
                if !target.is_nan() {
                    let simulated = states.map_or(f64::NAN, |states| states.row(row)[state]);
                    let mut residual = [(simulated - target) * self.weights[output]];
                    filter.whiten(&mut residual);
                    residuals.extend(residual);
                }
            }
            (residuals, filter.log_determinant)
        };
        let (residuals, logs): (_, Vec<f64>) = self.ode.measured.iter().enumerate().map(of_output).unzip();
        (residuals, logs.iter().sum())
    }

    /// The mean squared residual, which is infinite for a model that cannot be integrated.
    pub fn loss(&self, model: &Dynamics) -> f64 {
        self.loss_of(self.states(model).ok().as_ref())
    }

    pub fn loss_of(&self, states: Option<&Matrix>) -> f64 {
        Some(mean_square(&self.residuals_of(states).concat()))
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
