//! The method `python`: any object with `fit` and `predict`. Its model stays in the worker that fitted it.

use std::sync::{Arc, Mutex};

use physweep_compute::learner::{Cost, Fit, Job, Learner, Model, Observer};
use physweep_compute::method::Method;
use physweep_compute::rows::{Inputs, Matrix};
use physweep_compute::seed::Stream;
use physweep_compute::setting::{Kind, Setting, Settings};
use physweep_compute::task::{Task, visible};
use physweep_compute::{Cancel, ComputeError, Result};
use serde_json::{Value, json};

use super::runs::Runs;
use super::worker::{Lease, Pool};
use super::{NAME, Python, lock};

pub const NO_MODEL_FILE: &str =
    "a Python estimator has no model file, since such a file never names code to run";
pub const TARGET: &str = "target";
/// A guess, which the times of finished trials then correct.
const NANOSECONDS: f64 = 5e7;

// A sweep file calls the first two `estimator` and `options`, but summary.parquet has its own `estimator`.
pub static ESTIMATOR: Setting =
    Setting::new("python_estimator", Kind::Text(|name| Ok(name.trim().into())), "An estimator's import path");
pub static OPTIONS: Setting =
    Setting::new("python_options", Kind::Text(|table| Ok(table.into())), "Its keywords, as a TOML table");
pub static LEARNS: Setting =
    Setting::new("learns", Kind::Choice(&[TARGET, "residual"]), "What a Python estimator is fitted to");
static SOURCE: Setting = Setting::new(
    "python_source",
    Kind::Text(|_| Err(ComputeError::new("`python_source` is computed, and cannot be given"))),
    "A hash of the estimator's source",
);

pub fn method(python: Arc<Python>) -> Method {
    let learner = move |settings: &mut Settings, _: &dyn Task| -> Result<Box<dyn Learner>> {
        let name = settings.text(&ESTIMATOR, "");
        if name.is_empty() {
            return Err(ComputeError::new(
                "it needs an `estimator`, such as \"sklearn.ensemble:RandomForestRegressor\"",
            ));
        }
        let hash = settings.text(&SOURCE, &python.code("estimator", &name)?.hash);
        let options = settings.text(&OPTIONS, "{}");
        Ok(Box::new(Estimator {
            pool: python.pool.clone(),
            request: json!({ "call": "fit", "name": name, "hash": hash, "options": options }),
            learns_residual: settings.text(&LEARNS, TARGET) != TARGET,
        }))
    };
    let method =
        Method::new(NAME, 1, "A Python estimator", learner, |_| Err(ComputeError::new(NO_MODEL_FILE)));
    Method { takes_runs: true, ..method }.with_settings(&[&ESTIMATOR, &OPTIONS, &LEARNS, &SOURCE])
}

struct Estimator {
    pool: Arc<Pool>,
    request: Value,
    learns_residual: bool,
}

impl Learner for Estimator {
    fn cost(&self, _: &dyn Task, _: usize) -> Result<Cost> {
        Ok(Cost { nanoseconds: NANOSECONDS, bytes: 0.0 })
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit> {
        let (train, learns_residual) = (job.train, self.learns_residual);
        let (x, y, groups) = match job.task.dynamics() {
            Some(ode) => Runs { ode, inputs: &train.inputs, learns_residual }.training_set(train)?,
            None => {
                let y = if learns_residual { train.errors() } else { train.y.clone() };
                (visible(job.task, &train.inputs), y, train.groups.clone().unwrap_or_default())
            }
        };
        let weights = train.weights.as_ref().filter(|_| job.task.dynamics().is_none());
        let weights = weights.map(|it| it.map(|factor| factor * factor)).unwrap_or_default();
        let groups = Matrix::from_fn(groups.len(), 1, |row, _| groups[row].into());
        let mut request = self.request.clone();
        // Every library takes a seed of 31 bits.
        request["seed"] = Stream::new(job.seed, NAME, 0).below(1 << 31).into();

        let mut worker = self.pool.lease()?;
        let (reply, mut fitted) = worker.call(request, &[&x, &y, &weights, &groups], job.cancel)?;
        Ok(Fit::of(Fitted {
            worker: worker.into(),
            cancel: job.cancel.clone(),
            learns_residual,
            train: [x, fitted.remove(0)],
            parameter_count: reply["parameter_count"].as_u64().unwrap_or(0),
        }))
    }
}

struct Fitted {
    worker: Mutex<Lease>,
    cancel: Cancel,
    learns_residual: bool,
    /// The training inputs, and what the estimator gives for them.
    train: [Matrix; 2],
    parameter_count: u64,
}

impl Fitted {
    fn ask(&self, x: &Matrix) -> Result<Matrix> {
        if *x == self.train[0] {
            return Ok(self.train[1].clone());
        }
        Ok(lock(&self.worker).call(json!({ "call": "predict" }), &[x], &self.cancel)?.1.remove(0))
    }
}

impl Model for Fitted {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix> {
        if let Some(ode) = task.dynamics() {
            return Runs { ode, inputs, learns_residual: self.learns_residual }.free_run(|x| self.ask(x));
        }
        let learnt = self.ask(&visible(task, inputs))?;
        Ok(if self.learns_residual { learnt.zip_with(&inputs.prior, |a, b| a + b) } else { learnt })
    }

    fn parameter_count(&self) -> u64 {
        self.parameter_count
    }

    /// Its training predictions stand for it, since pickles of equal objects need not be equal.
    fn save(&self) -> Vec<u8> {
        self.train[1].values().iter().flat_map(|value| value.to_le_bytes()).collect()
    }
}
