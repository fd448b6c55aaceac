//! The arithmetic of training, on vector instructions picked at run time.
//!
//! Every sum has a fixed order and every multiply-add is fused, so all levels give the same bits.

pub(crate) mod activation;
pub(crate) mod adam;
mod block;
pub(crate) mod dense;
pub(crate) mod gradient_norm;
mod level;
pub(crate) mod norm;
pub(crate) mod rest;
mod shape;
pub(crate) mod slices;
#[cfg(test)]
mod tests;
pub(crate) mod transpose;
pub(crate) mod update;
mod weights;

pub use activation::Activation;
pub use block::Block;
pub(crate) use level::level;
pub use level::{level_name, limit_level};
pub use weights::Weights;

/// A vector of `f32`, of any width.
trait Vector<S: fearless_simd::Simd>: fearless_simd::SimdFloat<S, Element = f32> {}

impl<S: fearless_simd::Simd, V: fearless_simd::SimdFloat<S, Element = f32>> Vector<S> for V {}
