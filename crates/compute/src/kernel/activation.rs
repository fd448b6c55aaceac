//! The non-linearities, each with its slope.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, dispatch, f32x8};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use super::block::LANES;
use super::level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    Relu,
    LeakyRelu,
    /// x·sigmoid(x).
    Silu,
}

impl Activation {
    /// The slope of [`Activation::LeakyRelu`] below zero.
    pub const LEAK: f32 = 0.01;

    /// Replaces `values`, and writes the derivative at each to `slopes`. NaN stays NaN.
    pub(crate) fn apply(self, values: &mut [f32], slopes: &mut [f32]) {
        dispatch!(level(), simd => activate(simd, self, values, slopes));
    }
}

#[simd]
fn activate<S: Simd>(simd: S, activation: Activation, values: &mut [f32], slopes: &mut [f32]) {
    let leak = f32x8::splat(simd, if activation == Activation::LeakyRelu { Activation::LEAK } else { 0.0 });
    let one = f32x8::splat(simd, 1.0);
    for (values, slopes) in values.chunks_exact_mut(LANES).zip(slopes.chunks_exact_mut(LANES)) {
        let x = f32x8::from_slice(simd, values);
        let (value, slope) = match activation {
            Activation::Relu | Activation::LeakyRelu => {
                let slope = x.simd_le(0.0).select(leak, one);
                (x * slope, slope)
            }
            Activation::Silu => {
                let sigmoid = one / (exp(-x) + 1.0);
                let value = x * sigmoid;
                (value, value.mul_add_precise(one - sigmoid, sigmoid))
            }
        };
        value.store_slice(values);
        slope.store_slice(slopes);
    }
}

/// eˣ to a few parts in 10⁷, from exact operations alone. The argument is held within ±20: a
/// sigmoid is flat out there, and smaller slopes would make denormals of the gradients' squares.
#[inline(always)]
fn exp<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    /// Adding it rounds to a whole number and leaves that, with the exponent's bias, in the low bits.
    const SHIFTER: f32 = 12_582_912.0 + 127.0;
    let limit = f32x8::splat(x.simd, 20.0);
    let x = x.abs().simd_lt(limit).select(x, limit.copysign(x));
    let shifted = x.mul_add_precise(LOG2_E, SHIFTER);
    let rest = (shifted - SHIFTER).mul_add_precise(-LN_2, x);
    let mut series = f32x8::splat(x.simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add_precise(rest, coefficient);
    }
    series * f32x8::from_bits(shifted.to_bits() << 23u32)
}
