//! A plan together with what has been computed for it.

use std::collections::HashMap;

use crate::{Column, Field, Id, Plan, SearchResult, Timing, TrialResult};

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
