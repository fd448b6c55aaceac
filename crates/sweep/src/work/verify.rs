//! Computes finished jobs again, and compares every bit of their results.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;

use physweep_compute::Cancel;
use physweep_records::{Phase, TrialResult};

use super::workers::{Finished, Workers};
use super::{Event, Workload};
use crate::journal::{Outcome, RecordedJobs, is_done};
use crate::plan::Job;
use crate::{Error, Sweep};

/// Up to `count` finished trials that this program can replay, taking the methods in turn, and their searches.
pub fn sample(sweep: &Sweep, recorded: &RecordedJobs, count: usize) -> Vec<usize> {
    let is_finished = |&at: &usize| {
        let Job { phase, after, .. } = sweep.jobs[at];
        let has_search = after.is_none_or(|search| is_done(recorded.statuses[search as usize]));
        phase == Phase::Train
            && is_done(recorded.statuses[at])
            && has_search
            && sweep.is_current(&sweep.jobs[at])
    };
    let mut trials: Vec<_> = (0..sweep.jobs.len()).filter(is_finished).collect();
    // IDs are hashes, so their order is as good as random, and the same each time.
    trials.sort_unstable_by_key(|&at| sweep.jobs[at].id);
    let mut turns = HashMap::new();
    trials.sort_by_cached_key(|&at| {
        let turn = turns.entry(sweep.trial_of(&sweep.jobs[at]).1.method).or_insert(0);
        *turn += 1;
        *turn
    });
    trials.truncate(count);
    let searches = trials.iter().filter_map(|&at| Some(sweep.jobs[at].after? as usize));
    searches.chain(trials.iter().copied()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Returns those of the workload's jobs that now differ from their recorded results. It writes nothing.
pub fn verify(
    workload: &Workload,
    threads: usize,
    stop: &Cancel,
    mut show: impl FnMut(Event),
) -> Result<Vec<Job>, Error> {
    let mut different = Vec::new();
    let workers = Workers::start(std::slice::from_ref(workload), threads)?;
    workers.each_batch(stop, |batch| {
        for Finished { job, record, .. } in batch {
            show(Event::Finished(&job, &record));
            let is_same = match &record.outcome {
                Outcome::Search(search) => same(&**search, &workload.recorded.searches[&job.id]),
                Outcome::Trial(trial, _) => same_trial(trial, &workload.recorded.trials[&job.id]),
            };
            different.extend((!is_same).then_some(job));
        }
        show(Event::Tick);
        Ok(())
    })?;
    Ok(different)
}

/// Records of format 1 have no sizes and no blocks of test rows.
fn same_trial(new: &TrialResult, stored: &TrialResult) -> bool {
    if stored.test_rows.is_some() {
        return same(new, stored);
    }
    same(&TrialResult { train_rows: None, test_rows: None, test_blocks: Vec::new(), ..new.clone() }, stored)
}

/// Unlike `==`, the printed form tells 0 from −0 and takes any NaN for any other.
fn same<T: Debug>(new: &T, stored: &T) -> bool {
    format!("{new:?}") == format!("{stored:?}")
}
