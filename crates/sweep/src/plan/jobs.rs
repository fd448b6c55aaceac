//! The distinct computations behind a plan.

use std::collections::HashMap;

use physweep_records::{Id, Phase, PlannedTrial};

use super::CellConfig;

/// A search, or the training and scoring of one model.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub id: Id,
    pub phase: Phase,
    /// The first of the plan's trials that needs it.
    pub trial: u32,
    /// The position of the search that must finish before it.
    pub after: Option<u32>,
    pub seed: u64,
    /// Its cost, predicted from operation counts and not measured, so that it is the same on every machine.
    pub nanoseconds: u64,
}

/// In the plan's order, which puts a search before its retrainings.
#[derive(Debug)]
pub struct Jobs {
    list: Vec<Job>,
    positions: HashMap<Id, u32>,
}

impl Jobs {
    pub(super) fn of(trials: &[PlannedTrial], configs: &[CellConfig]) -> Self {
        let mut jobs =
            Self { list: Vec::with_capacity(trials.len()), positions: HashMap::with_capacity(trials.len()) };
        for (at, trial) in trials.iter().enumerate() {
            let job = |id, phase, after| {
                let nanoseconds = configs[trial.cell as usize].cost(phase).nanoseconds as u64;
                Job { id, phase, trial: at as u32, after, seed: trial.seed, nanoseconds }
            };
            let search = trial.search.map(|id| jobs.add(job(id, Phase::Search, None)));
            jobs.add(job(trial.id, Phase::Train, search));
        }
        jobs
    }

    fn add(&mut self, job: Job) -> u32 {
        *self.positions.entry(job.id).or_insert_with(|| {
            self.list.push(job);
            self.list.len() as u32 - 1
        })
    }

    pub fn position(&self, id: Id) -> Option<usize> {
        self.positions.get(&id).map(|&position| position as usize)
    }
}

impl std::ops::Deref for Jobs {
    type Target = [Job];

    fn deref(&self) -> &[Job] {
        &self.list
    }
}
