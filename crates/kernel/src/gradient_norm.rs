//! The size of a layer's weight gradient, for clipping before the gradient is formed.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch, f32x8};
use fearless_simd_macros::simd;

use super::block::LANES;
use super::{Block, level};

/// The squared norm of `delta · inputᵀ`, bias included: the sum over pairs of
/// rows of their deltas' dot product times their inputs'.
pub fn squared_norm(input: &Block, delta: &Block) -> f32 {
    dispatch!(level(), simd => squared_norm_by_pairs(simd, input, delta))
}

#[simd]
fn squared_norm_by_pairs<S: Simd>(simd: S, input: &Block, delta: &Block) -> f32 {
    let mut total = f32x8::splat(simd, 0.0);
    for first in (0..input.stride()).step_by(LANES) {
        for second in (0..input.stride()).step_by(LANES) {
            let inputs = row_products(simd, input, first, second);
            for (inputs, deltas) in inputs.into_iter().zip(row_products(simd, delta, first, second)) {
                total = (inputs + 1.0).mul_add_precise(deltas, total);
            }
        }
    }
    total.reduce_sum().abs()
}

/// The dot products of eight rows from `first` with eight rows from `second`.
#[inline(always)]
fn row_products<S: Simd>(simd: S, block: &Block, first: usize, second: usize) -> [f32x8<S>; LANES] {
    let mut sums = [f32x8::splat(simd, 0.0); LANES];
    for column in block.columns() {
        let (left, right) = (&column[first..][..LANES], f32x8::from_slice(simd, &column[second..][..LANES]));
        for at in 0..LANES {
            sums[at] = right.mul_add_precise(left[at], sums[at]);
        }
    }
    sums
}
