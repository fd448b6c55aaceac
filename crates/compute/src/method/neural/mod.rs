//! The methods that train a network.

pub mod classifier;
mod cost;
pub mod manual;
mod paper;
pub mod searched;
mod settings;
#[cfg(test)]
mod tests;
mod trainer;
mod tuned;
