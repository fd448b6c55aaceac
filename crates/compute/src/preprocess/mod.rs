//! What learners do to their training rows before they fit: rescale them, and split them into folds.

mod affine;
mod folds;

pub use affine::Affine;
pub use folds::{Fold, folds, groups};

use crate::rows::{Inputs, Matrix};
use crate::task::Task;

/// The columns of `x` that a learner may see.
pub fn visible(task: &dyn Task, inputs: &Inputs) -> Matrix {
    Matrix::from_fn(inputs.x.height(), task.schema().inputs, |row, column| inputs.x.row(row)[column])
}

/// The columns of `x` that a learner may see, then the prior.
pub fn with_prior(task: &dyn Task, inputs: &Inputs) -> Matrix {
    let seen = task.schema().inputs;
    Matrix::from_fn(inputs.x.height(), seen + inputs.prior.width(), |row, column| {
        if column < seen { inputs.x.row(row)[column] } else { inputs.prior.row(row)[column - seen] }
    })
}
