//! Data sets, and what is done to them before any learning: splitting and scaling.

mod affine;
pub mod copies;
pub(crate) mod reweighting;
pub mod rows;
pub mod split;

pub use affine::Affine;
