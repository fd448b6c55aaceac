//! Physics operations and penalties in double precision.
//!
//! Single precision cannot hold a small change to a large value, or SI values such as 1e-50. These
//! programs therefore take and give numbers in the network's own units, which are all near 1.

use super::Units;
use crate::data::rows::{Inputs, Matrix};
use crate::formula::Binary::{Add, Divide, Max, Multiply, Subtract};
use crate::formula::{Graph, Program, Term, Unary};
use crate::kernel::Block;
use crate::task::{PhysicsFormulas, Task};

pub const FORWARD: usize = 0;
pub const BACKWARD: usize = 1;

/// The physics operation's departure from the prior, and then the gradient by its layer. The
/// variables are the columns, the prior, the layer's result, and the gradient by each output.
pub fn physics(task: &dyn Task, units: &Units) -> Option<Program> {
    let PhysicsFormulas { operands_of_prior, outputs } = units.formulas(task)?;
    let (mut graph, width) = (Graph::default(), units.scale.len());
    let [columns, prior, layer, gradients] =
        variables(&mut graph, [task.schema().columns.len(), width, units.operands.len(), width]);

    let mut arguments = columns.clone();
    let starts = operands_of_prior.build(&mut graph, &columns);
    for ((operand, start), &value) in units.operands.iter().zip(starts).zip(&layer) {
        let mut change = graph.with(Multiply, value, operand.spread);
        if let Some(fall) = operand.fall {
            let size = graph.unary(Unary::Abs, start);
            let least = graph.with(Multiply, size, -fall);
            change = graph.binary(Max, change, least);
        }
        arguments.push(graph.binary(Add, start, change));
    }
    let mut departures = outputs.build(&mut graph, &arguments);
    for ((departure, prior), &scale) in departures.iter_mut().zip(prior).zip(&units.scale) {
        let difference = graph.binary(Subtract, *departure, prior);
        *departure = graph.with(Divide, difference, scale);
    }
    let weighted: Vec<_> = departures.iter().copied().zip(gradients).collect();
    let by_layer = graph.gradient(&weighted, &layer);
    Some(Program::new(&graph, &[&departures, &by_layer]))
}

/// A row's penalty over the outputs' mean scale, followed by its gradient. The variables are the
/// columns, the prior and the network's output.
pub fn penalty(task: &dyn Task, units: &Units) -> Option<Program> {
    let formula = task.penalty()?.formula()?;
    let (mut graph, width) = (Graph::default(), units.scale.len());
    let [mut arguments, prior, outputs] = variables(&mut graph, [task.schema().columns.len(), width, width]);
    for (at, &output) in outputs.iter().enumerate() {
        let scaled = graph.with(Multiply, output, units.scale[at]);
        let centred = graph.with(Add, scaled, units.centre[at]);
        arguments.push(if units.from_prior { graph.binary(Add, centred, prior[at]) } else { centred });
    }
    let raw = formula.build(&mut graph, &arguments)[0];
    let total = graph.with(Divide, raw, units.scale.iter().sum::<f64>() / width as f64);
    let one = graph.constant(1.0);
    let results = [vec![total], graph.gradient(&[(total, one)], &outputs)].concat();
    Some(Program::new(&graph, &[&results]))
}

/// Consecutive runs of variables, of these lengths.
fn variables<const N: usize>(graph: &mut Graph, lengths: [usize; N]) -> [Vec<Term>; N] {
    let mut numbers = 0..;
    lengths.map(|length| numbers.by_ref().take(length).map(|number| graph.variable(number)).collect())
}

/// The columns and the prior of all rows, and which of those are the minibatch.
pub struct ExactRows {
    values: Matrix,
    minibatch: Vec<u32>,
}

impl ExactRows {
    pub fn new(inputs: &Inputs) -> Self {
        Self { values: inputs.x.beside(&inputs.prior), minibatch: Vec::new() }
    }

    pub fn load(&mut self, rows: &[u32]) {
        rows.clone_into(&mut self.minibatch);
    }

    /// Runs a stage whose variables are these columns, and then those of `blocks`.
    pub fn run<'a>(
        &self,
        program: &'a Program,
        stage: usize,
        blocks: &[&Block],
        memory: &'a mut Vec<f64>,
    ) -> impl Iterator<Item = &'a [f64]> {
        memory.resize(program.nodes().len() * self.minibatch.len(), 0.0);
        program.run(stage, self.minibatch.len(), memory, |variable, column| {
            match variable.checked_sub(self.values.width()) {
                None => {
                    let values = self.minibatch.iter().map(|&row| self.values.row(row as usize)[variable]);
                    column.iter_mut().zip(values).for_each(|(place, value)| *place = value);
                }
                Some(at) => {
                    let values = blocks.iter().flat_map(|block| block.columns()).nth(at).unwrap_or_default();
                    column.iter_mut().zip(values).for_each(|(place, &value)| *place = value.into());
                }
            }
        })
    }
}

/// Overwrites `block` with `columns`, and its padding with zeros.
pub fn store<'a>(columns: impl Iterator<Item = &'a [f64]>, block: &mut Block) {
    for (narrow, wide) in block.columns_mut().zip(columns) {
        narrow.iter_mut().zip(wide).for_each(|(place, &value)| *place = value as f32);
        narrow[wide.len()..].fill(0.0);
    }
}
