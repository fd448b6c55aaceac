//! The graph of all candidates, and its two kinds of step. Each computes only what it needs.

use super::logits::Logits;
use super::space::{GateSample, Space};
use crate::kernel::adam::Rule;
use crate::learner::Job;
use crate::net::architecture::Architecture;
use crate::net::edge_pass::Gate;
use crate::net::optimiser::StepCounter;
use crate::net::pass::GradientOf;
use crate::net::state::TrainingState;
use crate::net::{Network, Objective};

const CLIP_NORM: f32 = 10.0;

pub struct Supernet<'a> {
    pub(super) space: &'a Space,
    capacity: usize,
    state: TrainingState<'a>,
    counter: StepCounter,
    pub logits: Logits,
    /// The states from which the sampled edges lead to the output.
    live: Vec<bool>,
}

impl<'a> Supernet<'a> {
    pub fn new(
        space: &'a Space,
        network: Network,
        logits: Logits,
        job: Job<'a>,
        objective: Objective,
        capacity: usize,
    ) -> Self {
        let live = vec![false; network.graph.widths.len()];
        let state = TrainingState::new(network, job.task, job.train, objective, capacity, true);
        Self { space, capacity, state, counter: StepCounter::new(Rule::Adam), logits, live }
    }

    /// Returns the loss.
    pub fn step_logits(&mut self, sample: &GateSample, rows: &[u32], rate: f64) -> f32 {
        let loss = self.differentiate_logits(sample, rows);
        self.logits.step(self.space, rate);
        loss
    }

    pub fn differentiate_logits(&mut self, sample: &GateSample, rows: &[u32]) -> f32 {
        self.set_gates(sample, GradientOf::Gates);
        let loss = self.state.differentiate(rows, GradientOf::Gates);
        let TrainingState { pass, network, .. } = &self.state;
        self.logits
            .differentiate(self.space, sample, |candidate| pass.gate_gradient(&network.graph, candidate));
        loss
    }

    /// Returns the loss, and the gradient's norm before clipping.
    pub fn step_weights(
        &mut self,
        sample: &GateSample,
        rows: &[u32],
        rate: f64,
        weight_decay: f64,
    ) -> (f32, f32) {
        self.set_gates(sample, GradientOf::Weights);
        let loss = self.state.differentiate(rows, GradientOf::Weights);
        let norm = self.state.clip(CLIP_NORM);
        self.state.step(&self.counter.next_step(rate, weight_decay));
        (loss, norm)
    }

    /// The sum of the squared errors that one graph has on these rows with the shared weights.
    pub(super) fn squared_error(&mut self, graph: &Architecture, rows: &[u32]) -> f64 {
        for (edge, link) in self.state.pass.edges.iter_mut().zip(self.space.candidates.links()) {
            edge.gate = if graph.links().contains(link) { Gate::Open } else { Gate::Closed };
        }
        let mut errors = Vec::new();
        rows.chunks(self.capacity.min(16)).for_each(|rows| self.state.errors(rows, &mut errors));
        crate::linalg::dot(&errors, &errors)
    }

    /// A weight step computes only the sampled operations that reach the output. A logit step also
    /// probes, for each node that reaches it, every edge's sampled operation and both operations of
    /// a sampled edge. Those can read any node, so all nodes are computed.
    fn set_gates(&mut self, sample: &GateSample, wanted: GradientOf) {
        let TrainingState { pass, network, .. } = &mut self.state;
        self.live.fill(false);
        self.live[network.graph.output()] = true;
        for (edge, candidates) in self.space.edges.iter().enumerate().rev() {
            let ends = &network.graph.edges[candidates.start];
            let (live, picked) = (self.live[ends.target], sample.picked[edge]);
            self.live[ends.source] |= live && picked;
            for candidate in candidates.clone() {
                let chosen = candidate == sample.chosen[edge];
                pass.edges[candidate].gate = match wanted {
                    GradientOf::Weights if picked && chosen && live => Gate::Open,
                    GradientOf::Gates if picked && chosen => Gate::Open,
                    GradientOf::Gates if (picked || chosen) && live => Gate::Probed,
                    _ => Gate::Closed,
                };
            }
        }
    }
}
