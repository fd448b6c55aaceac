//! The jobs of one run. Several sweeps share it, so that none waits for another's last job.

use std::collections::HashMap;
use std::sync::Arc;

use physweep_records::{Phase, Status};

use super::{Queue, QueuedJob, Shard};
use crate::journal::{Journal, RecordedJobs, is_done};
use crate::plan::Job;
use crate::{Error, Sweep};

/// One sweep's part of a run.
pub struct Workload {
    pub sweep: Arc<Sweep>,
    pub journal: Journal,
    pub recorded: RecordedJobs,
    /// Positions among the sweep's jobs, in ascending order.
    pub jobs: Vec<usize>,
}

impl Workload {
    /// What the journal lacks of the sweep, or of one shard of it.
    pub fn missing(sweep: Sweep, journal: Journal, shard: Option<Shard>) -> Result<Self, Error> {
        let recorded = RecordedJobs::read(&journal, &sweep)?;
        let mut jobs = shard.map_or_else(|| (0..sweep.jobs.len()).collect(), |shard| shard.jobs(&sweep.jobs));
        jobs.retain(|&job| !is_done(recorded.statuses[job]));
        Ok(Self { sweep: sweep.into(), journal, recorded, jobs })
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().map(|&job| &self.sweep.jobs[job])
    }

    pub fn count(&self, phase: Phase) -> usize {
        self.jobs().filter(|job| job.phase == phase).count()
    }

    /// The seconds that its jobs should take, on one thread and on `threads`.
    pub fn estimate(&self, threads: usize) -> (f64, f64) {
        let pace = self.recorded.pace(&self.sweep) * 1e-9;
        let jobs = JobList::of(std::slice::from_ref(self)).jobs;
        let total: f64 = jobs.iter().map(|job| job.nanoseconds as f64).sum();
        let end = Queue::new(&jobs, threads).simulate(threads, |job| jobs[job].nanoseconds);
        (total * pace, end as f64 * pace)
    }
}

/// The jobs of all of a run's workloads, in one list.
pub struct JobList {
    pub jobs: Vec<QueuedJob>,
    /// For each job: its workload, and its position among that sweep's jobs.
    pub places: Vec<(u32, u32)>,
}

impl JobList {
    pub fn of(workloads: &[Workload]) -> Self {
        let (mut queued, mut places) = (Vec::new(), Vec::new());
        for (workload, Workload { sweep, recorded, jobs, .. }) in (0..).zip(workloads) {
            let mut searches = HashMap::new();
            for &at in jobs {
                let job = &sweep.jobs[at];
                if job.phase == Phase::Search {
                    searches.insert(at as u32, queued.len() as u32);
                }
                queued.push(QueuedJob {
                    seed: job.seed,
                    nanoseconds: job.nanoseconds,
                    after: job.after.and_then(|search| searches.get(&search).copied()),
                    failed_before: recorded.statuses[at] == Status::Failed,
                });
                places.push((workload, at as u32));
            }
        }
        Self { jobs: queued, places }
    }
}
