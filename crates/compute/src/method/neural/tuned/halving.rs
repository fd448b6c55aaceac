//! Asynchronous successive halving: a graph goes on to its next stage only while it is in the better half.

use std::collections::BTreeSet;

use super::validation::{Candidate, CrossValidation};
use crate::linalg::highest;
use crate::net::architecture::Architecture;

/// Graphs are first ranked after this many stages. Fewer cannot tell what a deep graph will achieve.
const FIRST_RANKED: usize = 3;
/// The ensemble has at most this many graphs.
const MEMBERS: usize = 4;
/// It is chosen from this many of the best.
const FINALISTS: usize = 8;

/// The graphs that a search has tried.
pub struct Population<'a, 'b> {
    validation: &'b CrossValidation<'a>,
    candidates: Vec<Candidate<'a>>,
    seen: BTreeSet<Architecture>,
    /// The multiply-adds that are left.
    budget: f64,
}

impl<'a, 'b> Population<'a, 'b> {
    /// All later graphs get the preprocessing of the `first`.
    pub fn new(validation: &'b CrossValidation<'a>, first: Candidate<'a>, budget: f64) -> Self {
        Self { validation, seen: [first.architecture.renumbered()].into(), candidates: vec![first], budget }
    }

    /// Tries those graphs that are new, for as long as the budget lasts.
    pub fn try_all(&mut self, graphs: impl IntoIterator<Item = Architecture>) {
        for graph in graphs {
            if self.budget <= 0.0 || self.validation.job.cancel.is_cancelled() {
                return;
            }
            if self.seen.insert(graph.renumbered()) {
                self.try_one(&graph);
            }
        }
    }

    fn try_one(&mut self, graph: &Architecture) {
        let CrossValidation { tuned, job, folds, .. } = self.validation;
        let mut candidate = self.validation.candidate(graph, self.candidates[0].preprocessing);
        for stages in tuned.validated.len().min(FIRST_RANKED)..=tuned.validated.len() {
            self.validation.advance(&mut candidate, stages);
            let rivals = self.candidates.iter().filter(|rival| rival.scores.len() >= stages);
            let better = rivals.clone().filter(|rival| rival.loss_within(stages) < candidate.loss());
            if 2 * better.count() > rivals.count() + 1 {
                break;
            }
        }
        let steps = tuned.validated_steps(candidate.scores.len().max(1)) * folds.len() as u64;
        self.budget -= steps as f64 * tuned.multiply_adds(&candidate.architecture, job.task);
        candidate.stop();
        self.candidates.push(candidate);
    }

    /// The candidates with the least held-out loss, the best first.
    pub fn leaders(&self, count: usize) -> Vec<&Candidate<'a>> {
        let scores: Vec<f64> = self.candidates.iter().map(|candidate| -candidate.loss()).collect();
        highest(&scores, count).into_iter().map(|at| &self.candidates[at]).collect()
    }

    /// The few graphs that together predict best, the one of most weight first.
    pub fn best(&self) -> Vec<Architecture> {
        let finalists = self.leaders(FINALISTS);
        let scores =
            finalists.iter().filter_map(|it| it.scores.iter().min_by(|a, b| a.loss.total_cmp(&b.loss)));
        let weights = self.validation.stack(&scores.map(|score| &score.errors[..]).collect::<Vec<_>>());
        let mut chosen = highest(&weights, MEMBERS);
        chosen.retain(|&at| weights[at] > 0.0);
        if chosen.is_empty() {
            chosen.push(0);
        }
        chosen.into_iter().map(|at| finalists[at].architecture.clone()).collect()
    }
}
