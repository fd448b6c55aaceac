//! Rows from files: `[data]`, `[prior]` and `[parameters]` → a task, and each seed's split.

mod dataset;
mod define;
pub mod file;
mod loader;
mod parts;
mod pool;
mod sections;
pub mod starter;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use dataset::Dataset;
pub use loader::{FILE_KEYS, Level, Loader};
pub use physweep_compute::task::table::{NAME as TABLE_TASK, VERSION as TABLE_VERSION};
pub use sections::{DataSection, ParametersSection, PriorSection, Sections};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct DataError {
    /// Names the data file, the row and the column, where one is at fault.
    pub message: String,
    /// In the sweep file.
    pub span: Option<Range<usize>>,
}

impl DataError {
    fn at<T>(place: &toml::Spanned<T>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Some(place.span()) }
    }
}
