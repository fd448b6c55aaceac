//! From an architecture to a network with its first weights.

use std::collections::BTreeMap;

use super::architecture::{Architecture, Link, Op, State};
use super::{Edge, Graph, Input, InputColumns, Network, Operation};
use crate::kernel::{Activation, Weights};
use crate::learner::Job;
use crate::seed::Stream;
use crate::task::Task;

/// The width and the activation of the hidden layers, which an architecture does not state.
#[derive(Clone, Copy, Debug)]
pub struct HiddenLayers {
    pub hidden: usize,
    pub activation: Activation,
}

impl HiddenLayers {
    /// A network on raw columns, with weights and biases from U(±1/√fan-in). It has an edge for
    /// each link, in the same order. A physics layer that must start at zero does so here, except in a
    /// search, where the scale of its batch norm starts at zero instead.
    pub fn raw(&self, architecture: &Architecture, job: Job, searching: bool) -> Network {
        let mut stream =
            Stream::new(job.seed, if searching { "search weights" } else { "weights" }, job.retrain);
        let silent_physics = !searching && job.task.physics().is_some_and(|physics| physics.starts_at_zero());
        self.wire(architecture, raw_input, job.task, |link, inputs, outputs| {
            let bound =
                if link.op == Op::Physics && silent_physics { 0.0 } else { 1.0 / (inputs as f64).sqrt() };
            Weights::from_fn(inputs, outputs, |_, _| stream.uniform(-bound, bound) as f32)
        })
    }

    /// Builds the graph. `input` says what an input state holds, and equal inputs share one state.
    /// `layer` makes a link's weights from its numbers of inputs and outputs.
    pub fn wire(
        &self,
        architecture: &Architecture,
        mut input: impl FnMut(State, InputColumns) -> Input,
        task: &dyn Task,
        mut layer: impl FnMut(&Link, usize, usize) -> Weights,
    ) -> Network {
        let (mut inputs, mut places) = (Vec::new(), BTreeMap::new());
        let read = State::INPUTS
            .into_iter()
            .filter(|&state| architecture.links().iter().any(|link| link.source == state));
        for (state, source) in read.filter_map(|state| Some((state, source_of(state)?))) {
            let input = input(state, source);
            if inputs.last() != Some(&input) {
                inputs.push(input);
            }
            places.insert(state, inputs.len() - 1);
        }
        let mut widths: Vec<usize> = inputs.iter().map(|input| input.width(task)).collect();
        let mut edges = Vec::new();
        for links in architecture.links().chunk_by(|a, b| a.node == b.node) {
            for link in links {
                let source = places[&link.source];
                let mut weights = || layer(link, widths[source], self.layer_width(link, task));
                let operation = match link.op {
                    Op::Skip => Operation::Skip,
                    Op::Fc => Operation::Linear(weights()),
                    Op::FcRelu => Operation::Activated(weights(), self.activation),
                    Op::Physics => Operation::Physics(weights()),
                };
                edges.push(Edge { source, target: widths.len(), offset: link.slot * self.hidden, operation });
            }
            if links[0].node.is_hidden() {
                places.insert(links[0].node, widths.len());
                widths.push(self.state_width(architecture, links[0].node, task));
            }
        }
        widths.push(task.schema().outputs.len());
        Network { graph: Graph { inputs: inputs.len(), widths, edges }, inputs, units: None }
    }

    /// The weights on raw columns, counted without making them.
    pub fn weight_count(&self, architecture: &Architecture, task: &dyn Task) -> usize {
        let count = |link: &Link| {
            (self.state_width(architecture, link.source, task) + 1) * self.layer_width(link, task)
        };
        architecture.links().iter().map(count).sum()
    }

    fn state_width(&self, architecture: &Architecture, state: State, task: &dyn Task) -> usize {
        let slots = architecture.links().iter().filter(|link| link.node == state).map(|link| link.slot + 1);
        match source_of(state) {
            Some(source) => source.width(task),
            None => self.hidden * slots.max().unwrap_or(1),
        }
    }

    fn layer_width(&self, link: &Link, task: &dyn Task) -> usize {
        match link.op {
            Op::Skip => 0,
            Op::FcRelu => self.hidden,
            Op::Fc => task.schema().outputs.len(),
            Op::Physics => task.physics().map_or(0, |physics| physics.operands()),
        }
    }
}

pub fn raw_input(_: State, source: InputColumns) -> Input {
    Input { source, map: None }
}

fn source_of(state: State) -> Option<InputColumns> {
    match state {
        State::X | State::X2 => Some(InputColumns::X),
        State::Prior => Some(InputColumns::Prior),
        State::Both => Some(InputColumns::Both),
        State::Hidden(_) | State::Output => None,
    }
}
