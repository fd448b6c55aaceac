//! The plan: every grid point of a sweep, and the trials that each needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Id, Schema, Value, ValueType};

#[derive(Clone, Debug)]
pub struct Plan {
    /// The sweep file's stem.
    pub sweep: String,
    pub task: String,
    pub schema: Schema,
    /// Every setting that the program knows, so that all sweeps have the same columns.
    pub settings: Vec<SettingColumn>,
    /// The grid's axes as the file orders them, those of one value too. `method` and `mismatch`
    /// are always among them.
    pub axes: Vec<Axis>,
    pub cells: Vec<Cell>,
    pub seeds: Vec<u64>,
    /// By cell, then seed, then retraining.
    pub trials: Vec<PlannedTrial>,
    pub report: ReportOptions,
    /// What a reader of the report must know about the data, such as how many rows were dropped.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SettingColumn {
    pub name: String,
    pub value_type: ValueType,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// `method`, `mismatch`, or a setting.
    pub name: String,
    /// Labels for `method` and `mismatch`; otherwise the setting's values.
    pub values: Vec<Value>,
}

/// A grid point.
#[derive(Clone, Debug)]
pub struct Cell {
    pub id: Id,
    /// Its position on each of the plan's axes.
    pub coordinates: Vec<usize>,
    pub method: String,
    pub method_version: u32,
    pub label: String,
    pub mismatch: String,
    /// The position of `mismatch` on its axis, from 0.
    pub mismatch_level: u32,
    /// The settings that its trials use, defaults included, and its value on every axis that has
    /// several values, whether the method reads that setting or not.
    pub settings: BTreeMap<&'static str, Value>,
    /// The values of a user's own parameters.
    pub parameters: Vec<(String, f64)>,
    pub sampling: Sampling,
}

/// Where the seeds of a cell get their rows, which decides how far they are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sampling {
    /// Every seed has new rows.
    Simulated,
    /// Every seed splits the same table of this many rows anew.
    Resplit { rows: usize },
    /// Every seed draws from one training file and one test file, which have this many rows.
    Fixed { train_rows: usize, test_rows: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlannedTrial {
    /// An index into the plan's cells.
    pub cell: u32,
    pub retrain: u32,
    pub seed: u64,
    /// Shared by all grid points that need the same computation.
    pub id: Id,
    pub data_hash: Id,
    pub search: Option<Id>,
}

/// The `[report]` table of a sweep file. Names are checked against the plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReportOptions {
    pub estimator: Estimator,
    /// A method's label.
    pub baseline: Option<String>,
    /// Names of axes.
    pub rows: Option<Vec<String>>,
    pub columns: Option<Vec<String>>,
    /// What to show in place of a label, the name of an axis, or the metric, whose key is `metric`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<String, String>,
    /// The same for the task's inputs and outputs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub column_names: BTreeMap<String, String>,
    /// The width of the figures, in millimetres.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub width: Option<f64>,
}

impl ReportOptions {
    /// Widths in millimetres that fit one column, and both columns, of the usual two-column page.
    pub const ONE_COLUMN: f64 = 80.0;
    pub const TWO_COLUMNS: f64 = 160.0;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Estimator {
    #[default]
    Median,
    Mean,
}
