//! The prior as a physics operation: a network estimates its parameters anew for each row.

use super::resolved::Resolved;
use super::{batch, bounds};
use crate::formula::{Graph, Program, Term};
use crate::kernel::Block;
use crate::task::{Physics, PhysicsFormulas};

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

/// Its variables are the columns, the operands, and the gradient by each output.
pub(super) struct Operation(Program);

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
        Self(Program::new(&graph, &[&outputs, &operand_gradients]))
    }
}

impl Physics for Operation {
    fn operands(&self) -> usize {
        self.0.results(BACKWARD).len()
    }

    fn scratch(&self) -> usize {
        batch::scratch(&self.0)
    }

    fn operands_of_prior(&self, _: &[f64], operands: &mut [f64]) {
        operands.fill(0.0);
    }

    fn starts_at_zero(&self) -> bool {
        true
    }

    fn formulas(&self) -> Option<PhysicsFormulas> {
        let operands_of_prior = Program::of(vec!["0"; self.operands()], "");
        Some(PhysicsFormulas { operands_of_prior, outputs: self.0.clone() })
    }

    fn forward(&self, operands: &Block, x: &Block, scratch: &mut Block, outputs: &mut Block) {
        batch::store(batch::run(&self.0, FORWARD, &[x, operands], scratch), outputs);
    }

    fn backward(
        &self,
        operands: &Block,
        x: &Block,
        scratch: &mut Block,
        of_outputs: &Block,
        of_operands: &mut Block,
    ) {
        batch::store(batch::run(&self.0, BACKWARD, &[x, operands, of_outputs], scratch), of_operands);
    }
}
