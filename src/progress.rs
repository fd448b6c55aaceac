//! Counts finished jobs, and estimates the time that is left.

use std::time::Duration;

use physweep_records::Status;
use physweep_sweep::work::{self, Workload};

use crate::cli::terminal::duration;
use crate::{Context, Event};

/// How far the jobs of one call are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub jobs: usize,
    /// This count includes the jobs that diverged or failed.
    pub finished: usize,
    pub diverged: usize,
    pub failed: usize,
    threads: usize,
    /// The seconds that the cost model predicts for all jobs.
    predicted: f64,
    /// The predicted and the measured seconds of the finished jobs.
    predicted_done: f64,
    measured: f64,
}

impl Progress {
    pub(crate) fn new(workloads: &[Workload], threads: usize) -> Self {
        let jobs = || workloads.iter().flat_map(Workload::jobs);
        let predicted = jobs().map(|job| job.nanoseconds as f64 * 1e-9).sum();
        Self { jobs: jobs().count(), threads, predicted, ..Self::default() }
    }

    /// The share of the work that is done, from 0 to 1. Each job is weighed by its predicted cost.
    pub fn fraction(&self) -> f64 {
        if self.predicted > 0.0 { (self.predicted_done / self.predicted).min(1.0) } else { 1.0 }
    }

    /// The predicted cost of the remaining jobs, at the pace that the finished ones have shown.
    pub fn seconds_left(&self) -> f64 {
        let pace = if self.predicted_done > 0.0 { self.measured / self.predicted_done } else { 1.0 };
        let threads = self.threads.min(self.jobs - self.finished).max(1);
        (self.predicted - self.predicted_done).max(0.0) * pace / threads as f64
    }

    /// How far it is in words, after the jobs have run for so long.
    pub fn line(&self, elapsed: Duration) -> String {
        let mut line = format!("{}/{} jobs", self.finished, self.jobs);
        for (count, what) in [(self.diverged, "diverged"), (self.failed, "failed")] {
            if count > 0 {
                line += &format!(", {count} {what}");
            }
        }
        let (so_far, left) = (duration(elapsed.as_secs_f64()), duration(self.seconds_left()));
        format!("{line}, {so_far} so far, about {left} left")
    }

    pub(crate) fn update(&mut self, event: work::Event, context: &mut Context) {
        let work::Event::Finished(job, record) = event else { return context.emit(Event::Progress(*self)) };
        self.finished += 1;
        self.diverged += usize::from(record.outcome.status() == Status::Diverged);
        self.failed += usize::from(record.outcome.status() == Status::Failed);
        self.predicted_done += job.nanoseconds as f64 * 1e-9;
        self.measured += record.seconds;
    }
}
