//! The non-linearities, each with its slope.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::{Select, Simd, SimdBase, SimdFloat, dispatch};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use super::level;
use super::vector::{Vector, for_each_vector};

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

    /// Writes `results`, and leaves in `values` what [`Activation::back`] needs. NaN stays NaN.
    pub fn apply(self, values: &mut [f32], results: &mut [f32]) {
        dispatch!(level(), simd => activate(simd, self, values, results));
    }

    /// Turns what `apply` left into the gradient of its argument, from the gradient of its results.
    pub fn back(self, values: &mut [f32], gradient: &[f32]) {
        dispatch!(level(), simd => carry_back(simd, self, values, gradient));
    }

    /// That of a ReLU of either kind.
    #[inline(always)]
    fn slope<S: Simd, V: Vector<S>>(self, x: V) -> V {
        let leak = if self == Self::LeakyRelu { Self::LEAK } else { 0.0 };
        x.simd_le(0.0).select(V::splat(x.token(), leak), V::splat(x.token(), 1.0))
    }
}

/// A SiLU leaves its slopes, which are dear to work out again. A ReLU leaves its arguments.
#[simd]
fn activate<S: Simd>(simd: S, activation: Activation, values: &mut [f32], results: &mut [f32]) {
    let length = values.len().min(results.len());
    let (values, results) = (&mut values[..length], &mut results[..length]);
    for_each_vector!(length, V<S>, span => {
        let x = V::from_slice(simd, &values[span.clone()]);
        if activation == Activation::Silu {
            let one = V::splat(simd, 1.0);
            let sigmoid = one / (exp(-x) + 1.0);
            let result = x * sigmoid;
            result.mul_add_precise(one - sigmoid, sigmoid).store_slice(&mut values[span.clone()]);
            result.store_slice(&mut results[span]);
        } else {
            (x * activation.slope(x)).store_slice(&mut results[span]);
        }
    });
}

#[simd]
fn carry_back<S: Simd>(simd: S, activation: Activation, values: &mut [f32], gradient: &[f32]) {
    let gradient = &gradient[..values.len()];
    for_each_vector!(values.len(), V<S>, span => {
        let left = V::from_slice(simd, &values[span.clone()]);
        let slope = if activation == Activation::Silu { left } else { activation.slope(left) };
        (V::from_slice(simd, &gradient[span.clone()]) * slope).store_slice(&mut values[span]);
    });
}

/// eˣ to a few parts in 10⁷, from exact operations alone. The argument is held within ±20: a
/// sigmoid is flat out there, and smaller slopes would make denormals of the gradients' squares.
#[inline(always)]
fn exp<S: Simd, V: Vector<S>>(x: V) -> V {
    /// Adding it rounds to a whole number and leaves that, with the exponent's bias, in the low bits.
    const SHIFTER: f32 = 12_582_912.0 + 127.0;
    let limit = V::splat(x.token(), 20.0);
    let x = x.abs().simd_lt(limit).select(x, limit.copysign(x));
    let shifted = x.mul_add_precise(LOG2_E, SHIFTER);
    let rest = (shifted - SHIFTER).mul_add_precise(-LN_2, x);
    let mut series = V::splat(x.token(), 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add_precise(rest, coefficient);
    }
    series * V::from_bits(shifted.to_bits() << 23u32)
}
