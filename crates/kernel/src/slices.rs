//! Arithmetic on slices that are padded to whole vectors.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch, f32x8};
use fearless_simd_macros::simd;

use super::block::LANES;
use super::level;
use super::vector::for_each_vector;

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
    let length = values.len().min(heading.len());
    let (values, heading) = (&mut values[..length], &heading[..length]);
    for_each_vector!(length, V<S>, span => {
        let kept = V::from_slice(simd, &values[span.clone()]) * keep;
        let heading = V::from_slice(simd, &heading[span.clone()]);
        heading.mul_add_precise(distance, kept).store_slice(&mut values[span]);
    });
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
