//! Searches for the graph that gives the derivatives. Held-out free runs judge each graph.

use physweep_records::SearchOutcome;

use super::fitter::Fitter;
use super::layers::{check_size, one_layer, reads_physics};
use super::model::Dynamics;
use super::validation::{Fold, folds};
use super::{Training, ode_of, read_substeps, supernet, train};
use crate::learner::{Cost, Job, Search};
use crate::net::architecture::{Architecture, Link, Op, State};
use crate::seed::Stream;
use crate::setting::{Setting, Settings};
use crate::task::Task;
use crate::task::ode::Ode;
use crate::{ComputeError, Result};

/// About as many graphs as `adaptive_nas` judges.
const DRAWS: usize = 7;
const JUDGING_FOLDS: usize = 2;
/// A graph must bring the held-out loss under this share of the best so far, which is no larger.
const GAIN: f64 = 0.9;

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    OneShot,
    Growing,
    OneDraw,
    BestDraw,
}

struct GraphSearch {
    strategy: Strategy,
    training: Training,
    substeps: Option<usize>,
}

pub(super) fn configure(
    name: &str,
    declared: &[Setting],
    settings: &mut Settings,
    _: &dyn Task,
) -> Result<Box<dyn Search>> {
    let strategy = match name {
        "physics_nas" => Strategy::OneShot,
        "random_nas" => Strategy::OneDraw,
        "random_search" => Strategy::BestDraw,
        _ => Strategy::Growing,
    };
    let training = Training::read(declared, settings);
    let training = Training { steps: training.steps.div_ceil(2), ..training };
    Ok(Box::new(GraphSearch { strategy, training, substeps: read_substeps(settings) }))
}

impl Search for GraphSearch {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost> {
        let (one, graphs) = (
            self.training.cost(ode_of(task), rows),
            if self.strategy == Strategy::OneDraw { 0 } else { DRAWS },
        );
        Ok(Cost { nanoseconds: one.nanoseconds * (graphs * JUDGING_FOLDS) as f64, ..one })
    }

    fn search(&self, job: Job) -> Result<SearchOutcome> {
        let fitter = Fitter::new(job, self.substeps);
        let mut stream = Stream::new(job.seed, "random graphs", 0);
        let best = if self.strategy == Strategy::OneDraw {
            draw(fitter.ode, &mut stream)
        } else {
            let mut judge = Judge::new(&fitter, self.training)?;
            match self.strategy {
                Strategy::OneShot => {
                    let (fold, base) = &judge.folds[0];
                    let found = supernet::pruned(fold, base, self.training)?;
                    judge.consider(one_layer(&[Op::Fc, Op::Skip]));
                    judge.consider(found);
                }
                Strategy::Growing => grow(fitter.ode, &mut judge)?,
                _ => (0..DRAWS).for_each(|_| judge.consider(draw(fitter.ode, &mut stream))),
            }
            judge.best.ok_or_else(|| ComputeError::new("every graph has too many weights; lower `hidden`"))?.1
        };
        Ok(SearchOutcome {
            architecture: best.to_string(),
            edges: best.edges(),
            collapsed: best.is_collapsed(),
            diverged: false,
            candidates: Vec::new(),
            history: Vec::new(),
        })
    }
}

/// From the equations alone through each way to join one hidden layer, and then a second layer on the best.
fn grow(ode: &Ode, judge: &mut Judge) -> Result<()> {
    let mut outputs = vec!["skip(prior) + fc(LAST)", "physics(LAST)", "fc(LAST)"];
    outputs.retain(|it| !it.contains("physics") || has_parameters(ode));
    judge.consider("y = skip(prior)".parse()?);
    judge.consider("y = fc(x) + skip(prior)".parse()?);
    let mut shallow = (f64::INFINITY, outputs[0]);
    for output in outputs {
        judge.consider(format!("h1 = fc_relu(x); y = {}", output.replace("LAST", "h1")).parse()?);
        shallow = if judge.latest < shallow.0 { (judge.latest, output) } else { shallow };
    }
    for source in ["x", "both"] {
        judge.consider(
            format!("h1 = fc_relu({source}); h2 = fc_relu(h1); y = {}", shallow.1.replace("LAST", "h2"))
                .parse()?,
        );
    }
    Ok(())
}

pub(super) fn has_parameters(ode: &Ode) -> bool {
    ode.has_physics && !ode.free.is_empty()
}

/// Two hidden nodes and the output, each with two edges from what comes before it.
fn draw(ode: &Ode, stream: &mut Stream) -> Architecture {
    let (mut sources, mut links) = (State::INPUTS.to_vec(), Vec::new());
    for node in [State::Hidden(1), State::Hidden(2), State::Output] {
        stream.shuffle(&mut sources);
        for &source in &sources[..2] {
            let mut ops = Op::candidates(source, node).to_vec();
            ops.retain(|&op| op != Op::Physics || has_parameters(ode));
            links.push(Link::new(node, ops[stream.below(ops.len())], source));
        }
        sources.push(node);
    }
    Architecture::new(links).live()
}

/// Keeps the graph with the least held-out loss.
struct Judge<'a> {
    ode: &'a Ode,
    /// Each fold with the equations calibrated on its kept rows.
    folds: Vec<(Fold<'a>, Dynamics)>,
    training: Training,
    best: Option<(f64, Architecture)>,
    /// The loss of the last graph.
    latest: f64,
}

impl<'a> Judge<'a> {
    fn new(fitter: &Fitter<'a>, training: Training) -> Result<Self> {
        let base = train::base(fitter, true)?;
        let with_base = |fold: Fold<'a>| {
            let base = fold.kept.improve(base.clone(), 12);
            (fold, base)
        };
        let folds: Vec<_> = folds(fitter).into_iter().rev().take(JUDGING_FOLDS).map(with_base).collect();
        if folds.is_empty() {
            return Err(ComputeError::new("the training rows are too few to hold any out"));
        }
        Ok(Self { ode: fitter.ode, folds, training, best: None, latest: f64::INFINITY })
    }

    fn consider(&mut self, architecture: Architecture) {
        self.latest = f64::INFINITY;
        if check_size(self.ode, &architecture, self.training.hidden).is_err() {
            return;
        }
        let loss = |(fold, calibrated): &(Fold, Dynamics)| {
            let given = Dynamics::given(self.ode, calibrated.substeps);
            let base = if reads_physics(&architecture) { calibrated } else { &given };
            fold.loss(&train::train(&fold.kept, base, &architecture, self.training, 0))
        };
        self.latest = self.folds.iter().map(loss).sum();
        if self.best.as_ref().is_none_or(|(least, _)| self.latest < GAIN * least) {
            self.best = Some((self.latest, architecture));
        }
    }
}
