//! From a sweep file to every trial that it asks for.

mod cells;
mod config;
mod format_1;
mod jobs;
mod point;

use std::collections::BTreeSet;
use std::sync::Arc;

use physweep_compute::Registry;
use physweep_records::{Axis, Id, Phase, Plan, PlannedTrial, SettingColumn};

pub use config::CellConfig;
pub use jobs::{Job, Jobs};

use crate::data::DataSource;
use crate::diagnostic::{Span, SweepFileError};
use crate::identity::Identity;
use crate::limits::{MAX_TRIALS, check_memory};
use crate::sweep_file::{METHOD, MISMATCH, SweepFile, SweepText};
use crate::{Error, settings};

/// What a trial and a cell take in memory, from the plan to the Parquet tables.
const TRIAL_BYTES: f64 = 800.0;
const CELL_BYTES: f64 = 8000.0;

/// A checked sweep, ready to run.
pub struct Sweep {
    pub text: SweepText,
    pub plan: Plan,
    /// One for each of the plan's cells.
    pub configs: Vec<CellConfig>,
    pub jobs: Jobs,
    /// The data files, as the sweep file writes them.
    pub files: Vec<String>,
    /// Where the sweep file names each level of the method axis.
    pub(crate) method_spans: Vec<Span>,
}

impl Sweep {
    pub fn new(text: SweepText, registry: &Registry) -> Result<Self, Error> {
        settings::check(registry)?;
        Self::expand(&text, registry).map_err(|error| error.render(&text.path, &text.text))
    }

    fn expand(text: &SweepText, registry: &Registry) -> Result<Self, SweepFileError> {
        let mut file = SweepFile::parse(text, registry)?;
        let seeds = file.seeds.len() as f64;
        let points: f64 = file.axes.iter().map(|axis| axis.levels.len() as f64).product();
        check_size(points * seeds, points * CELL_BYTES)?;

        let loaded = load_files(&mut file)?;
        let (cells, configs) = cells::expand(&file, &loaded, &text.provenance)?;
        let count: f64 = configs.iter().map(|config| seeds * f64::from(config.signature.retrains)).sum();
        let bytes = |config: &CellConfig| {
            CELL_BYTES + seeds * f64::from(config.signature.retrains) * config.result_bytes()
        };
        check_size(count, configs.iter().map(bytes).sum())?;

        let mut trials = Vec::with_capacity(count as usize);
        for (cell, config) in configs.iter().enumerate() {
            trials.extend(file.seeds.iter().flat_map(|&seed| config.trials(cell as u32, seed)));
        }
        let method_spans = file.axes[file.axis(METHOD)].levels.iter().map(|it| it.span.clone()).collect();
        let (task, code) = (file.task_name(), file.python.as_ref().map(|it| it.python.known()));
        let axes = file.axes.into_iter().map(|axis| Axis {
            name: axis.name.into(),
            values: axis.levels.into_iter().map(|level| level.value).collect(),
        });
        let columns = file.settings.into_iter();
        let plan = Plan {
            sweep: text.name.clone(),
            task: task.into(),
            schema: configs[0].source.task.schema().clone(),
            settings: columns
                .map(|it| SettingColumn { name: it.name.into(), value_type: it.value_type() })
                .collect(),
            axes: axes.collect(),
            cells,
            seeds: file.seeds,
            trials,
            report: file.report,
            notes: notes(&loaded, &configs),
        };
        let files = file.loader.iter().flat_map(|loader| loader.files()).map(String::from).collect();
        Ok(Self {
            text: SweepText { code, ..text.clone() },
            jobs: Jobs::of(&plan.trials, &configs),
            plan,
            configs,
            files,
            method_spans,
        })
    }

    /// The first trial that needs `job`, and how to compute it.
    pub fn trial_of(&self, job: &Job) -> (&PlannedTrial, &CellConfig) {
        let trial = &self.plan.trials[job.trial as usize];
        (trial, &self.configs[trial.cell as usize])
    }

    /// Whether this program computes `job` as the one that planned it did.
    pub fn is_current(&self, job: &Job) -> bool {
        self.trial_of(job).1.is_current()
    }

    /// Each data file as the sweep file writes it, with the number of rows that are used.
    pub fn rows_read(&self) -> BTreeSet<(&str, usize)> {
        self.configs
            .iter()
            .filter_map(|config| config.source.dataset())
            .flat_map(|data| data.rows_read())
            .collect()
    }

    /// A job in a few words, for messages.
    pub fn describe(&self, job: &Job) -> String {
        let (trial, config) = self.trial_of(job);
        let cell = &self.plan.cells[trial.cell as usize];
        let kind = if job.phase == Phase::Search { "search" } else { "trial" };
        let (label, mismatch, rows, seed) = (&cell.label, &cell.mismatch, config.train_size, trial.seed);
        format!("{kind} {} ({label}, mismatch {mismatch}, {rows} rows, seed {seed})", job.id)
    }

    /// Whether it has the text of `other`, or else every trial of it.
    pub fn covers(&self, other: &Self) -> bool {
        self.text.text == other.text.text || other.jobs.iter().all(|job| self.jobs.position(job.id).is_some())
    }

    /// A hash of the whole plan, which changes when any trial would be computed differently.
    pub fn fingerprint(&self) -> Id {
        self.configs
            .iter()
            .fold(Identity::of("plan"), |identity, config| identity.id(config.signature.id()))
            .finish()
    }
}

fn check_size(trials: f64, other_bytes: f64) -> Result<(), SweepFileError> {
    if trials > MAX_TRIALS as f64 {
        let message =
            format!("the grid and its seeds make {trials:.0} trials, and the limit is {MAX_TRIALS}");
        return Err(SweepFileError::anywhere(message));
    }
    check_memory(trials * TRIAL_BYTES + other_bytes).map_err(|needed| {
        SweepFileError::anywhere(format!("a sweep of these {trials:.0} trials needs {needed}"))
    })
}

/// A source for each mismatch level, where the rows come from files.
fn load_files(file: &mut SweepFile) -> Result<Vec<Arc<DataSource>>, SweepFileError> {
    let levels = &file.axes[file.axis(MISMATCH)].levels;
    let Some(loader) = &mut file.loader else { return Ok(Vec::new()) };
    let datasets = loader.load(&levels.iter().map(|level| &level.data).collect::<Vec<_>>())?;
    Ok(datasets
        .into_iter()
        .map(|dataset| DataSource::from_files(file.task.as_ref(), dataset).into())
        .collect())
}

fn notes(loaded: &[Arc<DataSource>], configs: &[CellConfig]) -> Vec<String> {
    let largest = configs.iter().map(|config| config.train_size).max().unwrap_or(0);
    let mut notes = Vec::new();
    for note in loaded.iter().filter_map(|source| source.dataset()).flat_map(|data| data.notes(largest)) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}
