//! A network in training, with everything that a step needs. A step allocates nothing.

use super::batch::{Batch, Targets};
use super::loss::{Loss, weighted_errors};
use super::optimiser::{Optimiser, clip};
use super::pass::{GradientOf, Pass};
use super::{Network, Objective};
use crate::data::rows::Rows;
use crate::kernel::adam::Pace;
use crate::task::Task;

pub struct TrainingState<'a> {
    pub network: Network,
    pub pass: Pass<'a>,
    batch: Batch,
    loss: Loss<'a>,
    optimiser: Optimiser,
}

impl<'a> TrainingState<'a> {
    /// `capacity` is the most rows that a minibatch will have.
    pub fn new(
        network: Network,
        task: &'a dyn Task,
        rows: &Rows,
        objective: Objective,
        capacity: usize,
        searching: bool,
    ) -> Self {
        let pass = Pass::new(&network, task, capacity, searching);
        let loss = Loss::new(objective, task, capacity);
        let targets = Targets { y: &rows.y, weights: rows.weights.as_ref(), penalised: loss.is_penalised() };
        Self {
            batch: Batch::new(&network, task, &rows.inputs, Some(targets), capacity),
            optimiser: Optimiser::new(&network.graph, &pass, capacity, searching),
            network,
            pass,
            loss,
        }
    }

    /// Runs both passes on these rows, and returns their loss.
    pub fn differentiate(&mut self, rows: &[u32], wanted: GradientOf) -> f32 {
        self.optimiser.catch_up(&mut self.network.graph, &mut self.pass);
        self.batch.load(rows, self.pass.states_mut());
        self.pass.forward(&self.network.graph, &self.batch);
        let (output, gradient) = self.pass.output_and_gradient();
        let loss = self.loss.evaluate(output, &self.batch, gradient);
        self.pass.backward(&self.network.graph, &self.batch, wanted);
        loss
    }

    /// Appends the weighted errors of these rows in the network's units, row by row.
    pub fn errors(&mut self, rows: &[u32], errors: &mut Vec<f64>) {
        self.optimiser.catch_up(&mut self.network.graph, &mut self.pass);
        self.batch.load(rows, self.pass.states_mut());
        self.pass.forward(&self.network.graph, &self.batch);
        let (output, differences) = self.pass.output_and_gradient();
        weighted_errors(output, &self.batch, differences);
        errors
            .extend((0..rows.len()).flat_map(|row| differences.columns().map(move |it| f64::from(it[row]))));
    }

    /// Returns the norm that the gradient had.
    pub fn clip(&mut self, limit: f32) -> f32 {
        clip(&self.network.graph, &mut self.pass, limit)
    }

    pub fn step(&mut self, pace: &Pace) {
        self.optimiser.step(&mut self.network.graph, &mut self.pass, pace);
    }
}
