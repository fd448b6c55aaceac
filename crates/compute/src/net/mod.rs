//! Networks. Manual, searched or a classifier, each is one [`Graph`] with one forward pass, one
//! backward pass and one training loop.

pub(crate) mod architecture;
mod batch;
pub(crate) mod build;
mod departure;
mod double;
mod edge_pass;
mod ensemble;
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
#[cfg(test)]
mod scaled_tests;
pub(crate) mod schedule;
pub(crate) mod search;
pub(crate) mod stages;
mod state;
pub(crate) mod train;
mod transform;
mod units;

pub use graph::{Edge, Graph, Operation};
pub(crate) use loss::Objective;
pub use network::{Input, InputColumns, Network};
pub use transform::InputTransform;
pub(crate) use transform::Preprocessing;
pub(crate) use units::with_fitted_prior;
pub use units::{Operand, Units};
