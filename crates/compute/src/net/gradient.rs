//! A network's gradient on its own. Training fuses it with Adam's step, and never stores it.

use super::pass::GradientOf;
use super::state::TrainingState;
use super::{Network, Objective};
use crate::data::rows::Rows;
use crate::kernel::{Weights, slices};
use crate::task::Task;

impl Network {
    /// The mean squared error on `rows` in the network's own units, and its gradient by the weights
    /// of each edge that has any.
    pub fn loss_and_gradient(&self, task: &dyn Task, rows: &Rows) -> (f32, Vec<Weights>) {
        let objective = Objective::Squared { penalty_weight: 0.0 };
        let rows = &Rows { inputs: self.with_own_prior(task, rows.inputs.clone()), ..rows.clone() };
        let mut state = TrainingState::new(self.clone(), task, rows, objective, rows.len(), false);
        let loss = state.differentiate(&(0..rows.len() as u32).collect::<Vec<_>>(), GradientOf::Weights);
        (loss, state.gradient())
    }
}

impl TrainingState<'_> {
    /// The gradient that the last backward pass implies, with no step taken.
    pub fn gradient(&mut self) -> Vec<Weights> {
        let graph = &self.network.graph;
        let layers =
            graph.edges.iter().enumerate().filter_map(|(at, edge)| Some((at, edge.operation.weights()?)));
        let of_layer = |(edge, weights): (usize, &Weights)| {
            let reached = self.pass.gradient_of(graph, edge);
            Weights::from_fn(weights.inputs(), weights.outputs(), |output, input| match &reached {
                Some((source, work)) if input < weights.inputs() => {
                    slices::dot(work.delta.column(output), source.column(input))
                }
                Some((_, work)) => work.delta.column(output).iter().sum(),
                None => 0.0,
            })
        };
        layers.map(of_layer).collect()
    }
}
