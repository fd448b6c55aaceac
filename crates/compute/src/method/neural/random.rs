//! The controls for a search: what chance finds in the same space.

use physweep_records::SearchOutcome;

use super::adaptive_nas::Adaptive;
use super::physics_nas::{outcome, searched, space};
use super::trainer::{NetworkConfig, PhysicsUse, Protocol};
use crate::ComputeError;
use crate::learner::{Cost, Job, Search};
use crate::method::Method;
use crate::net::architecture::Architecture;
use crate::net::search::Space;
use crate::net::search::logits::Logits;
use crate::seed::Stream;
use crate::task::Task;

pub fn random_nas() -> Method {
    searched("random_nas", "One graph drawn at random from the search's space", |settings, task| {
        let protocol = NetworkConfig::read(settings, task, PhysicsUse::ALL)?.protocol;
        Ok(Box::new(OneDraw(space(settings, protocol, task))))
    })
}

pub fn random_search() -> Method {
    searched(
        "random_search",
        "The best, by validation, of as many random graphs as a search's arithmetic would train",
        |settings, task| Ok(Box::new(BestOfMany(Adaptive::read(settings, task)?))),
    )
}

/// Small graphs cost so little that a budget alone might allow thousands.
const MOST_DRAWS: usize = 1000;

fn draws(space: &Space, seed: u64) -> impl Iterator<Item = Architecture> {
    let (logits, mut stream) = (Logits::even(space), Stream::new(seed, "random graphs", 0));
    std::iter::repeat_with(move || space.architecture(&logits.draw(space, &mut stream)))
}

struct OneDraw(Space);

impl Search for OneDraw {
    fn cost(&self, _: &dyn Task, _: usize) -> Result<Cost, ComputeError> {
        Ok(Cost::default())
    }

    fn search(&self, job: Job) -> Result<SearchOutcome, ComputeError> {
        Ok(outcome(&draws(&self.0, job.seed).next().expect("the draws never end")))
    }
}

/// Its budget is that of `physics_nas` under `paper`, and of `adaptive_nas` under `tuned`.
struct BestOfMany(Adaptive);

impl BestOfMany {
    fn is_paper(&self) -> bool {
        self.0.gated.config.protocol == Protocol::Paper
    }
}

impl Search for BestOfMany {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        if self.is_paper() { self.0.gated.cost(task, rows) } else { self.0.cost(task, rows) }
    }

    fn search(&self, job: Job) -> Result<SearchOutcome, ComputeError> {
        let (Adaptive { gated, validation }, rows) = (&self.0, job.train.len());
        let mut left = if self.is_paper() {
            gated.multiply_adds(job.task, rows)
        } else {
            self.0.multiply_adds(job.task, rows)
        };
        let affordable = draws(&gated.space, job.seed).take(MOST_DRAWS).take_while(|draw| {
            let open = left > 0.0;
            left -= validation.multiply_adds(draw, job.task, rows);
            open
        });
        Ok(outcome(&validation.validator(job)?.best(affordable)))
    }
}
