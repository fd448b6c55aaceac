//! PhysicsNAS: a gated search, whose likeliest architecture is retrained from new weights.

use physweep_records::SearchOutcome;

use super::Paper;
use crate::data::split::halves;
use crate::learner::{Cost, Job, Search};
use crate::method::neural::cost;
use crate::method::neural::searched::{gated_outcome, space};
use crate::method::neural::settings::*;
use crate::method::neural::trainer::PhysicsUse;
use crate::net::build::HiddenLayers;
use crate::net::search::{GatedSearch, Length, Searched, Space};
use crate::setting::Settings;
use crate::task::Task;
use crate::{ComputeError, Result};

pub struct Gated {
    layers: HiddenLayers,
    pub space: Space,
    search: GatedSearch,
}

impl Gated {
    pub fn read(settings: &mut Settings, task: &dyn Task) -> Self {
        let (layers, objective) = Paper::read_shared(settings, task, PhysicsUse::ALL);
        let defaults = task.paper_search();
        let search = GatedSearch {
            objective,
            length: Length::Epochs(settings.count(&SEARCH_EPOCHS, defaults.epochs) as u64),
            warm_up: 0.0,
            batch_size: 8,
            learning_rate: settings.real(&SEARCH_LEARNING_RATE, defaults.learning_rate),
            arch_learning_rate: settings.real(&ARCH_LEARNING_RATE, defaults.arch_learning_rate),
            weight_decay: 0.0,
        };
        Self { layers, space: space(settings, task, None), search }
    }

    pub fn run<'a>(&'a self, job: Job<'a>) -> Result<Searched<'a>> {
        let halves = halves(job.train);
        if halves.iter().any(|half| half.len() < GatedSearch::LEAST_ROWS / 2) {
            return Err(ComputeError::new(
                "the training rows' groups cannot be split into two halves of two rows or more",
            ));
        }
        Ok(self.search.run(&self.space, self.layers.raw(&self.space.candidates, job, true), halves, job))
    }

    pub fn multiply_adds(&self, task: &dyn Task, rows: usize) -> f64 {
        cost::multiply_adds_of_search(&self.search, &self.space, self.layers, task, rows)
    }
}

impl Search for Gated {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost> {
        cost::of_search(&self.search, &self.space, self.layers, task, rows)
    }

    fn search(&self, job: Job) -> Result<SearchOutcome> {
        let searched = self.run(job)?;
        let likeliest = self.space.architecture(&searched.supernet.logits.likeliest(&self.space));
        Ok(gated_outcome(&[likeliest], &self.space, searched))
    }
}
