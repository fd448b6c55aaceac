//! The plain data that the stages of physweep hand to each other: a sweep's [`Plan`], the
//! [`Results`] of its finished jobs, and the [`Error`] with which a stage can fail.
//!
//! ```
//! use physweep_records::{Estimate, Status, TrialResult};
//!
//! let k = Estimate { name: "k".into(), value: 2.01312, standard_error: Some(0.0041), ..Estimate::default() };
//! let trial = TrialResult { status: Status::Ok, fitted: vec![k], ..TrialResult::default() };
//! assert_eq!(trial.fitted[0].to_string(), "k = 2.013 ± 0.004");
//! ```

mod error;
mod estimate;
mod explanation;
mod id;
mod job;
mod plan;
mod results;
mod schema;
mod search;
mod value;

pub use error::Error;
pub use estimate::Estimate;
pub use explanation::{Correction, Explanation, InputEffect};
pub use id::Id;
pub use job::{CurvePoint, Field, Phase, SearchResult, Status, TestBlock, Timing, TrialResult};
pub use plan::{Axis, Cell, Estimator, Plan, PlannedTrial, ReportOptions, Sampling, SettingColumn};
pub use results::{FieldGrid, Predicted, Results, TestPrediction, TestSet};
pub use schema::{Column, Layout, Schema};
pub use search::{Candidate, Edge, Probabilities, SearchOutcome};
pub use value::{Value, ValueType};
