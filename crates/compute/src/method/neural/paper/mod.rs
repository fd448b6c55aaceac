//! The protocol of the PhysicsNAS paper: raw columns, Adam until the loss stalls, and its searches.

mod adaptive;
mod gated;
mod random;
mod validation;

pub use adaptive::Adaptive;
pub use gated::Gated;
pub use random::BestOfMany;

use super::cost;
use super::settings::*;
use super::trainer::PhysicsUse;
use crate::kernel::Activation;
use crate::kernel::adam::Rule;
use crate::learner::{Cost, Fit, Job, Observer};
use crate::net::Objective;
use crate::net::architecture::Architecture;
use crate::net::build::HiddenLayers;
use crate::net::schedule::Schedule;
use crate::net::train::{Trained, Training};
use crate::setting::Settings;
use crate::task::Task;

#[derive(Clone, Copy, Debug)]
pub struct Paper {
    pub layers: HiddenLayers,
    pub training: Training,
}

impl Paper {
    /// The settings that a search and a training share.
    pub fn read_shared(
        settings: &mut Settings,
        task: &dyn Task,
        uses: PhysicsUse,
    ) -> (HiddenLayers, Objective) {
        let layers = HiddenLayers { hidden: settings.count(&HIDDEN, 128), activation: Activation::Relu };
        (layers, Objective::Squared { penalty_weight: uses.penalty_weight(settings, task, 1.0) })
    }

    pub fn read(settings: &mut Settings, task: &dyn Task, uses: PhysicsUse) -> Self {
        let (layers, objective) = Self::read_shared(settings, task, uses);
        let epochs = settings.count(&EPOCHS, 50_000) as u64;
        let training = Training {
            objective,
            rule: Rule::Adam,
            learning_rate: settings.real(&LEARNING_RATE, 1e-3),
            batch_size: settings.count(&BATCH_SIZE, 16),
            schedule: Schedule::Plateau { epochs, min_rate: settings.real(&MIN_LEARNING_RATE, 1e-6) },
        };
        Self { layers, training }
    }

    pub fn cost(&self, architecture: &Architecture, task: &dyn Task, rows: usize) -> Cost {
        let (weights, units) =
            (self.layers.weight_count(architecture, task), self.layers.hidden * architecture.links().len());
        cost::of_training(&self.training, task, weights, units, rows)
    }

    pub fn train(&self, architecture: &Architecture, job: Job, observer: &mut dyn Observer) -> Trained {
        self.training.run(self.layers.raw(architecture, job, false), job, observer)
    }
}

impl From<Trained> for Fit {
    fn from(trained: Trained) -> Self {
        Self { diverged: trained.diverged, epochs_run: Some(trained.epochs), ..Self::of(trained.network) }
    }
}
