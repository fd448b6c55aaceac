//! Tries the physics operation on some training rows, to find its precision and its operands' units.

use super::Units;
use super::batch::operands_of_prior;
use super::double::{self, BACKWARD, ExactRows, FORWARD};
use crate::data::rows::{Inputs, Matrix, Rows};
use crate::kernel::Block;
use crate::kernel::transpose::Samples;
use crate::task::{Physics, Task};

const MOST_ROWS: usize = 64;
/// The share of an output's scale that rounding to single precision may cost.
const ROUNDING: f64 = 1e-3;

/// Sets `units.double`, and each operand's spread: the change that moves the scaled outputs by about one.
pub fn probe_physics(task: &dyn Task, physics: &dyn Physics, train: &Rows, units: &mut Units) {
    let inputs = train.inputs.select(&(0..train.len().min(MOST_ROWS)).collect::<Vec<_>>());
    let (mut squares, is_precise) = in_single(physics, &inputs, &units.scale);
    // Only the formulas can be centred on fitted parameters.
    if let Some(exact) =
        (!is_precise || !units.parameters.is_empty()).then(|| in_double(task, &inputs, units)).flatten()
    {
        (squares, units.double) = (exact, true);
    }
    for (operand, sum) in units.operands.iter_mut().zip(squares) {
        let spread = (inputs.prior.values().len() as f64 / sum).sqrt();
        operand.spread = if spread.is_finite() { spread } else { 0.0 };
    }
}

/// The scaled outputs' squared slopes by each operand, and whether the prior came out as it should.
fn in_single(physics: &dyn Physics, inputs: &Inputs, scale: &[f64]) -> (Vec<f64>, bool) {
    let count = inputs.x.height();
    let (operands, x) = (block(&operands_of_prior(physics, &inputs.x)), block(&inputs.x));
    let [mut scratch, mut outputs, mut slopes] =
        [physics.scratch(), scale.len(), physics.operands()].map(|width| Block::new(width, count));
    let (mut squares, mut is_precise) = (vec![0.0; physics.operands()], true);
    for (output, scale) in scale.iter().enumerate() {
        physics.forward(&operands, &x, &mut scratch, &mut outputs);
        let is_near = |(prior, &single): (f64, &f32)| {
            (prior - f64::from(single)).abs().max(prior.abs() * f64::from(f32::EPSILON)) < ROUNDING * scale
        };
        is_precise &= (1e-15..1e15).contains(scale)
            && inputs.prior.column(output).zip(outputs.column(output)).all(is_near);
        outputs.clear(count);
        outputs.column_mut(output)[..count].fill(1.0);
        physics.backward(&operands, &x, &mut scratch, &outputs, &mut slopes);
        for (sum, slopes) in squares.iter_mut().zip(slopes.columns()) {
            let scaled = slopes[..count].iter().map(|&slope| f64::from(slope) / scale);
            *sum += finite_squares(scaled);
        }
    }
    (squares, is_precise)
}

/// The same slopes, from units whose spreads are all 1. `None` if the operation has no formulas.
fn in_double(task: &dyn Task, inputs: &Inputs, units: &Units) -> Option<Vec<f64>> {
    let (program, count) = (double::physics(task, units)?, inputs.x.height());
    let (mut rows, mut memory) = (ExactRows::new(inputs), Vec::new());
    rows.load(&(0..count as u32).collect::<Vec<_>>());
    let [layer, mut gradient] =
        [units.operands.len(), units.scale.len()].map(|width| Block::new(width, count));
    let mut squares = vec![0.0; units.operands.len()];
    rows.run(&program, FORWARD, &[&layer], &mut memory).for_each(drop);
    for output in 0..units.scale.len() {
        gradient.clear(count);
        gradient.column_mut(output).fill(1.0);
        for (sum, slopes) in
            squares.iter_mut().zip(rows.run(&program, BACKWARD, &[&layer, &gradient], &mut memory))
        {
            *sum += finite_squares(slopes.iter().copied());
        }
    }
    Some(squares)
}

/// A row at a cusp, such as √0, says nothing of an operand's units.
fn finite_squares(slopes: impl Iterator<Item = f64>) -> f64 {
    slopes.filter(|slope| slope.is_finite()).map(|slope| slope * slope).sum()
}

fn block(matrix: &Matrix) -> Block {
    let mut block = Block::new(matrix.width(), matrix.height());
    let samples = Samples::from_fn(matrix.height(), matrix.width(), |row, column| matrix.row(row)[column]);
    samples.gather(&(0..matrix.height() as u32).collect::<Vec<_>>(), &mut block);
    block
}
