//! A prior's function as a physics operation: a network estimates its parameters anew for each row.

use super::PriorFunction;
use crate::data::rows::Matrix;
use crate::formula::Program;
use crate::kernel::Block;
use crate::task::Physics;
use crate::task::table::evaluate;
use crate::task::table::operation::Operation;

/// The step of a central difference. Operands are of size 1, and keep a parameter within its bounds.
const STEP: f64 = 1e-5;

pub struct FunctionOperation {
    /// From the columns and the operands to the function's arguments.
    arguments: Program,
    operands: usize,
    function: PriorFunction,
}

impl FunctionOperation {
    /// The outputs of `arguments` are the function's arguments.
    pub fn new(arguments: &Operation, function: PriorFunction) -> Self {
        let formulas = arguments.formulas().expect("an operation has formulas");
        Self { arguments: formulas.outputs, operands: arguments.operands(), function }
    }

    /// The outputs of all real rows, once for each of the `shifts` of an operand. The function is called once.
    fn outputs(&self, operands: &Block, x: &Block, shifts: &[(usize, f64)]) -> Matrix {
        let variables = Matrix::from_fn(shifts.len() * x.rows(), x.width() + self.operands, |row, at| {
            let ((shifted, shift), row) = (shifts[row / x.rows()], row % x.rows());
            match at.checked_sub(x.width()) {
                None => x.column(at)[row].into(),
                Some(at) => f64::from(operands.column(at)[row]) + if at == shifted { shift } else { 0.0 },
            }
        });
        (self.function.call)(&evaluate(&self.arguments, &variables, &[]))
    }
}

impl Physics for FunctionOperation {
    fn operands(&self) -> usize {
        self.operands
    }

    fn operands_of_prior(&self, _: &[f64], operands: &mut [f64]) {
        operands.fill(0.0);
    }

    fn starts_at_zero(&self) -> bool {
        true
    }

    fn forward(&self, operands: &Block, x: &Block, _: &mut Block, outputs: &mut Block) {
        let results = self.outputs(operands, x, &[(0, 0.0)]);
        store(outputs, x.rows(), |row, at| results.row(row)[at]);
    }

    fn backward(
        &self,
        operands: &Block,
        x: &Block,
        _: &mut Block,
        of_outputs: &Block,
        of_operands: &mut Block,
    ) {
        let shifts: Vec<_> = (0..self.operands).flat_map(|at| [(at, -STEP), (at, STEP)]).collect();
        let results = self.outputs(operands, x, &shifts);
        store(of_operands, x.rows(), |row, at| {
            let [below, above] = [0, 1].map(|side| results.row((2 * at + side) * x.rows() + row));
            let slope = |output: usize| (above[output] - below[output]) / (2.0 * STEP);
            (0..results.width()).map(|output| f64::from(of_outputs.column(output)[row]) * slope(output)).sum()
        });
    }
}

/// Overwrites `block`, with zeros for its padding.
fn store(block: &mut Block, rows: usize, value: impl Fn(usize, usize) -> f64) {
    for (at, column) in block.columns_mut().enumerate() {
        column
            .iter_mut()
            .enumerate()
            .for_each(|(row, to)| *to = if row < rows { value(row, at) as f32 } else { 0.0 });
    }
}
