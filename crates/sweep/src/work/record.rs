//! Runs the workers, and puts each result in the journal as it comes.

use physweep_compute::Cancel;
use physweep_records::Status;

use super::Workload;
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

/// Does the workloads' jobs, and brings their recorded jobs up to date. Setting `stop` ends it at once,
/// and abandons the jobs that are under way.
pub fn record(
    workloads: &mut [Workload],
    threads: usize,
    stop: &Cancel,
    mut show: impl FnMut(Event),
) -> Result<(), Error> {
    let writer = |it: &Workload| (!it.jobs.is_empty()).then(|| it.journal.writer()).transpose();
    let mut writers = workloads.iter().map(writer).collect::<Result<Vec<_>, _>>()?;
    let mut failures = 0;
    let outcome = Workers::start(workloads, threads)?.each_batch(stop, |batch| {
        for Finished { workload, record, .. } in &batch {
            writers[*workload].as_mut().expect("a workload with jobs has a writer").append(record)?;
        }
        writers.iter_mut().flatten().try_for_each(|writer| writer.flush())?;

        for Finished { workload, job, record } in batch {
            let Workload { sweep, recorded, .. } = &mut workloads[workload];
            show(Event::Finished(&job, &record));
            let failed = record.outcome.status() == Status::Failed;
            let search_failed = job.after.is_some_and(|at| recorded.statuses[at as usize] == Status::Failed);
            failures = if failed { failures + usize::from(!search_failed) } else { 0 };
            recorded.add(record, sweep);
            if failures == MAX_FAILURES_IN_A_ROW {
                let (last, cause) = (sweep.describe(&job), recorded.message(job.id).unwrap_or_default());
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
