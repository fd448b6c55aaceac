//! Dense linear algebra in double precision.
//!
//! Sums have a fixed order and no multiply-add is fused, so all vector levels give the same bits.

mod cholesky;
mod minimise;
mod panel;
mod strips;
#[cfg(test)]
mod tests;
mod triangle;
mod vector;

pub use cholesky::Cholesky;
pub use minimise::minimise;
pub use panel::{LANES, Lanes, Panel, Vectors, zero_vectors};
pub use strips::{BAND, Tile};
pub use triangle::Triangle;
pub use vector::{add_scaled, dot, highest, mean, mean_square, quantile};
