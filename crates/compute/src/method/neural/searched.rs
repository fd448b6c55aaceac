//! The methods that find an architecture, and then train it from new weights.

use physweep_records::SearchOutcome;

use super::paper;
use super::settings::{NODES, OF_SEARCH, OF_TRAINING};
use super::trainer::{PhysicsUse, Trainer, VERSION, is_paper};
use super::tuned::search::{Strategy, TunedSearch};
use crate::Result;
use crate::learner::{Cost, Fit, Job, Learner, Observer, Search, decode};
use crate::method::Method;
use crate::net::Network;
use crate::net::architecture::{Architecture, Link, Op};
use crate::net::scaled::PRIOR_SKIP;
use crate::net::search::logits::Logits;
use crate::net::search::{Searched, Space};
use crate::seed::Stream;
use crate::setting::Settings;
use crate::task::Task;

/// Small graphs cost so little that a budget alone might allow thousands.
pub(super) const MOST_DRAWS: usize = 1000;

pub fn physics_nas() -> Method {
    let help = "A gated search over blends of prior and network; the graph that it finds is retrained";
    by_protocol("physics_nas", help, Strategy::Gated, |settings, task| {
        Box::new(paper::Gated::read(settings, task))
    })
}

pub fn adaptive_nas() -> Method {
    let help = "The gated search proposes graphs, and validation chooses among them and refines them";
    by_protocol("adaptive_nas", help, Strategy::Adaptive, |settings, task| {
        Box::new(paper::Adaptive::read(settings, task))
    })
}

pub fn random_search() -> Method {
    let help = "Validation chooses among as many random graphs as a search's arithmetic would train";
    by_protocol("random_search", help, Strategy::Random, |settings, task| {
        Box::new(paper::BestOfMany::read(settings, task))
    })
}

pub fn random_nas() -> Method {
    searched("random_nas", "One graph drawn at random from the search's space").with_search(
        |settings, task| {
            let is_paper = is_paper(settings);
            if is_paper {
                // These change no draw, but are part of the IDs of stored searches.
                paper::Paper::read_shared(settings, task, PhysicsUse::ALL);
            }
            Ok(Box::new(OneDraw(space(settings, task, (!is_paper).then_some(PRIOR_SKIP)))))
        },
    )
}

type ReadSearch = fn(&mut Settings, &dyn Task) -> Box<dyn Search>;

fn by_protocol(name: &str, help: &str, strategy: Strategy, of_paper: ReadSearch) -> Method {
    searched(name, help).with_search(move |settings, task| {
        Ok(if is_paper(settings) {
            of_paper(settings, task)
        } else {
            Box::new(TunedSearch::read(settings, task, strategy))
        })
    })
}

fn searched(name: &str, help: &str) -> Method {
    let learner = |settings: &mut Settings, task: &dyn Task| {
        Ok(Box::new(Retraining(Trainer::read(settings, task, PhysicsUse::ALL))) as _)
    };
    Method::new(name, VERSION, help, learner, decode::<Network>)
        .with_settings(OF_TRAINING)
        .with_settings(OF_SEARCH)
}

/// `given` is a link that every graph has.
pub(super) fn space(settings: &mut Settings, task: &dyn Task, given: Option<Link>) -> Space {
    Space::new(settings.count(&NODES, 5), given, task.physics().is_some())
}

/// Graphs of the space, each as likely as any other.
pub(super) fn draws(space: &Space, seed: u64) -> impl Iterator<Item = Architecture> {
    let (logits, mut stream) = (Logits::even(space), Stream::new(seed, "random graphs", 0));
    std::iter::repeat_with(move || space.architecture(&logits.draw(space, &mut stream)))
}

/// Of an ensemble's graphs, the first is the one that the results describe.
pub(super) fn outcome(graphs: &[Architecture]) -> SearchOutcome {
    SearchOutcome {
        architecture: Architecture::write_all(graphs),
        edges: graphs[0].edges(),
        collapsed: graphs[0].is_collapsed(),
        diverged: false,
        candidates: Vec::new(),
        history: Vec::new(),
    }
}

/// The same, with the course of the gated search that led to the graphs.
pub(super) fn gated_outcome(graphs: &[Architecture], space: &Space, searched: Searched) -> SearchOutcome {
    let candidates = space.candidates.links().iter().map(Link::candidate).collect();
    SearchOutcome { diverged: searched.diverged, candidates, history: searched.history, ..outcome(graphs) }
}

struct OneDraw(Space);

impl Search for OneDraw {
    fn cost(&self, _: &dyn Task, _: usize) -> Result<Cost> {
        Ok(Cost::default())
    }

    fn search(&self, job: Job) -> Result<SearchOutcome> {
        Ok(outcome(&[draws(&self.0, job.seed).next().expect("the draws never end")]))
    }
}

/// Trains whatever the method's search found.
struct Retraining(Trainer);

impl Learner for Retraining {
    /// The architecture is not known yet; a stream of two layers is typical.
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost> {
        self.0.cost(&[Architecture::two_layers(&[Op::Fc, Op::Skip])], task, rows)
    }

    fn unchanged_since(&self) -> Option<u32> {
        self.0.unchanged_since()
    }

    fn has_curve(&self) -> bool {
        true
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit> {
        let missing = || crate::ComputeError::new("a retraining needs its search's architecture");
        self.0.fit(&Architecture::parse_all(job.architecture.ok_or_else(missing)?)?, job, observer)
    }
}
