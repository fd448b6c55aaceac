//! The journal: every job ever finished, kept safe from kills, damage and other writers.

mod files;
mod merge;
mod record;
mod recorded;
#[cfg(test)]
mod tests;

pub use files::Journal;
pub use record::{FigureData, Outcome, PackedField, Record};
pub use recorded::{RecordedJobs, StatusCounts, is_done};
