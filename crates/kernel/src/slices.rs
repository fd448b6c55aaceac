//! Arithmetic on slices that are padded to whole vectors.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch, f32x8};
use fearless_simd_macros::simd;

use super::block::LANES;
use super::level;

/// `sum += part`.
pub fn add(sum: &mut [f32], part: &[f32]) {
    dispatch!(level(), _ => sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += part));
}

pub fn scale(values: &mut [f32], factor: f32) {
    dispatch!(level(), _ => values.iter_mut().for_each(|value| *value *= factor));
}

/// `values = keep × values + distance × heading`.
pub fn advance(values: &mut [f32], keep: f32, distance: f32, heading: &[f32]) {
    dispatch!(level(), simd => advance_on(simd, values, keep, distance, heading));
}

/// On a CPU without fused multiply-adds, the standard `mul_add` can misround a subnormal result.
#[simd]
pub(super) fn advance_on<S: Simd>(simd: S, values: &mut [f32], keep: f32, distance: f32, heading: &[f32]) {
    let (values, rest) = values.as_chunks_mut::<LANES>();
    assert!(rest.is_empty(), "the values are padded to whole vectors");
    for (values, &heading) in values.iter_mut().zip(heading.as_chunks::<LANES>().0) {
        let kept = f32x8::load_array(simd, *values) * keep;
        f32x8::load_array(simd, heading).mul_add_precise(distance, kept).store_slice(values);
    }
}

pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    dispatch!(level(), simd => dot_product(simd, left, right))
}

/// Four sums at once hide the latency of a multiply-add.
#[simd]
fn dot_product<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let (left, right) = (left.as_chunks::<LANES>().0, right[..left.len()].as_chunks::<LANES>().0);
    let ((left_fours, left_rest), (right_fours, right_rest)) =
        (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [f32x8::splat(simd, 0.0); 4];
    for (left, right) in left_fours.iter().zip(right_fours) {
        for at in 0..4 {
            let right = f32x8::load_array(simd, right[at]);
            sums[at] = f32x8::load_array(simd, left[at]).mul_add_precise(right, sums[at]);
        }
    }
    for (&left, &right) in left_rest.iter().zip(right_rest) {
        sums[0] = f32x8::load_array(simd, left).mul_add_precise(f32x8::load_array(simd, right), sums[0]);
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum()
}
