//! Gaussian processes: their features, their covariances, and how both are learnt from a sample.

mod approximate;
mod covariance;
mod dictionary;
mod doubt;
mod evidence;
mod feature;
mod formula;
mod pairs;
mod posterior;
mod recipe;
mod sample;
mod screen;
mod search;
#[cfg(test)]
mod tests;
mod view;

pub use approximate::centre_count;
pub use covariance::Covariance;
pub use doubt::Doubt;
pub use posterior::Process;
pub use recipe::{Form, MOST_CURVED, Recipe};
pub use sample::{Sample, spread};
pub use view::View;
