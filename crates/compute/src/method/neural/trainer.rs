//! The two protocols: how any architecture is built and trained.

use super::cost;
use super::settings::{self, *};
use crate::ComputeError;
use crate::kernel::Activation;
use crate::kernel::adam::Rule;
use crate::learner::{Cost, Fit, Job, Observer};
use crate::net::architecture::Architecture;
use crate::net::build::HiddenLayers;
use crate::net::scaled::Scaling;
use crate::net::schedule::Schedule;
use crate::net::train::{Trained, Training};
use crate::net::{Network, Objective};
use crate::setting::Settings;
use crate::task::Task;

pub const TUNED_RATE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Paper,
    Tuned(Scaling),
}

impl Protocol {
    /// The reproduction of the paper keeps its bits, whatever becomes of the tuned protocol.
    pub fn unchanged_since(self) -> Option<u32> {
        (self == Self::Paper).then_some(1)
    }
}

/// Which of the task's physics a method uses, where the task has it.
#[derive(Clone, Copy)]
pub struct PhysicsUse {
    pub operation: bool,
    pub penalty: bool,
}

impl PhysicsUse {
    pub const ALL: Self = Self { operation: true, penalty: true };
}

/// The settings that a search and a training share.
#[derive(Clone, Copy, Debug)]
pub struct NetworkConfig {
    pub protocol: Protocol,
    pub layers: HiddenLayers,
    pub objective: Objective,
}

impl NetworkConfig {
    pub fn read(settings: &mut Settings, task: &dyn Task, uses: PhysicsUse) -> Result<Self, ComputeError> {
        let (protocol, hidden, activation) = if settings.text(&PROTOCOL, "tuned") == "paper" {
            (Protocol::Paper, 128, Activation::Relu)
        } else {
            let whiten = settings.text(&PREPROCESSING, "whiten") == "whiten";
            let has_operands = uses.operation && task.physics().is_some();
            let operand_fall = if has_operands { settings.real(&OPERAND_FALL, 0.9) } else { 0.0 };
            (Protocol::Tuned(Scaling { whiten, operand_fall }), 64, settings::activation(settings, "silu"))
        };
        let penalised = uses.penalty && task.penalty().is_some();
        let penalty_weight = if penalised { settings.real(&PENALTY_WEIGHT, 1.0) } else { 0.0 };
        let layers = HiddenLayers { hidden: settings.count(&HIDDEN, hidden), activation };
        Ok(Self { protocol, layers, objective: Objective::Squared { penalty_weight } })
    }

    pub fn network(&self, architecture: &Architecture, job: Job, searching: bool) -> Network {
        match self.protocol {
            Protocol::Paper => self.layers.raw(architecture, job, searching),
            Protocol::Tuned(scaling) => self.layers.scaled(architecture, job, scaling, searching),
        }
    }

    pub fn weight_decay(&self, settings: &mut Settings) -> f64 {
        if self.protocol == Protocol::Paper { 0.0 } else { settings.real(&WEIGHT_DECAY, 24.0) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Trainer {
    pub config: NetworkConfig,
    pub training: Training,
}

impl Trainer {
    pub fn read(settings: &mut Settings, task: &dyn Task, uses: PhysicsUse) -> Result<Self, ComputeError> {
        let config = NetworkConfig::read(settings, task, uses)?;
        let (learning_rate, schedule) = if config.protocol == Protocol::Paper {
            let epochs = settings.count(&EPOCHS, 50_000) as u64;
            (1e-3, Schedule::Plateau { epochs, min_rate: settings.real(&MIN_LEARNING_RATE, 1e-6) })
        } else {
            (TUNED_RATE, Schedule::Cosine { steps: settings.count(&STEPS, 8000) as u64 })
        };
        let training = Training {
            objective: config.objective,
            rule: Rule::Adam,
            learning_rate: settings.real(&LEARNING_RATE, learning_rate),
            weight_decay: config.weight_decay(settings),
            batch_size: settings.count(&BATCH_SIZE, 16),
            schedule,
        };
        Ok(Self { config, training })
    }

    pub fn cost(&self, architecture: &Architecture, task: &dyn Task, rows: usize) -> Cost {
        let weights = self.config.layers.weight_count(architecture, task);
        cost::of_training(
            &self.training,
            task,
            weights,
            self.config.layers.hidden * architecture.links().len(),
            rows,
        )
    }

    pub fn train(&self, architecture: &Architecture, job: Job, observer: &mut dyn Observer) -> Trained {
        self.training.run(self.config.network(architecture, job, false), job, observer)
    }
}

impl From<Trained> for Fit {
    fn from(trained: Trained) -> Self {
        Self { diverged: trained.diverged, epochs_run: Some(trained.epochs), ..Self::of(trained.network) }
    }
}
