//! What is done of a sweep and what is left, without running or writing anything.

use std::path::{Path, PathBuf};

use physweep_compute::Registry;
use physweep_records::{Id, Phase};
use physweep_sweep::work::Workload;
use physweep_sweep::{Folder, Sweep};

use crate::load::{load, threads_for};
use crate::{Error, RunOptions, Shard, StatusCounts, SweepText};

/// A sweep, compared with the journal of its results folder.
#[derive(Clone, Debug)]
pub struct Overview {
    pub sweep: String,
    pub task: String,
    pub folder: PathBuf,
    pub grid_points: usize,
    pub seeds: usize,
    pub trials: StatusCounts,
    pub searches: StatusCounts,
    /// Finished trials of an earlier version, which a run computes anew.
    pub outdated_trials: usize,
    pub damaged_records: usize,
    pub failures: Vec<Failure>,
    /// How many processes are writing to the journal now.
    pub running: usize,
    pub threads: usize,
    /// The estimated time for the missing jobs, on `threads` threads.
    pub seconds_left: f64,
    pub cpu_seconds_left: f64,
    /// What a reader should know about the data.
    pub notes: Vec<String>,
}

/// A job whose last attempt failed.
#[derive(Clone, Debug)]
pub struct Failure {
    pub id: Id,
    /// The job in a few words.
    pub job: String,
    pub message: String,
}

/// Checks the sweeps, and says what [`run`](crate::run()) would do with the same options.
pub fn plan(
    sweeps: impl IntoIterator<Item = SweepText>,
    options: &RunOptions,
    registry: &Registry,
) -> Result<Vec<Overview>, Error> {
    let overview = |(sweep, folder): (Sweep, Folder)| {
        sweep.check_missing_jobs_fit(&folder.journal(), options.shard)?;
        let threads = threads_for(&sweep, options.threads);
        Overview::new(sweep, &folder, threads, options.shard)
    };
    load(sweeps, options.out.as_deref(), registry)?.into_iter().map(overview).collect()
}

/// Says how far the sweep of a results folder is, also while it is running.
pub fn status(folder: &Path, registry: &Registry) -> Result<Overview, Error> {
    let folder = Folder::existing(folder)?;
    Overview::new(folder.sweep(registry)?, &folder, 1, None)
}

impl Overview {
    /// Whether every job has a result.
    pub fn is_complete(&self) -> bool {
        [self.trials, self.searches].iter().all(|counts| counts.done() == counts.total)
    }

    fn new(sweep: Sweep, folder: &Folder, threads: usize, shard: Option<Shard>) -> Result<Self, Error> {
        let missing = Workload::missing(sweep, folder.journal(), shard)?;
        let Workload { sweep, recorded, journal, .. } = &missing;
        let (cpu_seconds_left, seconds_left) = missing.estimate(threads);
        let failures = recorded.failures(sweep).map(|(job, cause)| Failure {
            id: job.id,
            job: sweep.describe(job),
            message: cause.into(),
        });
        Ok(Self {
            sweep: sweep.plan.sweep.clone(),
            task: sweep.plan.task.clone(),
            folder: folder.path().into(),
            grid_points: sweep.plan.cells.len(),
            seeds: sweep.plan.seeds.len(),
            trials: recorded.counts(sweep, Phase::Train),
            searches: recorded.counts(sweep, Phase::Search),
            outdated_trials: recorded.outdated(sweep),
            damaged_records: recorded.damaged,
            failures: failures.collect(),
            running: journal.writers()?,
            threads,
            seconds_left,
            cpu_seconds_left,
            notes: sweep.plan.notes.clone(),
        })
    }
}
