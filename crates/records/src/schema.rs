//! What a task's columns are called and what they mean.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The columns of `x`: first the inputs, then any that only the physics reads.
    pub columns: Vec<Column>,
    /// How many of `columns` are inputs, which is all that a learner may see of `x`.
    pub inputs: usize,
    /// The columns of `y`, and of the prior.
    pub outputs: Vec<Column>,
    pub layout: Layout,
    /// The error measure; lower is better.
    pub metric: Column,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// Empty where there is none, or it is not known.
    pub unit: String,
}

impl Column {
    pub fn new(name: impl Into<String>, unit: impl Into<String>) -> Self {
        Self { name: name.into(), unit: unit.into() }
    }
}

/// How the outputs of a row belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// Separate quantities.
    Values,
    /// A path in a plane: every horizontal position, then every vertical one. The inputs have the same order.
    Trajectory,
    /// One score a class; the highest is the prediction.
    Classes,
    /// Measured states at one sample of a run. The inputs begin with the sample's number in its run, and its time.
    Runs,
}
