//! Sweep file → plan → workers → journal.

pub mod data;
mod folder;
mod gather;
mod identity;
pub mod journal;
pub mod limits;
mod mistake;
pub mod plan;
mod replay;
pub mod settings;
pub mod simulation;
pub mod slurm;
mod sweep_file;
pub mod work;

pub use folder::{FORMAT, Folder, Snapshot, Turn};
pub use gather::gather;
pub use identity::hash;
pub use physweep_records::Error;
pub use plan::Sweep;
pub use replay::Replay;
pub use sweep_file::SweepText;
