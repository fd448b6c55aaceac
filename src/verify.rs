//! Computes finished trials again, and compares every bit.

use std::path::Path;

use physweep_records::Phase;
use physweep_sweep::Folder;
use physweep_sweep::work::{self, Workload};

use crate::load::threads_for;
use crate::{Context, Error, Progress};

/// What [`verify`] found.
#[derive(Clone, Debug)]
pub struct Verification {
    /// How many trials, and how many of their searches, were computed again.
    pub trials: usize,
    pub searches: usize,
    /// Finished trials of an earlier version, which this one cannot compute again.
    pub outdated_trials: usize,
    /// A description of each job that did not give its stored result.
    pub different: Vec<String>,
}

/// Computes up to `sample` finished trials again, taken from each method in turn. It writes nothing.
pub fn verify(
    folder: &Path,
    sample: usize,
    threads: Option<usize>,
    context: &mut Context,
) -> Result<Verification, Error> {
    let stored = Folder::existing(folder)?;
    let mut again = Workload::missing(stored.sweep(context.registry)?, stored.journal(), None)?;
    again.jobs = work::sample(&again.sweep, &again.recorded, sample);
    let outdated_trials = again.recorded.outdated(&again.sweep);
    if again.jobs.is_empty() && outdated_trials == 0 {
        return Err(Error::Input(format!("{} has no finished trial to verify", folder.display())));
    }
    again.jobs().try_for_each(|job| again.sweep.check_trial_fits(again.sweep.trial_of(job).0))?;
    let (threads, cancel) = (threads_for(&again.sweep, threads), context.cancel.clone());
    let mut progress = Progress::new(std::slice::from_ref(&again), threads);
    let different = work::verify(&again, threads, &cancel, |event| progress.update(event, context))?;
    Ok(Verification {
        trials: again.count(Phase::Train),
        searches: again.count(Phase::Search),
        outdated_trials,
        different: different.iter().map(|job| again.sweep.describe(job)).collect(),
    })
}
