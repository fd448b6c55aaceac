//! Finished jobs.

use serde::{Deserialize, Serialize};

use crate::{Edge, Estimate, Id, SearchOutcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    Ok,
    /// The loss or a prediction was not finite. This counts as a result, and is not tried again.
    Diverged,
    /// The job panicked or gave up. The next run tries it again.
    Failed,
    #[default]
    Pending,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Diverged => "diverged",
            Self::Failed => "failed",
            Self::Pending => "pending",
        }
    }
}

/// One fitted and scored model. Its numbers may be not finite; the tables then hold NULL.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrialResult {
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train_error: Option<f64>,
    /// The prior's own error on the same test rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prior_error: Option<f64>,
    /// The rows really used, which groups can make fewer than were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train_rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_rows: Option<u64>,
    /// The test error in parts, where the rows come from files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub test_blocks: Vec<TestBlock>,
    /// Each output's own test error, where the task reports one for each output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub output_errors: Vec<f64>,
    /// The share of test targets inside the model's 90% intervals, where it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameter_count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epochs_run: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_hash: Option<Id>,
    /// The prior's parameters as the method fitted them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fitted: Vec<Estimate>,
    /// What the method chose for itself from the training rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choice: Option<String>,
    /// The graph that the user wrote. A searched one is in the trial's search.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<Edge>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<CurvePoint>,
}

/// Some of a trial's test rows. A row of a file is in the same block for every seed and method, and
/// a group is never parted, so resampling the blocks shows how much the error owes to the test rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestBlock {
    pub block: u32,
    pub rows: u32,
    /// The task's error measure on these rows alone; a jackknife pseudo-value where that is no mean over rows.
    pub error: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    pub epoch: u64,
    pub step: u64,
    pub train_loss: f64,
    pub test_error: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchResult {
    pub status: Status,
    pub message: Option<String>,
    pub outcome: Option<SearchOutcome>,
}

/// A classifier's decisions over a [`crate::FieldGrid`], at one step of its training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub step: u64,
    /// A class for each point of the grid.
    pub classes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    Search,
    Train,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The trial's ID or the search's.
    pub job: Id,
    pub phase: Phase,
    pub seconds: f64,
    pub host: std::sync::Arc<str>,
    pub simd: std::sync::Arc<str>,
}
