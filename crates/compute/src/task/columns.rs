//! The columns that a learner sees.

use std::ops::Range;

use super::Task;
use crate::data::rows::{Inputs, Matrix};

/// The columns of `x` that a learner may see.
pub fn visible(task: &dyn Task, inputs: &Inputs) -> Matrix {
    with_priors(task, inputs, 0..0)
}

/// The input columns, followed by the prior's outputs.
pub fn with_prior(task: &dyn Task, inputs: &Inputs) -> Matrix {
    with_priors(task, inputs, 0..inputs.prior.width())
}

/// The input columns, followed by the prior of some outputs.
pub fn with_priors(task: &dyn Task, inputs: &Inputs, outputs: Range<usize>) -> Matrix {
    let seen = task.schema().inputs;
    Matrix::from_fn(inputs.x.height(), seen + outputs.len(), |row, column| match column.checked_sub(seen) {
        None => inputs.x.row(row)[column],
        Some(at) => inputs.prior.row(row)[outputs.start + at],
    })
}
