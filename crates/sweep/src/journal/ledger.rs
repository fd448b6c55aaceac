//! What the journal holds of one sweep.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use physweep_records::{Id, Phase, SearchResult, Status, Timing, TrialResult};
use serde::Serialize;

use super::{Exhibit, Journal, Outcome, Record};
use crate::plan::Job;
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

    /// Measured over counted time: how much slower than a typical core the jobs have run so far.
    pub fn pace(&self, sweep: &Sweep) -> f64 {
        let finished =
            sweep.jobs.iter().zip(&self.timings).zip(&self.statuses).filter(|(_, status)| is_done(**status));
        let times = finished
            .filter_map(|((job, timing), _)| Some((timing.as_ref()?.seconds, job.nanoseconds as f64)));
        // A second on each side keeps a few tiny jobs from speaking for the long ones.
        let (measured, counted) = times.fold((1.0, 1e9), |sums, times| (sums.0 + times.0, sums.1 + times.1));
        measured * 1e9 / counted
    }

    pub fn tally(&self, sweep: &Sweep, phase: Phase) -> Tally {
        let mut tally = Tally::default();
        for (_, status) in sweep.jobs.iter().zip(&self.statuses).filter(|(job, _)| job.phase == phase) {
            tally.total += 1;
            *match status {
                Status::Ok => &mut tally.ok,
                Status::Diverged => &mut tally.diverged,
                Status::Failed => &mut tally.failed,
                Status::Pending => &mut tally.pending,
            } += 1;
        }
        tally
    }

    /// How many finished trials are the work of an earlier version, which `run` would compute anew.
    pub fn outdated(&self, sweep: &Sweep) -> usize {
        let finished = sweep.jobs.iter().zip(&self.statuses).filter(|(_, status)| is_done(**status));
        finished.filter(|(job, _)| job.phase == Phase::Train && !sweep.is_current(job)).count()
    }

    /// The jobs whose last attempt failed, each with the cause.
    pub fn failures<'a>(&'a self, sweep: &'a Sweep) -> impl Iterator<Item = (&'a Job, &'a str)> {
        let failed = sweep.jobs.iter().zip(&self.statuses).filter(|(_, status)| **status == Status::Failed);
        failed.map(|(job, _)| (job, self.message(job.id).unwrap_or_default()))
    }
}

/// Distinct jobs, by status.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    pub total: usize,
    pub ok: usize,
    pub diverged: usize,
    pub failed: usize,
    pub pending: usize,
}

impl Tally {
    pub fn done(self) -> usize {
        self.ok + self.diverged
    }
}
