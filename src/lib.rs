//! Blends imperfect physics with learning, and measures which blend works best.
//!
//! A [`Regressor`] fits one model to a table in memory or in a file; `examples/fit.rs` shows how.
//!
//! A sweep is a grid of methods, data sizes and seeds, described in TOML. [`plan`] says what it would
//! cost, [`run`] computes what its results folder lacks, and [`report`] draws the results. No call
//! prints: each tells of its progress through the [`Event`]s of a [`Context`], which can also cancel it.
//! The command line, [`main`], is a client of the same calls.
//!
//! ```
//! use physweep::compute::Registry;
//! use physweep::{Context, RunOptions, SweepText};
//!
//! let sweep = SweepText::new("first", "task = 'tossing'\n[grid]\nmethod = ['prior', 'linear']");
//! let folder = tempfile::tempdir()?;
//! let options = RunOptions { out: Some(folder.path().into()), no_report: true, ..RunOptions::default() };
//!
//! let registry = Registry::default();
//! physweep::run([sweep], &options, &mut Context::new(&registry))?;
//! assert_eq!(physweep::status(folder.path(), &registry)?.trials.ok, 2);
//! assert!(folder.path().join("trials.parquet").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cli;
mod context;
mod export;
mod load;
mod merge;
mod plan;
mod progress;
mod report;
mod run;
mod verify;

pub use cli::{main, main_with};
pub use context::{Context, Event, Start};
pub use export::{Export, TrialChoice, export};
pub use merge::merge;
pub use physweep_compute as compute;
pub use physweep_compute::Cancel;
pub use physweep_models::{DataOptions, Predictions, Regressor, Trained};
pub use physweep_records::{Error, Estimate, Explanation};
pub use physweep_report::{Displaced, Report};
pub use physweep_sweep::SweepText;
pub use physweep_sweep::journal::StatusCounts;
pub use physweep_sweep::work::Shard;
pub use physweep_tables::{Input, RecordBatch, columns};
pub use plan::{Failure, Overview, plan, status};
pub use progress::Progress;
pub use report::{gather, report, report_with, summary_table};
pub use run::{RunOptions, run};
pub use verify::{Verification, verify};
