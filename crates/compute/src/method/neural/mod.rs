//! The methods that train a network.

pub mod classifier;
mod cost;
pub mod manual;
pub mod physics_nas;
mod recipe;
mod settings;
