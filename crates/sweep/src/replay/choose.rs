//! Which trial, and which rows, a model is exported from.

use std::path::Path;

use physweep_compute::Registry;
use physweep_compute::rows::Rows;
use physweep_records::{Phase, PlannedTrial};

use crate::{Error, Folder, Replay, Sweep};

const LISTED: usize = 12;

impl Replay {
    /// A method's first seed at its largest size. No test error has a say in the choice.
    pub fn labelled(folder: &Path, label: &str, registry: &Registry) -> Result<Self, Error> {
        let folder = Folder::existing(folder)?;
        let sweep = folder.sweep(registry)?;
        let at = first_of(&sweep, label)
            .map_err(|cause| Error::Input(format!("{}: {cause}", folder.path().display())))?;
        Self::of(&folder, sweep, at, registry)
    }

    /// Finds a trial by its ID, or by a beginning that no other has.
    pub fn find(folder: &Path, id: &str, registry: &Registry) -> Result<Self, Error> {
        let folder = Folder::existing(folder)?;
        let (sweep, prefix, place) =
            (folder.sweep(registry)?, id.trim().to_lowercase(), folder.path().display());
        let trials = sweep.jobs.iter().filter(|job| job.phase == Phase::Train);
        let found: Vec<_> =
            trials.filter(|job| job.id.to_string().starts_with(&prefix)).map(|job| job.trial).collect();
        match found[..] {
            [at] => Self::of(&folder, sweep, at as usize, registry),
            [] => Err(Error::Input(format!("no trial_id in {place} begins with `{id}`"))),
            _ => Err(Error::Input(format!(
                "{} trials in {place} begin with `{id}`; give more of the ID",
                found.len()
            ))),
        }
    }

    /// Every row of the trial's files, or its simulated training and test rows.
    pub fn all_rows(&self) -> Result<Rows, Error> {
        match self.config().source.dataset() {
            Some(dataset) => dataset.all_rows().map_err(|error| self.failed(error)),
            None => Ok(self.train_rows()?.followed_by(&*self.test_rows()?)),
        }
    }
}

/// The position among the plan's trials of a method's first seed at its largest size.
fn first_of(sweep: &Sweep, label: &str) -> Result<usize, String> {
    let plan = &sweep.plan;
    let cell = |trial: &PlannedTrial| &plan.cells[trial.cell as usize];
    let size = |trial: &PlannedTrial| sweep.configs[trial.cell as usize].train_size;
    let is_first = |trial: &&PlannedTrial| trial.seed == plan.seeds[0] && trial.retrain == 0;
    let mut trials: Vec<_> =
        plan.trials.iter().filter(is_first).filter(|trial| cell(trial).label == label).collect();
    let largest = trials.iter().map(|trial| size(trial)).max();
    let mut seen = std::collections::HashSet::new();
    trials.retain(|trial| Some(size(trial)) == largest && seen.insert(trial.id));
    match trials[..] {
        [only] => Ok(plan.trials.iter().position(|trial| trial == only).expect("it is one of them")),
        [] => {
            let methods = plan.axes.iter().filter(|axis| axis.name == "method").flat_map(|axis| &axis.values);
            let labels: Vec<String> = methods.map(ToString::to_string).collect();
            Err(format!("no method is labelled `{label}`; there are {}", labels.join(", ")))
        }
        _ => {
            let describe = |trial: &&PlannedTrial| {
                let axes =
                    plan.axes.iter().zip(&cell(trial).coordinates).filter(|(axis, _)| axis.values.len() > 1);
                let values: String =
                    axes.map(|(axis, &at)| format!("  {} = {}", axis.name, axis.values[at])).collect();
                format!("\n  {}{values}", trial.id)
            };
            let listed: String = trials.iter().take(LISTED).map(describe).collect();
            Err(format!(
                "`{label}` has {} grid points; name one with --trial, such as:{listed}",
                trials.len()
            ))
        }
    }
}
