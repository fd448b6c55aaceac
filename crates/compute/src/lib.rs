//! Training rows → model → predictions, with no files, threads or clock.
//!
//! A result depends on its settings and its data alone: sums have a fixed order, and `exp`, `ln`
//! and `sin` come from `libm`.
//!
//! ```
//! use physweep_compute::pipeline::{FitOptions, Pipeline};
//! use physweep_compute::setting::{Settings, Values};
//! use physweep_compute::task::{Part, simulate};
//! use physweep_compute::{ComputeError, Registry};
//!
//! let (registry, defaults) = (Registry::default(), Values::new());
//! let (kind, method) = (registry.task("collision").unwrap(), registry.method("gp").unwrap());
//! let simulator = (kind.simulator)(&mut Settings::new(&defaults))?;
//! let train = simulate(&*kind.task, &*simulator, 0, Part::Train, 32)?;
//! let test = simulate(&*kind.task, &*simulator, 0, Part::Test, 100)?;
//!
//! let fit = Pipeline::new(kind.task.clone(), method, &defaults)?.fit(&train, &FitOptions::default())?;
//! let predicted = fit.model.predict(&test.inputs)?;
//! assert!(kind.task.error(&predicted, &test.y) < kind.task.error(&test.inputs.prior, &test.y));
//! # Ok::<(), ComputeError>(())
//! ```
//!
//! Each folder uses only those to its left: `kernel`, `linalg`, `formula`, `least_squares` → `data` →
//! `task` → `learner` → `net`, `gp`, `trees` → `method` → `pipeline`.

pub mod data;
pub mod encoding;
mod error;
pub mod formula;
mod gp;
pub mod learner;
mod least_squares;
mod linalg;
pub mod method;
pub mod net;
mod parallel;
pub mod pipeline;
mod registry;
pub mod seed;
pub mod setting;
pub mod task;
#[cfg(test)]
mod testing;
mod trees;

pub use data::rows;
pub use error::{Cancel, ComputeError, Result};
pub use parallel::ParallelMap;
pub use physweep_kernel as kernel;
pub use physweep_records::{Column, Layout, Schema, Value};
pub use registry::Registry;
