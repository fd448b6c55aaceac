//! Trains a finished trial's model again, and checks that it is the same to the bit.

mod choose;

use std::sync::Arc;

use physweep_compute::learner::Fit;
use physweep_compute::pipeline::{FitOptions, Predictor};
use physweep_compute::rows::Rows;
use physweep_compute::{Cancel, Registry};
use physweep_models::all_cores;
use physweep_models::{Metadata, Trained};
use physweep_records::{Cell, PlannedTrial, Status, TrialResult};

use crate::data::{ODE_TASK, ODE_VERSION, TABLE_TASK, TABLE_VERSION};
use crate::identity::hash;
use crate::journal::RecordedJobs;
use crate::plan::CellConfig;
use crate::{Error, Folder, SplitTable, Sweep};

/// A trial of a results folder that ended well.
pub struct Replay {
    /// As this program plans it.
    pub sweep: Sweep,
    pub trial: PlannedTrial,
    pub result: TrialResult,
    /// What its search found.
    pub architecture: Option<String>,
    /// Why the stored result is not that of the model which this program fits.
    pub outdated: Option<String>,
}

impl Replay {
    /// `at` is a position among the trials of `stored`, the folder's own sweep. It computes nothing yet.
    pub(crate) fn of(folder: &Folder, stored: Sweep, at: usize, registry: &Registry) -> Result<Self, Error> {
        let trial = stored.plan.trials[at];
        let mut recorded = RecordedJobs::read(&folder.journal(), &stored)?;
        let result = *recorded.trials.remove(&trial.id).unwrap_or_default();
        let (config, version) =
            (&stored.configs[trial.cell as usize], stored.plan.cells[trial.cell as usize].method_version);
        let is_same_method = config.is_current();

        // Rows that today's rules refuse are taken as they were then, so that the folder stays whole.
        let today =
            folder.replanned(registry).ok().filter(|it| it.plan.trials.len() == stored.plan.trials.len());
        let is_same =
            is_same_method && today.as_ref().is_none_or(|today| today.plan.trials[at].id == trial.id);
        if result.status != Status::Ok && (is_same || result.status != Status::Diverged) {
            let status = result.status.name();
            return Err(Error::Input(format!("trial {} has no model: its status is {status}", trial.id)));
        }
        let outdated = (!is_same).then(|| match config.pipeline.version {
            today if version < today => format!(
                "The stored test error is that of an earlier version of `{}` ({version}, and this model has {today})",
                config.method
            ),
            _ => "The stored test error is that of an earlier version, which split the rows differently".into(),
        });
        let found = trial.search.filter(|_| is_same).and_then(|id| recorded.searches.remove(&id)?.outcome);
        let architecture = found.map(|outcome| outcome.architecture);
        Ok(Self { sweep: today.unwrap_or(stored), trial, result, architecture, outdated })
    }

    /// Its labels and settings.
    pub fn cell(&self) -> &Cell {
        &self.sweep.plan.cells[self.trial.cell as usize]
    }

    /// Its method, and the source of its task and rows.
    pub fn config(&self) -> &CellConfig {
        &self.sweep.configs[self.trial.cell as usize]
    }

    pub fn train_rows(&self) -> Result<Rows, Error> {
        self.config()
            .source
            .train(self.trial.seed, self.config().train_size)
            .map_err(|error| self.failed(error))
    }

    pub fn test_rows(&self) -> Result<Arc<Rows>, Error> {
        self.config()
            .source
            .test(self.trial.seed, self.config().test_size)
            .map_err(|error| self.failed(error))
    }

    /// The test rows with the file's own columns.
    pub fn test_table(&self) -> Result<SplitTable, Error> {
        SplitTable::of_test_rows(&self.config().source, self.trial.seed, self.config().test_size)
    }

    /// The trial's own model. Refuses one that should have the stored hash, and does not.
    pub fn fit(&self, cancel: &Cancel) -> Result<Fit<Predictor>, Error> {
        let fit = self.fit_with(&self.train_rows()?, self.architecture.as_deref(), cancel)?;
        let (replayed, stored) =
            (hash(&fit.model.model.fingerprint()), self.result.model_hash.unwrap_or_default());
        if replayed != stored && self.outdated.is_none() {
            let id = self.trial.id;
            return Err(Error::Failed(format!(
                "replaying trial {id} gave the model {replayed}, not the stored {stored}"
            )));
        }
        Ok(fit)
    }

    /// The trial's settings and seed on other rows. A method with a search searches again.
    pub fn fit_on(&self, rows: &Rows, cancel: &Cancel) -> Result<Fit<Predictor>, Error> {
        self.fit_with(rows, None, cancel)
    }

    /// Makes a model that can be saved of a `fit` with this trial's settings on the rows `train`.
    pub fn trained(&self, fit: Fit<Predictor>, train: &Rows, registry: &Registry) -> Result<Trained, Error> {
        let (config, simulated) = (self.config(), self.config().source.table_of_function());
        // A model needs nothing of the Python simulator that made its rows.
        let task = if simulated.is_some() { TABLE_TASK.into() } else { self.sweep.plan.task.clone() };
        let own_version = if task == ODE_TASK { ODE_VERSION } else { TABLE_VERSION };
        let metadata = Metadata {
            task_version: registry.task(&task).map_or(own_version, |kind| kind.version),
            task,
            method: config.method.into(),
            method_version: config.pipeline.version,
            trial: self.trial.id.to_string(),
            table: config.source.dataset().and_then(|dataset| dataset.table()).or(simulated).cloned(),
        };
        Trained::new(metadata, fit, train).map_err(|error| self.failed(error))
    }

    fn fit_with(
        &self,
        rows: &Rows,
        architecture: Option<&str>,
        cancel: &Cancel,
    ) -> Result<Fit<Predictor>, Error> {
        self.sweep.check_trial_fits(&self.trial)?;
        let PlannedTrial { seed, retrain, .. } = self.trial;
        let options = FitOptions {
            seed,
            retrain: retrain.into(),
            architecture,
            cancel: cancel.clone(),
            parallel: all_cores(),
        };
        let fit = self.config().pipeline.fit(rows, &options);
        if cancel.is_cancelled() {
            return Err(Error::Interrupted);
        }
        let fit = fit.map_err(|error| self.failed(error))?;
        if fit.diverged { Err(self.failed("its training diverged")) } else { Ok(fit) }
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        Error::Failed(format!("trial {} cannot be fitted: {cause}", self.trial.id))
    }
}
