//! From an architecture to a network with its first weights.

use super::architecture::{Architecture, Link, Op, State};
use super::{Edge, Graph, Input, Network, Operation, Source};
use crate::kernel::{Activation, Weights};
use crate::method::Job;
use crate::seed::Stream;
use crate::task::Task;

/// What an architecture leaves open.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub hidden: usize,
    pub activation: Activation,
}

impl Build {
    /// A network on raw columns, with weights and biases from U(±1/√fan-in). It has an edge for
    /// each link, in the same order. In a search, batch norm starts the physics operation.
    pub fn raw(&self, architecture: &Architecture, job: Job, searching: bool) -> Network {
        let mut stream =
            Stream::new(job.seed, if searching { "search weights" } else { "weights" }, job.retrain);
        let silent_physics = !searching && job.task.physics().is_some_and(|physics| physics.starts_at_zero());
        let inputs = sources(architecture).into_iter().map(|source| Input { source, map: None }).collect();
        self.wire(architecture, inputs, job.task, |link, inputs, outputs| {
            let bound =
                if link.op == Op::Physics && silent_physics { 0.0 } else { 1.0 / (inputs as f64).sqrt() };
            Weights::from_fn(inputs, outputs, |_, _| stream.uniform(-bound, bound) as f32)
        })
    }

    /// `layer` is given each link with weights, and its numbers of inputs and outputs.
    pub fn wire(
        &self,
        architecture: &Architecture,
        inputs: Vec<Input>,
        task: &dyn Task,
        mut layer: impl FnMut(&Link, usize, usize) -> Weights,
    ) -> Network {
        let mut widths: Vec<usize> = inputs.iter().map(|input| input.width(task)).collect();
        let mut nodes = Vec::new();
        let mut edges = Vec::new();
        for links in architecture.links().chunk_by(|a, b| a.node == b.node) {
            for link in links {
                let source = match source_of(link.source) {
                    Some(source) => inputs.iter().position(|input| input.source == source),
                    None => nodes.iter().position(|&node| node == link.source).map(|at| inputs.len() + at),
                };
                let source = source.expect("a link's source comes before it");
                let mut weights = || layer(link, widths[source], self.layer_width(link, task));
                let operation = match link.op {
                    Op::Skip => Operation::Skip,
                    Op::Fc => Operation::Linear(weights()),
                    Op::FcRelu => Operation::Activated(weights(), self.activation),
                    Op::Physics => Operation::Physics(weights()),
                };
                edges.push(Edge { source, target: widths.len(), offset: link.slot * self.hidden, operation });
            }
            nodes.push(links[0].node);
            widths.push(self.state_width(architecture, links[0].node, task));
        }
        Network { graph: Graph { inputs: inputs.len(), widths, edges }, inputs, units: None }
    }

    /// The weights of each link, counted without making them.
    pub fn weight_counts(&self, architecture: &Architecture, task: &dyn Task) -> Vec<usize> {
        let count = |link: &Link| {
            (self.state_width(architecture, link.source, task) + 1) * self.layer_width(link, task)
        };
        architecture.links().iter().map(count).collect()
    }

    fn state_width(&self, architecture: &Architecture, state: State, task: &dyn Task) -> usize {
        let slots = architecture.links().iter().filter(|link| link.node == state).map(|link| link.slot + 1);
        match source_of(state) {
            Some(source) => source.width(task),
            None if state == State::Output => task.schema().outputs.len(),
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

/// The inputs that an architecture reads.
pub fn sources(architecture: &Architecture) -> Vec<Source> {
    let read =
        |source: &Source| architecture.links().iter().any(|link| source_of(link.source) == Some(*source));
    [Source::X, Source::Prior, Source::Both].into_iter().filter(read).collect()
}

fn source_of(state: State) -> Option<Source> {
    match state {
        State::X | State::X2 => Some(Source::X),
        State::Prior => Some(Source::Prior),
        State::Both => Some(Source::Both),
        State::Hidden(_) | State::Output => None,
    }
}
