//! The forward and the backward pass, on buffers that are allocated once.

use super::batch::Batch;
use super::edge_pass::{EdgePass, Gate};
use super::{Edge, Graph, Network, Operation};
use crate::kernel::dense::Destination;
use crate::kernel::{Block, dense, slices};
use crate::task::{Physics, Task};

/// Which gradients a backward pass is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GradientOf {
    Weights,
    Gates,
}

pub struct Pass<'a> {
    physics: Option<&'a dyn Physics>,
    states: Vec<Block>,
    gradients: Vec<Block>,
    /// The states that the last backward pass gave a gradient.
    reached: Vec<bool>,
    rectified: Vec<bool>,
    /// The states that some edge adds to.
    summed: Vec<bool>,
    pub edges: Vec<EdgePass>,
    scratch: dense::Scratch,
}

impl<'a> Pass<'a> {
    /// A search needs the gradient of a state even where that is zero, and batch norm if its
    /// columns are raw.
    pub fn new(network: &Network, task: &'a dyn Task, capacity: usize, searching: bool) -> Self {
        let (graph, normed) = (&network.graph, searching && network.units.is_none());
        let physics = task.physics();
        let blocks = || graph.widths.iter().map(|&width| Block::new(width, capacity)).collect();
        let mut summed = vec![false; graph.widths.len()];
        let work = |edge: &Edge| {
            let alike =
                graph.edges.iter().filter(|other| (other.target, other.offset) == (edge.target, edge.offset));
            let mut work = EdgePass::new(network, edge, physics, capacity, normed);
            work.direct =
                !searching && alike.count() == 1 && matches!(edge.operation, Operation::Activated(..));
            summed[edge.target] |= !work.direct;
            work
        };
        Self {
            edges: graph.edges.iter().map(work).collect(),
            summed,
            physics,
            states: blocks(),
            gradients: blocks(),
            reached: vec![false; graph.widths.len()],
            rectified: graph
                .rectified_states()
                .into_iter()
                .map(|rectified| rectified && !searching)
                .collect(),
            scratch: dense::Scratch::new(graph.widest()),
        }
    }

    pub fn states_mut(&mut self) -> &mut [Block] {
        &mut self.states
    }

    pub fn output(&self) -> &Block {
        &self.states[self.states.len() - 1]
    }

    /// The output, and the place for the loss's gradient with respect to it.
    pub fn output_and_gradient(&mut self) -> (&Block, &mut Block) {
        let output = self.states.len() - 1;
        (&self.states[output], &mut self.gradients[output])
    }

    pub fn forward(&mut self, graph: &Graph, batch: &Batch) {
        for (state, &summed) in self.states.iter_mut().zip(&self.summed).skip(graph.inputs) {
            if summed { state.clear(batch.rows()) } else { state.set_rows(batch.rows()) }
        }
        for (edge, work) in graph.edges.iter().zip(&mut self.edges) {
            if work.gate == Gate::Closed {
                continue;
            }
            let (earlier, later) = self.states.split_at_mut(edge.target);
            let source = &earlier[edge.source];
            let place = &mut later[0].values_mut()[edge.offset * source.stride()..];
            work.forward(&edge.operation, source, place, self.physics, batch, &mut self.scratch);
        }
    }

    /// Carries the output's gradient back along the open edges.
    pub fn backward(&mut self, graph: &Graph, batch: &Batch, wanted: GradientOf) {
        self.reached.fill(false);
        self.reached[graph.output()] = true;
        for (edge, work) in graph.edges.iter().zip(&mut self.edges).rev() {
            let from_input = edge.source < graph.inputs;
            if work.gate != Gate::Open
                || !self.reached[edge.target]
                || (from_input && wanted == GradientOf::Gates)
            {
                continue;
            }
            let (earlier, later) = self.gradients.split_at_mut(edge.target);
            let (of_source, of_target) = (&mut earlier[edge.source], &later[0]);
            work.backward(edge, of_target, self.physics, batch);
            if from_input {
                continue;
            }
            let begun = std::mem::replace(&mut self.reached[edge.source], true);
            of_source.set_rows(batch.rows());
            match edge.operation.weights() {
                None if let Operation::Weighted(weight) = edge.operation => {
                    if !begun {
                        of_source.clear(batch.rows());
                    }
                    slices::advance(of_source.values_mut(), 1.0, weight, of_target.values());
                }
                None if begun => slices::add(of_source.values_mut(), of_target.values()),
                None => of_source.values_mut().copy_from_slice(of_target.values()),
                Some(weights) => {
                    let rectified = self.rectified[edge.source].then_some(&self.states[edge.source]);
                    dense::backward(
                        weights,
                        &work.delta,
                        Destination { rectified, begun },
                        of_source,
                        &mut self.scratch,
                    );
                }
            }
        }
    }

    /// An edge's input and buffers, if the last backward pass went through it.
    pub fn gradient_of(&mut self, graph: &Graph, edge: usize) -> Option<(&Block, &mut EdgePass)> {
        let (Edge { source, target, .. }, work) = (&graph.edges[edge], &mut self.edges[edge]);
        (work.gate == Gate::Open && self.reached[*target]).then_some((&self.states[*source], work))
    }

    /// How the loss changes with a factor on this edge's result.
    pub fn gate_gradient(&self, graph: &Graph, edge: usize) -> f32 {
        let (Edge { source, target, operation, .. }, work) = (&graph.edges[edge], &self.edges[edge]);
        if work.gate == Gate::Closed || !self.reached[*target] {
            return 0.0;
        }
        let result = work.result(operation, &self.states[*source]);
        let gradient = slices::dot(result.values(), self.gradients[*target].values());
        if work.gate == Gate::Probed && !gradient.is_finite() { 0.0 } else { gradient }
    }
}
