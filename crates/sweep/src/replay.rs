//! Trains a finished trial's model again, and checks that it is the same to the bit.

use std::path::Path;
use std::sync::Arc;

use physweep_compute::Registry;
use physweep_compute::method::{Fit, Unobserved};
use physweep_compute::rows::Rows;
use physweep_records::{Cell, Phase, PlannedTrial, Status, TrialResult};

use crate::identity::hash;
use crate::journal::Ledger;
use crate::plan::Recipe;
use crate::{Error, Folder, Sweep};

/// A trial of a results folder that ended well.
pub struct Replay {
    pub sweep: Sweep,
    pub trial: PlannedTrial,
    pub result: TrialResult,
    /// What its search found.
    pub architecture: Option<String>,
}

impl Replay {
    /// Finds a trial by its ID, or by a beginning that no other has. It computes nothing yet.
    pub fn find(folder: &Path, id: &str, registry: &Registry) -> Result<Self, Error> {
        let folder = Folder::existing(folder)?;
        let sweep = folder.sweep(registry)?;
        let prefix = id.trim().to_lowercase();
        let trials = sweep.jobs.iter().filter(|job| job.phase == Phase::Train);
        let found: Vec<_> = trials.filter(|job| job.id.to_string().starts_with(&prefix)).collect();
        let place = folder.path().display();
        let trial = match found[..] {
            [job] => *sweep.trial_of(job).0,
            [] => {
                folder.check_replayable(&sweep)?;
                return Err(Error::Input(format!("no trial_id in {place} begins with `{id}`")));
            }
            _ => {
                return Err(Error::Input(format!(
                    "{} trials in {place} begin with `{id}`; give more of the ID",
                    found.len()
                )));
            }
        };
        Self::of(&folder, sweep, trial)
    }

    pub(crate) fn of(folder: &Folder, sweep: Sweep, trial: PlannedTrial) -> Result<Self, Error> {
        let mut ledger = Ledger::read(&folder.journal(), &sweep)?;
        let result = *ledger.trials.remove(&trial.id).unwrap_or_default();
        if result.status != Status::Ok {
            let status = result.status.name();
            return Err(Error::Input(format!("trial {} has no model: its status is {status}", trial.id)));
        }
        let found = trial.search.and_then(|id| ledger.searches.remove(&id)?.outcome);
        Ok(Self { sweep, trial, result, architecture: found.map(|outcome| outcome.architecture) })
    }

    /// Its labels and settings.
    pub fn cell(&self) -> &Cell {
        &self.sweep.plan.cells[self.trial.cell as usize]
    }

    /// Its method, and the source of its task and rows.
    pub fn recipe(&self) -> &Recipe {
        &self.sweep.recipes[self.trial.cell as usize]
    }

    pub fn train_rows(&self) -> Rows {
        self.recipe().source.train(self.trial.seed, self.recipe().train_size)
    }

    pub fn test_rows(&self) -> Arc<Rows> {
        self.recipe().source.test(self.trial.seed, self.recipe().test_size)
    }

    /// The trial's own model. Refuses one that does not have the stored hash.
    pub fn fit(&self) -> Result<Fit, Error> {
        let fit = self.fit_with(&self.train_rows(), self.architecture.clone())?;
        let (replayed, stored) = (hash(&fit.model.save()), self.result.model_hash.unwrap_or_default());
        if replayed != stored {
            let id = self.trial.id;
            return Err(Error::Failed(format!(
                "replaying trial {id} gave the model {replayed}, not the stored {stored}"
            )));
        }
        Ok(fit)
    }

    /// The trial's settings and seed on other rows. A method with a search searches again.
    pub fn fit_on(&self, rows: &Rows) -> Result<Fit, Error> {
        self.fit_with(rows, None)
    }

    fn fit_with(&self, rows: &Rows, mut architecture: Option<String>) -> Result<Fit, Error> {
        let recipe = self.recipe();
        let failed =
            |cause: &str| Error::Failed(format!("trial {} cannot be fitted: {cause}", self.trial.id));
        if let (Some(search), None) = (&recipe.search, &architecture) {
            let found =
                search.search(recipe.job(&self.trial, rows, None)).map_err(|refusal| failed(&refusal.0))?;
            if found.diverged {
                return Err(failed("its search diverged"));
            }
            architecture = Some(found.architecture);
        }
        let job = recipe.job(&self.trial, rows, architecture.as_deref());
        let fit = recipe.learner.fit(job, &mut Unobserved).map_err(|refusal| failed(&refusal.0))?;
        if fit.diverged { Err(failed("its training diverged")) } else { Ok(fit) }
    }
}
