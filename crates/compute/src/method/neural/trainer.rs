//! The two protocols: how any architecture is built and trained.

use super::paper::Paper;
use super::settings::{PENALTY_WEIGHT, PROTOCOL};
use super::tuned::Tuned;
use crate::ComputeError;
use crate::learner::{Cost, Fit, Job, Observer};
use crate::net::architecture::Architecture;
use crate::setting::Settings;
use crate::task::Task;

/// The version of every method that trains by these protocols.
pub const VERSION: u32 = 4;

/// Which of the task's physics a method uses, where the task has it.
#[derive(Clone, Copy)]
pub struct PhysicsUse {
    pub operation: bool,
    /// The default weight of the penalty under `tuned`. It is 0 for a method that has no penalty.
    pub penalty: f64,
}

impl PhysicsUse {
    /// At full weight, the penalty's gradient drowns that of the small errors of a good fit.
    pub const ALL: Self = Self { operation: true, penalty: 0.1 };

    pub fn penalty_weight(self, settings: &mut Settings, task: &dyn Task, default: f64) -> f64 {
        if self.penalty > 0.0 && task.penalty().is_some() {
            settings.real(&PENALTY_WEIGHT, default)
        } else {
            0.0
        }
    }
}

pub fn is_paper(settings: &mut Settings) -> bool {
    settings.text(&PROTOCOL, "tuned") == "paper"
}

pub enum Trainer {
    Paper(Paper),
    Tuned(Tuned),
}

impl Trainer {
    pub fn read(settings: &mut Settings, task: &dyn Task, uses: PhysicsUse) -> Self {
        if is_paper(settings) {
            Self::Paper(Paper::read(settings, task, uses))
        } else {
            Self::Tuned(Tuned::read(settings, task, uses))
        }
    }

    /// The reproduction of the paper keeps its bits, whatever becomes of the tuned protocol.
    pub fn unchanged_since(&self) -> Option<u32> {
        matches!(self, Self::Paper(_)).then_some(1)
    }

    pub fn cost(&self, graphs: &[Architecture], task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        match self {
            Self::Paper(paper) => Ok(paper.cost(only(graphs)?, task, rows)),
            Self::Tuned(tuned) => Ok(tuned.cost(graphs, task, rows)),
        }
    }

    pub fn fit(
        &self,
        graphs: &[Architecture],
        job: Job,
        observer: &mut dyn Observer,
    ) -> Result<Fit, ComputeError> {
        match self {
            Self::Paper(paper) => Ok(paper.train(only(graphs)?, job, observer).into()),
            Self::Tuned(tuned) => Ok(tuned.fit(graphs, job, observer)),
        }
    }
}

fn only(graphs: &[Architecture]) -> Result<&Architecture, ComputeError> {
    match graphs {
        [graph] => Ok(graph),
        _ => Err(ComputeError::new("an ensemble of graphs needs `protocol = \"tuned\"`")),
    }
}
