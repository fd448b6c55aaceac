//! The arithmetic of training, on vector instructions picked at run time.
//!
//! Every sum has a fixed order and every multiply-add is fused, so all levels give the same bits.
//! The kernels take long to compile, and so have a crate of their own.
//!
//! ```
//! use physweep_kernel::{Block, Weights, dense};
//!
//! // One unit whose two weights and bias are all 2, on a batch of four rows of ones.
//! let weights = Weights::from_fn(2, 1, |_, _| 2.0);
//! let (mut input, mut output) = (Block::new(2, 4), Block::new(1, 4));
//! input.values_mut().fill(1.0);
//! dense::forward(&weights, &input, &mut output, &mut dense::Scratch::new(2));
//! assert_eq!(output.column(0)[..4], [6.0; 4]);
//! ```

pub mod activation;
pub mod adam;
mod block;
pub mod dense;
pub mod gradient_norm;
mod level;
pub mod norm;
pub mod rest;
mod shape;
pub mod slices;
#[cfg(test)]
mod tests;
pub mod transpose;
pub mod update;
mod vector;
mod weights;

pub use activation::Activation;
pub use block::{Aligned, Block, zeros};
pub use level::{level, level_name, limit_level};
pub use weights::Weights;
