//! The graph of all candidates, and its two kinds of step. Each computes only what it needs.

use super::logits::Logits;
use super::space::{Sample, Space};
use crate::kernel::adam::Rule;
use crate::learner::Job;
use crate::net::edge_work::Gate;
use crate::net::optimiser::Clock;
use crate::net::pass::Wanted;
use crate::net::session::Session;
use crate::net::{Network, Objective};

const CLIP_NORM: f32 = 10.0;

pub struct Supernet<'a> {
    space: &'a Space,
    session: Session<'a>,
    clock: Clock,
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
        room: usize,
    ) -> Self {
        let live = vec![false; network.graph.widths.len()];
        let session = Session::new(network, job.task, job.train, objective, room, true);
        Self { space, session, clock: Clock::new(Rule::Adam), logits, live }
    }

    /// Returns the loss.
    pub fn step_logits(&mut self, sample: &Sample, rows: &[u32], rate: f64) -> f32 {
        let loss = self.differentiate_logits(sample, rows);
        self.logits.step(self.space, rate);
        loss
    }

    pub fn differentiate_logits(&mut self, sample: &Sample, rows: &[u32]) -> f32 {
        self.set_gates(sample, Wanted::Gates);
        let loss = self.session.differentiate(rows, Wanted::Gates);
        let Session { pass, network, .. } = &self.session;
        self.logits
            .differentiate(self.space, sample, |candidate| pass.gate_gradient(&network.graph, candidate));
        loss
    }

    /// Returns the loss, and the gradient's norm before clipping.
    pub fn step_weights(
        &mut self,
        sample: &Sample,
        rows: &[u32],
        rate: f64,
        weight_decay: f64,
    ) -> (f32, f32) {
        self.set_gates(sample, Wanted::Weights);
        let loss = self.session.differentiate(rows, Wanted::Weights);
        let norm = self.session.clip(CLIP_NORM);
        self.session.step(&self.clock.tick(rate, weight_decay));
        (loss, norm)
    }

    /// The weights need only sampled operations that reach the output. The gates of such nodes
    /// need more: every edge's sampled operation, both operations of a sampled edge, and so the
    /// value of every node.
    fn set_gates(&mut self, sample: &Sample, wanted: Wanted) {
        let Session { pass, network, .. } = &mut self.session;
        self.live.fill(false);
        self.live[network.graph.output()] = true;
        for (edge, candidates) in self.space.edges.iter().enumerate().rev() {
            let ends = &network.graph.edges[candidates.start];
            let (live, picked) = (self.live[ends.target], sample.picked[edge]);
            self.live[ends.source] |= live && picked;
            for candidate in candidates.clone() {
                let chosen = candidate == sample.chosen[edge];
                pass.edges[candidate].gate = match wanted {
                    Wanted::Weights if picked && chosen && live => Gate::Open,
                    Wanted::Gates if picked && chosen => Gate::Open,
                    Wanted::Gates if (picked || chosen) && live => Gate::Probed,
                    _ => Gate::Closed,
                };
            }
        }
    }
}
