//! Methods: the ways to turn training rows into a model.

mod blend;
pub mod calibrated;
mod interface;
mod linear;
pub(crate) mod neural;
mod prior;
mod saved;

pub use interface::{
    Configure, Cost, Fit, Job, Learner, Method, Model, Observer, Progress, Search, Unobserved,
};
pub use saved::{Saved, decode, encode, fingerprint};

pub(crate) const BUILT_IN: &[&Method] = &[
    &prior::METHOD,
    &calibrated::METHOD,
    &neural::manual::NAIVE,
    &neural::manual::FUSION,
    &neural::manual::RESIDUAL,
    &neural::manual::REGULARIZED,
    &neural::manual::EMBEDDED,
    &neural::physics_nas::METHOD,
    &neural::adaptive_nas::METHOD,
    &neural::random::RANDOM_NAS,
    &neural::random::RANDOM_SEARCH,
    &neural::manual::GRAPH,
    &neural::classifier::PHYSICS_FEATURE,
    &neural::classifier::RAW_MLP,
    &linear::METHOD,
    &blend::GP,
    &blend::AUTO,
];
