//! A search in which the logits propose and held-out rows decide, and a node may keep one edge.

use physweep_records::SearchOutcome;

use super::Gated;
use super::validation::{Validation, Validator};
use crate::ComputeError;
use crate::learner::{Cost, Job, Search};
use crate::method::neural::searched::gated_outcome;
use crate::net::architecture::{Architecture, Link, Op, State};
use crate::net::search::logits::Logits;
use crate::seed::Stream;
use crate::setting::Settings;
use crate::task::Task;

/// Proposals drawn from the final logits, beside the likeliest ones.
const DRAWN: usize = 2;
/// The longest chain of hidden layers that a proposal is made to have.
const DEEPEST: usize = 3;
/// About how many two-layer streams' worth of candidates a search scores.
const TYPICAL_CANDIDATES: f64 = 16.0;

pub struct Adaptive {
    pub gated: Gated,
    pub validation: Validation,
}

impl Adaptive {
    pub fn read(settings: &mut Settings, task: &dyn Task) -> Self {
        Self { gated: Gated::read(settings, task), validation: Validation::read(settings, task) }
    }

    pub fn multiply_adds(&self, task: &dyn Task, rows: usize) -> f64 {
        let one = self.validation.multiply_adds(&Architecture::two_layers(&[Op::Fc]), task, rows);
        self.gated.multiply_adds(task, rows) + TYPICAL_CANDIDATES * one
    }

    /// The likeliest graph, a few draws, and the likeliest at each depth with each kind of output.
    /// Shallow edges learn first, so the logits alone favour them even where deep ones end better.
    fn proposals(&self, logits: &Logits, seed: u64) -> Vec<Architecture> {
        let space = &self.gated.space;
        let mut stream = Stream::new(seed, "proposals", 0);
        let mut samples = vec![logits.likeliest(space)];
        samples.extend((0..DRAWN).map(|_| logits.draw(space, &mut stream)));
        let last = (space.nodes.len() - 1) as u8;
        for op in [Op::Fc, Op::Physics] {
            let mut chain = vec![Link::new(State::Output, op, State::Hidden(last))];
            for node in (1..=last).rev().take(DEEPEST) {
                samples.push(logits.likeliest_with(space, &chain));
                chain.push(Link::new(State::Hidden(node), Op::FcRelu, State::Hidden(node - 1)));
            }
        }
        samples.iter().map(|sample| space.architecture(sample)).collect()
    }

    /// From the output back, each node gives up an edge if that scores no worse.
    fn pruned(&self, mut best: Architecture, validator: &mut Validator) -> Architecture {
        let mut nodes: Vec<State> = best.links().iter().rev().map(|link| link.node).collect();
        nodes.dedup();
        for node in nodes {
            let live = best.live();
            let own = live.links().iter().filter(|link| link.node == node);
            best = validator.best(own.map(|&link| best.without(link)).chain([best.clone()]));
        }
        best
    }
}

impl Search for Adaptive {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        let gated = self.gated.cost(task, rows)?;
        Ok(Cost {
            nanoseconds: gated.nanoseconds * self.multiply_adds(task, rows)
                / self.gated.multiply_adds(task, rows),
            ..gated
        })
    }

    fn search(&self, job: Job) -> Result<SearchOutcome, ComputeError> {
        let mut validator = self.validation.validator(job)?;
        let searched = self.gated.run(job)?;
        let proposals = self.proposals(&searched.supernet.logits, job.seed);
        let best = validator.best(proposals);
        Ok(gated_outcome(&[self.pruned(best, &mut validator)], &self.gated.space, searched))
    }
}
