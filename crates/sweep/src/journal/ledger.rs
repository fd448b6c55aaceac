//! What the journal holds of one sweep.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use physweep_records::{Id, SearchResult, Status, Timing, TrialResult};

use super::{Exhibit, Journal, Outcome, Record};
use crate::{Error, Sweep};

pub struct Ledger {
    /// One for each of the sweep's jobs.
    pub statuses: Vec<Status>,
    pub trials: HashMap<Id, Box<TrialResult>>,
    pub searches: HashMap<Id, SearchResult>,
    /// One for each of the sweep's jobs.
    pub timings: Vec<Option<Timing>>,
    /// Only of the first seed's first retrainings.
    pub(crate) exhibits: HashMap<Id, Exhibit>,
    /// Records that could not be read. Their jobs are simply done again.
    pub damaged: usize,
    /// Hosts and vector levels, held once each.
    names: HashSet<Arc<str>>,
}

/// Whether a job with this status needs no further run.
pub fn is_done(status: Status) -> bool {
    matches!(status, Status::Ok | Status::Diverged)
}

impl Ledger {
    pub fn read(journal: &Journal, sweep: &Sweep) -> Result<Self, Error> {
        let mut ledger = Self {
            statuses: vec![Status::Pending; sweep.jobs.len()],
            trials: HashMap::with_capacity(sweep.jobs.len()),
            searches: HashMap::new(),
            timings: vec![None; sweep.jobs.len()],
            exhibits: HashMap::new(),
            damaged: 0,
            names: HashSet::new(),
        };
        ledger.damaged = journal.read(|record, _| {
            ledger.add(record, sweep);
            Ok(())
        })?;
        Ok(ledger)
    }

    /// A job's first result stands. Only a failure is replaced.
    pub(crate) fn add(&mut self, record: Record, sweep: &Sweep) {
        let Some(at) = sweep.jobs.position(record.id).filter(|&at| !is_done(self.statuses[at])) else {
            return;
        };
        let (job, Record { id, seconds, host, simd, outcome }) = (&sweep.jobs[at], record);
        let [host, simd] = [host, simd].map(|name| self.shared(name));
        self.statuses[at] = outcome.status();
        self.timings[at] = Some(Timing { job: id, phase: job.phase, seconds, host, simd });
        match outcome {
            Outcome::Search(search) => drop(self.searches.insert(id, *search)),
            Outcome::Trial(result, exhibit) => {
                self.trials.insert(id, result);
                if job.seed == sweep.plan.seeds[0] && sweep.trial_of(job).0.retrain == 0 {
                    self.exhibits.insert(id, exhibit);
                }
            }
        }
    }

    fn shared(&mut self, name: Arc<str>) -> Arc<str> {
        self.names.get(&name).cloned().unwrap_or_else(|| {
            self.names.insert(name.clone());
            name
        })
    }

    /// Why a job diverged or failed.
    pub fn message(&self, id: Id) -> Option<&str> {
        let of_search = || self.searches.get(&id)?.message.as_deref();
        self.trials.get(&id).and_then(|trial| trial.message.as_deref()).or_else(of_search)
    }

    /// Those of `jobs` that a run has still to do.
    pub fn missing(&self, jobs: impl IntoIterator<Item = usize>) -> Vec<usize> {
        jobs.into_iter().filter(|&job| !is_done(self.statuses[job])).collect()
    }
}
