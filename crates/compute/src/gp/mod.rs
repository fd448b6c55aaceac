//! Gaussian processes: their features, their covariances, and how both are learnt from a training set.

mod approximate;
mod candidate;
mod covariance;
mod dictionary;
mod feature;
mod formula;
mod likelihood;
mod pairs;
mod posterior;
mod screen;
mod search;
#[cfg(test)]
mod tests;
mod training_set;
mod variance;
mod view;

pub use approximate::centre_count;
pub use candidate::{Candidate, Form, MOST_CURVED};
pub use covariance::Covariance;
pub use posterior::Gp;
pub use training_set::{TrainingSet, subsample};
pub use variance::PredictiveVariance;
pub use view::View;
