//! The columns that a learner sees.

use std::ops::Range;

use super::Task;
use crate::data::rows::{Inputs, Matrix};

/// What a column of `x` holds.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub enum ColumnKind {
    Number,
    /// An input with gaps, which are NaN until they are filled in for the learner.
    MayBeEmpty,
    /// An input that is 1 where `column` had a gap.
    IsEmpty {
        column: usize,
    },
    /// An input that is 1 where the category in `column` has this code. A category's indicators stand
    /// together, in the order of their codes. For a level that training never saw, the learner gets
    /// each level's share of the training rows.
    IsLevel {
        column: usize,
        code: usize,
    },
    /// The code of one of these levels, or −1 for any other. It is not among the inputs.
    Category(Vec<String>),
}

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
