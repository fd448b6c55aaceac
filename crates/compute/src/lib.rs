//! `fit(settings, training rows) → model` and `model.predict(rows)`. No files, threads or clock.
//!
//! A result depends on its settings and its data alone: sums have a fixed order, and `exp`, `ln`
//! and `sin` come from `libm`.

pub mod copies;
mod format_1;
pub mod formula;
pub mod kernel;
mod least_squares;
mod linalg;
pub mod method;
pub mod net;
pub mod preprocess;
mod process;
mod registry;
pub mod rows;
pub mod seed;
pub mod setting;
pub mod split;
pub mod task;
#[cfg(test)]
mod testing;

pub use physweep_records::{Column, Layout, Schema, Value};
pub use registry::Registry;

/// Why a task or a method cannot do what was asked, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl Refusal {
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}
