//! Runs the workers, and puts each result in the journal as it comes.

use physweep_compute::Cancel;
use physweep_records::Status;

use super::Assignment;
use super::workers::{Finished, Workers};
use crate::Error;
use crate::journal::Record;
use crate::plan::Job;

/// So many failures in a row mean that something is wrong with more than those trials.
pub const MAX_FAILURES_IN_A_ROW: usize = 20;

pub enum Event<'a> {
    Finished(&'a Job, &'a Record),
    /// Comes several times a second, whether or not anything has finished.
    Tick,
}

/// Does the assignments' jobs, and brings their ledgers up to date. Setting `stop` ends it at once,
/// and abandons the jobs that are under way.
pub fn record(
    assignments: &mut [Assignment],
    threads: usize,
    stop: &Cancel,
    mut show: impl FnMut(Event),
) -> Result<(), Error> {
    let writer = |it: &Assignment| (!it.jobs.is_empty()).then(|| it.journal.writer()).transpose();
    let mut writers = assignments.iter().map(writer).collect::<Result<Vec<_>, _>>()?;
    let mut failures = 0;
    let outcome = Workers::start(assignments, threads)?.each_batch(stop, |batch| {
        for Finished { assignment, record, .. } in &batch {
            writers[*assignment].as_mut().expect("an assignment with jobs has a writer").append(record)?;
        }
        writers.iter_mut().flatten().try_for_each(|writer| writer.flush())?;

        for Finished { assignment, job, record } in batch {
            let Assignment { sweep, ledger, .. } = &mut assignments[assignment];
            show(Event::Finished(&job, &record));
            let failed = record.outcome.status() == Status::Failed;
            let search_failed = job.after.is_some_and(|at| ledger.statuses[at as usize] == Status::Failed);
            failures = if failed { failures + usize::from(!search_failed) } else { 0 };
            ledger.add(record, sweep);
            if failures == MAX_FAILURES_IN_A_ROW {
                let (last, cause) = (sweep.describe(&job), ledger.message(job.id).unwrap_or_default());
                return Err(Error::Failed(format!(
                    "stopped after {failures} failures in a row; {last}: {cause}"
                )));
            }
        }
        show(Event::Tick);
        Ok(())
    });
    outcome.and(writers.iter_mut().flatten().try_for_each(|writer| writer.sync()))
}
