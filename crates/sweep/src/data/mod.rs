//! Rows from files: `[data]`, `[prior]` and `[parameters]` → a task, and each seed's split.

mod dataset;
mod define;
mod equations;
mod loader;
mod partition;
mod sections;
mod source;
pub mod starter;
#[cfg(test)]
mod tests;
mod unfiled;

pub use dataset::Dataset;
pub(crate) use loader::{FILE_KEYS, Level, Loader};
pub use physweep_compute::task::ode::{NAME as ODE_TASK, VERSION as ODE_VERSION};
pub use physweep_compute::task::table::{NAME as TABLE_TASK, VERSION as TABLE_VERSION};
pub(crate) use sections::Sections;
pub use source::DataSource;
pub(crate) use unfiled::UnfiledProblem;
pub use unfiled::parse_problem;
