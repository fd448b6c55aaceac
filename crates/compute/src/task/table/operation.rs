//! The prior as a physics operation: a network estimates its parameters anew for each row.

use super::resolved::{Resolved, has_level};
use super::{batch, bounds};
use crate::formula::{Binary, Graph, Program, Term};
use crate::kernel::Block;
use crate::task::{Parameter, ParameterLevel, Physics, PhysicsFormulas};

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

pub(super) struct Operation {
    /// Its variables are the columns, the operands, and the gradient by each output.
    program: Program,
    /// The prior. Its variables are the columns and the free parameters.
    prior: Program,
    columns: usize,
    free: Vec<Parameter>,
    levels: Vec<ParameterLevel>,
}

impl Operation {
    pub fn new(resolved: &Resolved) -> Self {
        let mut graph = Graph::default();
        let count = resolved.free.len();
        let variables =
            resolved.variables_after_columns(&mut graph, count + resolved.definition.outputs.len());
        let (operands, output_gradients) = variables.split_at(count);
        let bound = |(parameter, &operand)| bounds::bounded(&mut graph, parameter, operand);
        let parameters: Vec<Term> = resolved.free.iter().zip(operands).map(bound).collect();
        let outputs = resolved.priors(&mut graph, &parameters);
        let weighted: Vec<_> = outputs.iter().copied().zip(output_gradients.iter().copied()).collect();
        let operand_gradients = graph.gradient(&weighted, operands);
        let program = Program::new(&graph, &[&outputs, &operand_gradients]);
        let priors = resolved.priors(&mut graph, operands);
        Self {
            program,
            prior: Program::new(&graph, &[&priors]),
            columns: resolved.columns.len(),
            free: resolved.free.clone(),
            levels: resolved.parameter_levels(),
        }
    }
}

impl Physics for Operation {
    fn operands(&self) -> usize {
        self.program.results(BACKWARD).len()
    }

    fn scratch(&self) -> usize {
        batch::scratch(&self.program)
    }

    fn operands_of_prior(&self, _: &[f64], operands: &mut [f64]) {
        operands.fill(0.0);
    }

    fn starts_at_zero(&self) -> bool {
        true
    }

    fn formulas(&self) -> Option<PhysicsFormulas> {
        let operands_of_prior = Program::of(vec!["0"; self.operands()], "");
        Some(PhysicsFormulas { operands_of_prior, outputs: self.program.clone() })
    }

    fn formulas_at(&self, values: &[f64]) -> Option<PhysicsFormulas> {
        let mut graph = Graph::default();
        let mut arguments: Vec<Term> =
            (0..self.columns + self.free.len()).map(|at| graph.variable(at)).collect();
        for (at, parameter) in self.free.iter().enumerate() {
            let fitted = Parameter { value: values[at], ..parameter.clone() };
            let moved = bounds::bounded(&mut graph, &fitted, arguments[self.columns + at]);
            // A level keeps its distance from the common value, as far as the bounds allow.
            let mut distance = graph.constant(0.0);
            for (level, value) in self.levels.iter().zip(&values[self.free.len()..]) {
                if level.common == at {
                    let applies = has_level(&mut graph, arguments[level.column], level.code);
                    let own = graph.constant(value - fitted.value);
                    distance = graph.choose(applies, own, distance);
                }
            }
            let of_row = graph.binary(Binary::Add, moved, distance);
            arguments[self.columns + at] = bounds::clamped(&mut graph, parameter, of_row);
        }
        let outputs = self.prior.build(&mut graph, &arguments);
        Some(PhysicsFormulas { outputs: Program::new(&graph, &[&outputs]), ..self.formulas()? })
    }

    fn forward(&self, operands: &Block, x: &Block, scratch: &mut Block, outputs: &mut Block) {
        batch::store(batch::run(&self.program, FORWARD, &[x, operands], scratch), outputs);
    }

    fn backward(
        &self,
        operands: &Block,
        x: &Block,
        scratch: &mut Block,
        of_outputs: &Block,
        of_operands: &mut Block,
    ) {
        batch::store(batch::run(&self.program, BACKWARD, &[x, operands, of_outputs], scratch), of_operands);
    }
}
