//! Whether jobs fit in memory. Only a process that would run them asks, so that a small machine can
//! still submit, follow and gather a sweep of large jobs.

use physweep_records::{Phase, PlannedTrial};

use super::Shard;
use crate::diagnostic::SweepFileError;
use crate::journal::{Journal, RecordedJobs, is_done};
use crate::plan::{CellConfig, Sweep};
use crate::sweep_file::METHOD;
use crate::{Error, limits};

impl Sweep {
    /// How many of `wanted` threads fit in memory, should each meet the largest job.
    pub fn threads_that_fit(&self, wanted: usize) -> usize {
        let largest = self.configs.iter().map(peak_bytes).fold(1.0, f64::max);
        wanted.min((limits::memory() / largest) as usize).max(1)
    }

    /// Refuses a job that is too large for this process, among those that the journal lacks of the
    /// sweep or of one shard of it.
    pub fn check_missing_jobs_fit(&self, journal: &Journal, shard: Option<Shard>) -> Result<(), Error> {
        let memory = limits::memory();
        let fits = |config| peak_bytes(config) <= memory;
        if self.configs.iter().all(fits) {
            return Ok(());
        }
        let recorded = RecordedJobs::read(journal, self)?;
        let jobs = shard.map_or_else(|| (0..self.jobs.len()).collect(), |shard| shard.jobs(&self.jobs));
        let missing = jobs.into_iter().filter(|&job| !is_done(recorded.statuses[job]));
        let too_large = missing.map(|job| self.trial_of(&self.jobs[job])).find(|(_, config)| !fits(config));
        too_large.map_or(Ok(()), |(trial, _)| self.check_trial_fits(trial))
    }

    /// Refuses a trial that is too large for this process, and points to its method in the sweep file.
    pub fn check_trial_fits(&self, trial: &PlannedTrial) -> Result<(), Error> {
        let (cell, config) = (&self.plan.cells[trial.cell as usize], &self.configs[trial.cell as usize]);
        limits::check_memory(peak_bytes(config)).map_err(|needed| {
            let (train, test) = (config.train_size, config.test_size);
            let message = format!(
                "with {train} training and {test} test rows, one trial needs {needed}; \
                 on a cluster, `run --slurm --sbatch=--mem=SIZE` asks for more"
            );
            let axis = self.plan.axes.iter().position(|axis| axis.name == METHOD);
            let span = axis.map(|axis| self.method_spans[cell.coordinates[axis]].clone());
            SweepFileError { span, message }.render(&self.text.path, &self.text.text)
        })
    }
}

fn peak_bytes(config: &CellConfig) -> f64 {
    config.cost(Phase::Search).bytes.max(config.cost(Phase::Train).bytes)
}
