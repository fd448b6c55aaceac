//! The searches of the tuned protocol. They differ only in how they propose graphs.

use physweep_records::SearchOutcome;

use super::fit::HELD_OUT_ROWS;
use super::halving::Population;
use super::validation::{Candidate, CrossValidation, folds_used};
use super::{Tuned, proposals};
use crate::Result;
use crate::data::split::halves;
use crate::learner::{Cost, Job, Search};
use crate::method::neural::cost;
use crate::method::neural::searched::{MOST_DRAWS, gated_outcome, outcome, space};
use crate::method::neural::settings::*;
use crate::method::neural::trainer::PhysicsUse;
use crate::net::scaled::PRIOR_SKIP;
use crate::net::search::{GatedSearch, Length, Searched, Space};
use crate::seed::Stream;
use crate::setting::Settings;
use crate::task::Task;

/// A search sees at most this many of the training rows.
const MOST_ROWS: usize = 4096;
/// The graphs that a search tries may take the multiply-adds of validating this many plain ones.
const BUDGET: f64 = 12.0;
/// A lone graph replaces the plain one only if the plain one has this many times its held-out loss.
const CLEAR_GAIN: f64 = 1.15;
/// A mutation starts from one of this many best graphs.
const PARENTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// One graph from the gated search, checked against the plain residual one.
    Gated,
    /// Graphs from the gated search, and then mutations of the best.
    Adaptive,
    Random,
}

pub struct TunedSearch {
    strategy: Strategy,
    tuned: Tuned,
    space: Space,
    gated: GatedSearch,
}

impl TunedSearch {
    pub fn read(settings: &mut Settings, task: &dyn Task, strategy: Strategy) -> Self {
        let tuned = Tuned::read(settings, task, PhysicsUse::ALL);
        let gated = GatedSearch {
            objective: tuned.objective,
            length: Length::Steps(settings.count(&SEARCH_STEPS, 600) as u64),
            warm_up: 0.5,
            batch_size: 16,
            learning_rate: settings.real(&SEARCH_LEARNING_RATE, 0.01),
            arch_learning_rate: settings.real(&ARCH_LEARNING_RATE, 0.01),
            weight_decay: tuned.validated[tuned.validated.len() / 2].weight_decay,
        };
        Self { strategy, space: space(settings, task, Some(PRIOR_SKIP)), tuned, gated }
    }

    /// Folds are used until they have held out this many rows.
    fn held_out_rows(&self) -> usize {
        if self.strategy == Strategy::Gated { HELD_OUT_ROWS / 2 } else { HELD_OUT_ROWS }
    }

    /// How many stages a graph can go through. A single check needs fewer than a ranking does.
    fn stages(&self) -> usize {
        (self.tuned.validated.len() - usize::from(self.strategy == Strategy::Gated)).max(1)
    }

    /// The steps of the plain graph that would take as many multiply-adds as all the graphs tried.
    fn budget(&self, rows: usize) -> f64 {
        let graphs = if self.strategy == Strategy::Gated { 1.5 } else { BUDGET };
        graphs
            * self.tuned.validated_steps(self.stages()) as f64
            * folds_used(rows, self.held_out_rows()) as f64
    }

    fn run(&self, validation: &CrossValidation) -> SearchOutcome {
        let (job, space, rows) = (validation.job, &self.space, validation.job.train.len());
        // The plain graph settles the preprocessing, and is the first candidate of every search.
        let plain = validation.compare_preprocessings(&proposals::plain(space), self.stages());
        let plain =
            plain.into_iter().min_by(|a, b| a.loss().total_cmp(&b.loss())).expect("there is a preprocessing");
        let budget = self.budget(rows) * self.tuned.multiply_adds(&plain.architecture, job.task);
        let mut stream = Stream::new(job.seed, "proposals", 0);

        if self.strategy == Strategy::Random {
            let of_gates =
                cost::multiply_adds_of_search(&self.gated, space, self.tuned.layers, job.task, rows);
            let mut population = Population::new(validation, plain, budget + of_gates);
            population
                .try_all(std::iter::repeat_with(|| proposals::random(space, &mut stream)).take(MOST_DRAWS));
            return outcome(&population.best());
        }
        let (searched, importance) = self.rate_candidates(validation, &plain, &mut stream);
        let found = proposals::without_collapse(space, &importance);
        if self.strategy == Strategy::Gated {
            let mut candidate = validation.candidate(&found, plain.preprocessing);
            validation.advance(&mut candidate, self.stages());
            let best = if candidate.loss() * CLEAR_GAIN <= plain.loss() { found } else { plain.architecture };
            return gated_outcome(&[best], space, searched);
        }
        let mut population = Population::new(validation, plain, budget);
        population.try_all([found].into_iter().chain(proposals::chains(space, &importance)));
        for _ in 0..MOST_DRAWS {
            let parents = population.leaders(PARENTS);
            let child =
                proposals::mutated(space, &parents[stream.below(parents.len())].architecture, &mut stream);
            population.try_all([child]);
        }
        gated_outcome(&population.best(), space, searched)
    }

    /// Runs the gated search, and gives the importance of each of the space's candidates.
    fn rate_candidates<'a>(
        &'a self,
        validation: &CrossValidation<'a>,
        plain: &Candidate,
        stream: &mut Stream,
    ) -> (Searched<'a>, Vec<f64>) {
        let (job, space) = (validation.job, &self.space);
        let network =
            validation.scaling.network(&space.candidates, self.tuned.layers, plain.preprocessing, stream);
        let mut halves = halves(job.train);
        if halves.iter().any(|half| half.len() < GatedSearch::LEAST_ROWS / 2) {
            halves = [0, 1].map(|first| (first..job.train.len() as u32).step_by(2).collect());
        }
        let held_out = halves[1].clone();
        let mut searched = self.gated.run(space, network, halves, job);
        let importance = searched.supernet.ablate(&held_out, stream);
        // Shared weights that are not finite rate all candidates alike, and validation still decides.
        (Searched { diverged: false, ..searched }, importance)
    }
}

impl Search for TunedSearch {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost> {
        let rows = rows.min(MOST_ROWS);
        let gated = cost::of_search(&self.gated, &self.space, self.tuned.layers, task, rows)?;
        let plain = proposals::plain(&self.space);
        let training = self.tuned.cost(std::slice::from_ref(&plain), task, rows);
        let steps = self.budget(rows) * self.tuned.step_nanoseconds(&plain, task, rows);
        Ok(Cost {
            nanoseconds: gated.nanoseconds + steps + 0.5 * training.nanoseconds,
            bytes: gated.bytes + 4.0 * training.bytes,
        })
    }

    fn search(&self, job: Job) -> Result<SearchOutcome> {
        let count = job.train.len().min(MOST_ROWS);
        let train = &job.train.select(&(0..count).map(|at| at * job.train.len() / count).collect::<Vec<_>>());
        let links = [self.space.candidates.links(), &[PRIOR_SKIP]].concat();
        Ok(self.tuned.with_scaling(&links, Job { train, ..job }, |job, scaling| {
            self.run(&CrossValidation::new(&self.tuned, job, scaling, self.held_out_rows()))
        }))
    }
}
