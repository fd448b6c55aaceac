//! Plain data: the plan, its cells and the finished jobs. What a sweep hands to its report.

mod estimate;
mod id;
mod job;
mod plan;
mod results;
mod schema;
mod search;
mod value;

pub use estimate::Estimate;
pub use id::Id;
pub use job::{CurvePoint, Field, Phase, SearchResult, Status, TestBlock, Timing, TrialResult};
pub use plan::{Axis, Cell, Estimator, Plan, PlannedTrial, ReportOptions, Sampling, SettingColumn};
pub use results::{FieldGrid, Results, Sample};
pub use schema::{Column, Layout, Schema};
pub use search::{Candidate, Edge, Probabilities, SearchOutcome};
pub use value::{Value, ValueType};
