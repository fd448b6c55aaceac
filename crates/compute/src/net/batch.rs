//! Rows as a network takes them: encoded once, then gathered a minibatch at a time.

use super::Network;
use super::double::{self, ExactRows};
use crate::data::rows::{Inputs, Matrix};
use crate::formula::Program;
use crate::kernel::Block;
use crate::kernel::transpose::Samples;
use crate::task::{Physics, Task};

pub struct Batch {
    inputs: Vec<Samples>,
    /// The schema's columns, for the physics operation and the penalty.
    pub x: BatchedColumns,
    /// The targets in the graph's units.
    pub target: BatchedColumns,
    /// The factor on each target's error. It has no columns if all count alike.
    pub weights: BatchedColumns,
    /// The conversion to physical units, for a graph that works in scaled ones.
    pub physical: Option<Physical>,
    /// The physics operation and the penalty where they run in double precision, and their rows.
    pub physics: Option<Program>,
    pub penalty: Option<Program>,
    pub exact: Option<ExactRows>,
}

pub struct Physical {
    pub scale: Vec<f32>,
    pub spread: Vec<f32>,
    /// What an output of zero predicts.
    pub origin: BatchedColumns,
    pub prior: BatchedColumns,
    pub truth: BatchedColumns,
    pub operands_of_prior: BatchedColumns,
    pub operand_floors: BatchedColumns,
}

/// Some columns of the data set, and a block that holds them for the current minibatch.
pub struct BatchedColumns {
    samples: Samples,
    pub block: Block,
}

/// What training needs beyond the inputs.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    pub y: &'a Matrix,
    pub weights: Option<&'a Matrix>,
    pub penalised: bool,
}

impl BatchedColumns {
    fn load(&mut self, rows: &[u32]) {
        self.samples.gather(rows, &mut self.block);
    }
}

pub fn operands_of_prior(physics: &dyn Physics, x: &Matrix) -> Matrix {
    let mut operands = Matrix::zeros(x.height(), physics.operands());
    (0..x.height()).for_each(|row| physics.operands_of_prior(x.row(row), operands.row_mut(row)));
    operands
}

impl Batch {
    pub fn new(
        network: &Network,
        task: &dyn Task,
        inputs: &Inputs,
        targets: Option<Targets>,
        capacity: usize,
    ) -> Self {
        let (rows, outputs) = (inputs.x.height(), inputs.prior.width());
        // Columns that nothing reads get no width, and so cost nothing.
        let batched = |needed: bool, width: usize, value: &dyn Fn(usize, usize) -> f64| {
            let samples = Samples::from_fn(rows, if needed { width } else { 0 }, value);
            BatchedColumns { block: Block::new(samples.width(), capacity), samples }
        };
        let y = |row: usize, output: usize| targets.map_or(0.0, |targets| targets.y.row(row)[output]);
        let (physics, penalised) =
            (network.graph.has_physics(), targets.is_some_and(|targets| targets.penalised));
        let units = network.units.as_ref();
        let exact_physics =
            units.filter(|units| physics && units.double).and_then(|units| double::physics(task, units));
        let exact_penalty = units.filter(|_| penalised).and_then(|units| double::penalty(task, units));
        let (physics, penalised) = (physics && exact_physics.is_none(), penalised && exact_penalty.is_none());
        let target = |row: usize, output: usize| match units {
            None => y(row, output),
            Some(units) => {
                (y(row, output) - units.origin(inputs.prior.row(row), output)) / units.scale[output]
            }
        };
        let physical = units.map(|units| {
            let operands = match task.physics().filter(|_| physics) {
                Some(physics) => operands_of_prior(physics, &inputs.x),
                None => Matrix::zeros(rows, 0),
            };
            Physical {
                scale: units.scale.iter().map(|&scale| scale as f32).collect(),
                spread: units.operands.iter().map(|operand| operand.spread as f32).collect(),
                prior: batched(physics, outputs, &|row, at| inputs.prior.row(row)[at]),
                origin: batched(penalised, outputs, &|row, at| units.origin(inputs.prior.row(row), at)),
                truth: batched(penalised, outputs, &y),
                operands_of_prior: batched(physics, operands.width(), &|row, at| operands.row(row)[at]),
                operand_floors: batched(physics, operands.width(), &|row, at| {
                    units.operands[at].floor(operands.row(row)[at])
                }),
            }
        });
        let encoded = network.inputs.iter().enumerate().map(|(at, input)| {
            let raw = input.source.columns(task, inputs);
            let mapped =
                input.map.as_ref().map(|map| match units.and_then(|units| units.transforms.get(at)) {
                    Some(transform) => transform.apply(map, &raw),
                    None => map.apply(&raw),
                });
            let columns = mapped.as_ref().unwrap_or(&raw);
            Samples::from_fn(rows, columns.width(), |row, column| columns.row(row)[column])
        });
        let weights = targets.and_then(|targets| targets.weights);
        Self {
            weights: batched(weights.is_some(), outputs, &|row, at| {
                weights.map_or(1.0, |all| all.row(row)[at])
            }),
            inputs: encoded.collect(),
            x: batched(physics || penalised, inputs.x.width(), &|row, column| inputs.x.row(row)[column]),
            target: batched(targets.is_some(), outputs, &target),
            physical,
            exact: (exact_physics.is_some() || exact_penalty.is_some()).then(|| ExactRows::new(inputs)),
            physics: exact_physics,
            penalty: exact_penalty,
        }
    }

    /// Makes these rows the minibatch. The graph's inputs go straight into its first `states`.
    pub fn load(&mut self, rows: &[u32], states: &mut [Block]) {
        for (samples, state) in self.inputs.iter().zip(states) {
            samples.gather(rows, state);
        }
        self.exact.iter_mut().for_each(|exact| exact.load(rows));
        self.x.load(rows);
        self.target.load(rows);
        self.weights.load(rows);
        if let Some(physical) = &mut self.physical {
            physical.origin.load(rows);
            physical.prior.load(rows);
            physical.truth.load(rows);
            physical.operands_of_prior.load(rows);
            physical.operand_floors.load(rows);
        }
    }

    pub fn rows(&self) -> usize {
        self.x.block.rows()
    }
}
