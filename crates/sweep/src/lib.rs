//! Runs sweeps. A sweep file becomes a plan of jobs, worker threads do those that the results folder
//! lacks, and each result is appended to the folder's journal. Shards and Slurm share out the same plan.
//!
//! ```
//! use physweep_compute::Registry;
//! use physweep_sweep::{Sweep, SweepText};
//!
//! let text = "task = 'tossing'\nseeds = 5\n[grid]\nmethod = ['prior', 'linear']\ntrain_size = [32, 128]";
//! let sweep = Sweep::new(SweepText::new("sizes", text), &Registry::default())?;
//! assert_eq!((sweep.plan.cells.len(), sweep.jobs.len()), (4, 20));
//! # Ok::<(), physweep_sweep::Error>(())
//! ```

pub mod data;
mod diagnostic;
mod folder;
mod gather;
mod identity;
pub mod journal;
pub mod limits;
pub mod plan;
pub mod python;
mod replay;
pub mod settings;
pub mod signature;
pub mod simulation;
pub mod slurm;
mod split_table;
mod sweep_file;
pub mod work;

pub use folder::{FORMAT, Folder, FolderLock, Snapshot};
pub use gather::gather;
pub use identity::hash;
pub use physweep_records::Error;
pub use plan::Sweep;
pub use replay::Replay;
pub use split_table::SplitTable;
pub use sweep_file::SweepText;
