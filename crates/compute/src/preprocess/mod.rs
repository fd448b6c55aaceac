//! What learners do to their training rows before they fit.

mod affine;

use std::ops::Range;

pub use affine::Affine;

use crate::rows::{Inputs, Matrix};
use crate::task::Task;

/// The columns of `x` that a learner may see.
pub fn visible(task: &dyn Task, inputs: &Inputs) -> Matrix {
    with_priors(task, inputs, 0..0)
}

/// Those, then the prior.
pub fn with_prior(task: &dyn Task, inputs: &Inputs) -> Matrix {
    with_priors(task, inputs, 0..inputs.prior.width())
}

/// Those, then the prior of some outputs.
pub fn with_priors(task: &dyn Task, inputs: &Inputs, outputs: Range<usize>) -> Matrix {
    let seen = task.schema().inputs;
    Matrix::from_fn(inputs.x.height(), seen + outputs.len(), |row, column| match column.checked_sub(seen) {
        None => inputs.x.row(row)[column],
        Some(at) => inputs.prior.row(row)[outputs.start + at],
    })
}
