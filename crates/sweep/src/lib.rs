//! Sweep file → plan → workers → journal.

pub mod data;
mod error;
mod file;
mod folder;
mod gather;
mod identity;
pub mod journal;
pub mod limits;
pub mod model;
pub mod plan;
mod replay;
pub mod settings;
pub mod simulation;
pub mod slurm;
pub mod work;

pub use error::Error;
pub use file::SweepText;
pub use folder::{FORMAT, Folder, Snapshot, Turn, write_atomically};
pub use gather::gather;
pub use identity::hash;
pub use plan::Sweep;
pub use replay::Replay;
