//! Gaussian processes: their features, their covariances, and how both are learnt from a training set.

mod approximate;
mod candidate;
mod covariance;
mod dictionary;
mod feature;
mod format_1;
mod likelihood;
mod modulation;
mod outliers;
mod pairs;
mod points;
mod posterior;
mod sampler;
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
pub use posterior::{Conditioned, Gp, add_predictions};
pub use sampler::{THINNING, WARM_UP};
pub use search::search;
pub use training_set::{Columns, TrainingSet, subsample};
pub use variance::PredictiveVariance;
pub use view::View;
