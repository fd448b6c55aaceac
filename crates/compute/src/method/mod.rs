//! Methods: the ways to turn training rows into a model.

mod interface;
mod prior;

pub use interface::{
    Configure, Cost, Fit, Job, Learner, Method, Model, Observer, Progress, Search, Unobserved, decode, encode,
};

pub(crate) const BUILT_IN: &[&Method] = &[&prior::METHOD];
