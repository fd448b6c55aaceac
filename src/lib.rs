//! Sweeps of models that blend imperfect physics with learning.

mod cli;

pub use cli::main;
pub use physweep_compute as compute;
