//! A plan together with what has been computed for it.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Column, Explanation, Field, Id, Plan, SearchResult, Timing, TrialResult};

#[derive(Clone, Debug)]
pub struct Results {
    pub plan: Plan,
    /// A planned trial that is missing here is pending. Boxed, since half of a map is spare room.
    pub trials: HashMap<Id, Box<TrialResult>>,
    pub searches: HashMap<Id, SearchResult>,
    /// One for each finished job of the plan, in the plan's order.
    pub timings: Vec<Timing>,
    /// The first test rows, for the first seed and retraining of each cell, in the plan's order.
    pub samples: Vec<TestPrediction>,
    /// Decision fields of the same trials, where the task has classes.
    pub fields: Vec<FieldGrid>,
    /// What the same trials learnt of each output, where the task is a user's table.
    pub explanations: Vec<(Id, Vec<Explanation>)>,
    /// Every test row of every trial, in the plan's order. `None` unless the sweep keeps them.
    pub predictions: Option<Vec<(Id, Arc<TestSet>, Predicted)>>,
}

/// The test rows that some trials share. Values go row by row, and output by output within a row.
#[derive(Debug)]
pub struct TestSet {
    /// Each row's number in the user's file, as an editor or a spreadsheet counts it.
    pub numbers: Vec<u32>,
    pub truth: Vec<f64>,
    pub prior: Vec<f64>,
}

/// What a trial predicted for its [`TestSet`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Predicted {
    pub values: Vec<f64>,
    /// The ends of 90% intervals. They are empty where the model has none.
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    /// For each row, whether it lies beyond what training covered.
    pub outside: Vec<bool>,
}

/// One test row as a trial predicted it.
#[derive(Clone, Debug, PartialEq)]
pub struct TestPrediction {
    pub trial: Id,
    pub row: u32,
    /// The schema's inputs.
    pub inputs: Vec<f64>,
    pub truth: Vec<f64>,
    pub prior: Vec<f64>,
    pub predicted: Vec<f64>,
}

/// A trial's decisions over a plane of inputs. Points run along `across` first.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldGrid {
    pub trial: Id,
    pub across: (Column, Vec<f64>),
    pub up: (Column, Vec<f64>),
    pub truth: Vec<u8>,
    /// One for each point of the trial's curve; a single one where nothing is trained.
    pub frames: Vec<Field>,
}
