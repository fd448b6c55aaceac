//! The control for a search: the best of as many random graphs as the gated search's arithmetic would train.

use physweep_records::SearchOutcome;

use super::Adaptive;
use crate::Result;
use crate::learner::{Cost, Job, Search};
use crate::method::neural::searched::{MOST_DRAWS, draws, outcome};
use crate::setting::Settings;
use crate::task::Task;

pub struct BestOfMany(Adaptive);

impl BestOfMany {
    pub fn read(settings: &mut Settings, task: &dyn Task) -> Self {
        Self(Adaptive::read(settings, task))
    }
}

impl Search for BestOfMany {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost> {
        self.0.gated.cost(task, rows)
    }

    fn search(&self, job: Job) -> Result<SearchOutcome> {
        let (Adaptive { gated, validation }, rows) = (&self.0, job.train.len());
        let mut left = gated.multiply_adds(job.task, rows);
        let affordable = draws(&gated.space, job.seed).take(MOST_DRAWS).take_while(|draw| {
            let open = left > 0.0;
            left -= validation.multiply_adds(draw, job.task, rows);
            open
        });
        Ok(outcome(&[validation.validator(job)?.best(affordable)]))
    }
}
