//! Doing the jobs: their order, the workers, and the one thread that takes their results.

mod job;
mod queue;
mod score;
mod shard;
mod workers;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossbeam::channel::RecvTimeoutError;
use physweep_records::Status;

pub use queue::Queue;
pub(crate) use score::sample_rows;
pub use shard::{MAX_SHARDS, Shard};

use crate::journal::{Journal, Ledger, Record};
use crate::plan::Job;
use crate::{Error, Sweep};
use job::Finding;

/// So many failures in a row mean that something is wrong with more than those trials.
pub const MAX_FAILURES_IN_A_ROW: usize = 20;
const HEARTBEAT: Duration = Duration::from_millis(100);
/// A pause after each batch of records, so that tiny jobs do not each pay for waking this thread.
const REST: Duration = Duration::from_millis(2);

pub enum Event<'a> {
    Finished(&'a Job, &'a Record),
    /// Comes several times a second, whether or not anything has finished.
    Tick,
}

/// Some of a sweep's jobs, and the means to do them.
pub struct Work<'a> {
    pub sweep: &'a Arc<Sweep>,
    /// Positions among the sweep's jobs.
    pub jobs: &'a [usize],
    pub threads: usize,
    /// Set it to stop at once. Jobs that are under way are abandoned.
    pub stop: &'a AtomicBool,
}

impl Work<'_> {
    /// Does the jobs, and puts each result in the journal and the ledger as it comes.
    pub fn record(
        &self,
        journal: &Journal,
        ledger: &mut Ledger,
        mut show: impl FnMut(Event),
    ) -> Result<(), Error> {
        if self.jobs.is_empty() {
            return Ok(());
        }
        let mut writer = journal.writer()?;
        let mut failures = 0;
        let outcome = self.start(ledger)?.each_batch(self.stop, |batch| {
            batch.iter().try_for_each(|record| writer.append(record))?;
            writer.flush()?;
            for record in batch {
                let job =
                    &self.sweep.jobs[self.sweep.jobs.position(record.id).expect("it is this sweep's job")];
                show(Event::Finished(job, &record));
                let search_failed =
                    job.after.is_some_and(|at| ledger.statuses[at as usize] == Status::Failed);
                let failed = record.outcome.status() == Status::Failed;
                failures = if failed { failures + usize::from(!search_failed) } else { 0 };
                ledger.add(record, self.sweep);
                if failures == MAX_FAILURES_IN_A_ROW {
                    let (last, cause) =
                        (self.sweep.describe(job), ledger.message(job.id).unwrap_or_default());
                    let message =
                        format!("stopped after {failures} failures in a row. The last was {last}: {cause}");
                    return Err(Error::Failed(message));
                }
            }
            show(Event::Tick);
            Ok(())
        });
        outcome.and(writer.sync())
    }

    /// Starts the workers. A retraining whose search is not among the jobs takes it from `ledger`.
    pub(crate) fn start(&self, ledger: &Ledger) -> Result<Running, Error> {
        let threads = self.threads.min(self.jobs.len()).max(1);
        let queue =
            Queue::new(&self.sweep.jobs, self.jobs, threads, |job| ledger.statuses[job] == Status::Failed);
        let findings = ledger.searches.iter().map(|(&id, search)| (id, Finding::of(search))).collect();
        workers::start(self.sweep.clone(), queue, findings, threads).map(Running)
    }
}

pub(crate) struct Running(crossbeam::channel::Receiver<Record>);

impl Running {
    /// Hands over the records that have arrived, or none at each heartbeat, until all jobs are done.
    pub fn each_batch(
        self,
        stop: &AtomicBool,
        mut take: impl FnMut(Vec<Record>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        loop {
            let first = match self.0.recv_timeout(HEARTBEAT) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => first.ok(),
            };
            let stopping = stop.load(Ordering::Relaxed);
            take(first.into_iter().chain(self.0.try_iter().take(self.0.len())).collect())?;
            if stopping {
                return Err(Error::Interrupted);
            }
            std::thread::sleep(REST);
        }
    }
}
