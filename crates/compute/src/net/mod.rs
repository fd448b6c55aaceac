//! Networks. Manual, searched or a classifier, each is one [`Graph`] with one forward pass, one
//! backward pass and one training loop.

pub(crate) mod architecture;
mod batch;
pub(crate) mod build;
mod double;
mod edge_pass;
#[cfg(test)]
mod golden_tests;
mod gradient;
#[cfg(test)]
mod gradient_tests;
mod graph;
mod loss;
mod network;
mod optimiser;
mod pass;
mod probe;
pub(crate) mod scaled;
pub(crate) mod schedule;
pub(crate) mod search;
mod state;
pub(crate) mod train;

pub use graph::{Edge, Graph, Operation};
pub(crate) use loss::Objective;
pub use network::{Input, InputColumns, Network, Operand, Units};
