//! What the journal holds of one sweep.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use physweep_records::{Id, Phase, Predicted, SearchResult, Status, Timing, TrialResult};
use serde::Serialize;

use super::{FigureData, Journal, Outcome, Record};
use crate::plan::Job;
use crate::{Error, Sweep};

/// The status and the result of each of a sweep's jobs, as its journal has them.
pub struct RecordedJobs {
    /// One for each of the sweep's jobs.
    pub statuses: Vec<Status>,
    pub trials: HashMap<Id, Box<TrialResult>>,
    pub searches: HashMap<Id, SearchResult>,
    /// One for each of the sweep's jobs.
    pub timings: Vec<Option<Timing>>,
    /// The data for figures, kept only for the first seed and the first retraining of each cell.
    pub(crate) figure_data: HashMap<Id, FigureData>,
    /// Those of every trial, where the sweep keeps them.
    pub(crate) predictions: HashMap<Id, Predicted>,
    /// Records that could not be read. Their jobs are simply done again.
    pub damaged: usize,
    /// The interned names of hosts and vector levels.
    names: HashSet<Arc<str>>,
}

/// Whether a job with this status needs no further run.
pub fn is_done(status: Status) -> bool {
    matches!(status, Status::Ok | Status::Diverged)
}

impl RecordedJobs {
    pub fn read(journal: &Journal, sweep: &Sweep) -> Result<Self, Error> {
        let mut recorded = Self {
            statuses: vec![Status::Pending; sweep.jobs.len()],
            trials: HashMap::with_capacity(sweep.jobs.len()),
            searches: HashMap::new(),
            timings: vec![None; sweep.jobs.len()],
            figure_data: HashMap::new(),
            predictions: HashMap::new(),
            damaged: 0,
            names: HashSet::new(),
        };
        recorded.damaged = journal.read(|record, _| {
            recorded.add(record, sweep);
            Ok(())
        })?;
        Ok(recorded)
    }

    /// Takes in a record. A job's first result is kept, unless it was a failure or lacks what the sweep keeps.
    pub(crate) fn add(&mut self, record: Record, sweep: &Sweep) {
        let Some(at) = sweep.jobs.position(record.id).filter(|&at| !is_done(self.statuses[at])) else {
            return;
        };
        let (job, Record { id, seconds, host, simd, outcome }) = (&sweep.jobs[at], record);
        let keeps_predictions = sweep.trial_of(job).1.source.keeps_predictions();
        if keeps_predictions && outcome.lacks_predictions() {
            return;
        }
        let [host, simd] = [host, simd].map(|name| self.shared(name));
        self.statuses[at] = outcome.status();
        self.timings[at] = Some(Timing { job: id, phase: job.phase, seconds, host, simd });
        match outcome {
            Outcome::Search(search) => drop(self.searches.insert(id, *search)),
            Outcome::Trial(result, mut figure_data) => {
                let predictions = figure_data.predictions.take().filter(|_| keeps_predictions);
                self.predictions.extend(predictions.map(|predictions| (id, *predictions)));
                self.trials.insert(id, result);
                if job.seed == sweep.plan.seeds[0] && sweep.trial_of(job).0.retrain == 0 {
                    self.figure_data.insert(id, figure_data);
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

    /// The ratio of measured to predicted time: how much slower than a typical core the jobs have run.
    pub fn pace(&self, sweep: &Sweep) -> f64 {
        let finished =
            sweep.jobs.iter().zip(&self.timings).zip(&self.statuses).filter(|(_, status)| is_done(**status));
        let times = finished
            .filter_map(|((job, timing), _)| Some((timing.as_ref()?.seconds, job.nanoseconds as f64)));
        // One second is added to both sums, so that a few tiny jobs cannot set the pace of the long ones.
        let (measured, counted) = times.fold((1.0, 1e9), |sums, times| (sums.0 + times.0, sums.1 + times.1));
        measured * 1e9 / counted
    }

    pub fn counts(&self, sweep: &Sweep, phase: Phase) -> StatusCounts {
        let mut counts = StatusCounts::default();
        for (_, status) in sweep.jobs.iter().zip(&self.statuses).filter(|(job, _)| job.phase == phase) {
            counts.total += 1;
            *match status {
                Status::Ok => &mut counts.ok,
                Status::Diverged => &mut counts.diverged,
                Status::Failed => &mut counts.failed,
                Status::Pending => &mut counts.pending,
            } += 1;
        }
        counts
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
pub struct StatusCounts {
    pub total: usize,
    pub ok: usize,
    pub diverged: usize,
    pub failed: usize,
    pub pending: usize,
}

impl StatusCounts {
    pub fn done(self) -> usize {
        self.ok + self.diverged
    }
}
