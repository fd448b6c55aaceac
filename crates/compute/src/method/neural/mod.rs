//! The methods that train a network.

pub mod adaptive_nas;
pub mod classifier;
mod cost;
pub mod manual;
pub mod physics_nas;
pub mod random;
mod settings;
#[cfg(test)]
mod tests;
mod trainer;
mod validation;
