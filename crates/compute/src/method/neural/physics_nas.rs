//! PhysicsNAS: a gated search, whose likeliest architecture is retrained from new weights.

use physweep_records::SearchOutcome;

use super::cost;
use super::settings::*;
use super::trainer::{NetworkConfig, PhysicsUse, Protocol, TUNED_RATE, Trainer};
use crate::ComputeError;
use crate::data::split::halves;
use crate::learner::{Cost, Fit, Job, Learner, Observer, Search, decode};
use crate::method::Method;
use crate::net::Network;
use crate::net::architecture::{Architecture, Link, Op};
use crate::net::scaled::PRIOR_SKIP;
use crate::net::search::{GatedSearch, Length, Searched, Space};
use crate::setting::Settings;
use crate::task::Task;

pub fn method() -> Method {
    searched(
        "physics_nas",
        "A gated search over blends of prior and network; its likeliest graph is retrained",
        |settings, task| Ok(Box::new(Gated::read(settings, task)?)),
    )
}

const BATCH_SIZE: usize = 8;
/// A search step costs about as much as a training step on this share of all candidates' weights.
const SHARE_COMPUTED: f64 = 0.3;

/// A method that finds an architecture, and retrains it.
pub fn searched(name: &str, help: &str, search: Configure) -> Method {
    let learner = |settings: &mut Settings, task: &dyn Task| {
        Ok(Box::new(Retraining(Trainer::read(settings, task, PhysicsUse::ALL)?)) as _)
    };
    Method::new(name, 2, help, learner, decode::<Network>).with_settings(OF_SEARCH).with_search(search)
}

type Configure = fn(&mut Settings, &dyn Task) -> Result<Box<dyn Search>, ComputeError>;

pub struct Gated {
    pub config: NetworkConfig,
    pub space: Space,
    pub search: GatedSearch,
}

impl Gated {
    pub fn read(settings: &mut Settings, task: &dyn Task) -> Result<Self, ComputeError> {
        let config = NetworkConfig::read(settings, task, PhysicsUse::ALL)?;
        let space = space(settings, config.protocol, task);
        let (length, learning_rate, arch_learning_rate) = if config.protocol == Protocol::Paper {
            let defaults = task.paper_search();
            let epochs = settings.count(&SEARCH_EPOCHS, defaults.epochs) as u64;
            (Length::Epochs(epochs), defaults.learning_rate, defaults.arch_learning_rate)
        } else {
            (Length::Steps(settings.count(&SEARCH_STEPS, 2000) as u64), TUNED_RATE / 2.0, 0.01)
        };
        let search = GatedSearch {
            objective: config.objective,
            length,
            batch_size: BATCH_SIZE,
            learning_rate: settings.real(&SEARCH_LEARNING_RATE, learning_rate),
            arch_learning_rate: settings.real(&ARCH_LEARNING_RATE, arch_learning_rate),
            weight_decay: config.weight_decay(settings),
        };
        Ok(Self { config, space, search })
    }

    pub fn run(&self, job: Job) -> Result<Searched, ComputeError> {
        let halves = halves(job.train);
        if halves.iter().any(|half| half.len() < GatedSearch::LEAST_ROWS / 2) {
            return Err(ComputeError::new(
                "the training rows' groups cannot be split into two halves of two rows or more",
            ));
        }
        Ok(self.search.run(&self.space, self.config.network(&self.space.candidates, job, true), halves, job))
    }

    /// Multiply-adds, counted as for a training on the share of the weights that a step touches.
    pub fn multiply_adds(&self, task: &dyn Task, rows: usize) -> f64 {
        let weights = SHARE_COMPUTED * self.config.layers.weight_count(&self.space.candidates, task) as f64;
        cost::multiply_adds(self.search.expected_steps(rows), weights, BATCH_SIZE)
    }

    pub fn outcome(&self, architecture: &Architecture, searched: Searched) -> SearchOutcome {
        SearchOutcome {
            diverged: searched.diverged,
            candidates: self.space.candidates.links().iter().map(Link::candidate).collect(),
            history: searched.history,
            ..outcome(architecture)
        }
    }
}

/// Under `tuned` every graph starts from the prior, so the skip from it is no candidate.
pub fn space(settings: &mut Settings, protocol: Protocol, task: &dyn Task) -> Space {
    let given = (protocol != Protocol::Paper).then_some(PRIOR_SKIP);
    Space::new(settings.count(&NODES, 5), given, task.physics().is_some())
}

pub fn outcome(architecture: &Architecture) -> SearchOutcome {
    SearchOutcome {
        architecture: architecture.live().to_string(),
        edges: architecture.edges(),
        collapsed: architecture.is_collapsed(),
        diverged: false,
        candidates: Vec::new(),
        history: Vec::new(),
    }
}

impl Search for Gated {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        if rows < GatedSearch::LEAST_ROWS {
            return Err(ComputeError(format!(
                "the search needs at least {} training rows",
                GatedSearch::LEAST_ROWS
            )));
        }
        let (layers, candidates) = (&self.config.layers, &self.space.candidates);
        let weights = layers.weight_count(candidates, task);
        Ok(Cost {
            nanoseconds: self.search.expected_steps(rows)
                * cost::step_nanoseconds(SHARE_COMPUTED * weights as f64, BATCH_SIZE),
            bytes: cost::bytes(task, weights, layers.hidden * candidates.links().len(), BATCH_SIZE + 1, rows),
        })
    }

    fn search(&self, job: Job) -> Result<SearchOutcome, ComputeError> {
        let searched = self.run(job)?;
        Ok(self.outcome(&self.space.architecture(&searched.logits.likeliest(&self.space)), searched))
    }
}

/// Trains whatever architecture the method's search found.
pub struct Retraining(pub Trainer);

impl Learner for Retraining {
    /// The architecture is not known yet; a stream of two layers is typical.
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        Ok(self.0.cost(&Architecture::two_layers(&[Op::Fc]), task, rows))
    }

    fn unchanged_since(&self) -> Option<u32> {
        self.0.config.protocol.unchanged_since()
    }

    fn has_curve(&self) -> bool {
        true
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit, ComputeError> {
        let text = job
            .architecture
            .ok_or_else(|| ComputeError::new("a retraining needs its search's architecture"))?;
        Ok(self.0.train(&text.parse()?, job, observer).into())
    }
}
