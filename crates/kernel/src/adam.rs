//! How a gradient moves parameters: Adam, or plain descent.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch};
use fearless_simd_macros::simd;

use super::block::{Aligned, zeros};
use super::level;
use super::vector::{Vector, for_each_vector};

pub const BETA1: f64 = 0.9;
pub const BETA2: f64 = 0.999;
pub const EPSILON: f64 = 1e-8;

/// After this many steps without a gradient, momentum is under 5e-8 of what it was: what it
/// would still add is below the rounding of a weight, so the weight is left alone.
pub const STEPS_TO_REST: u32 = 160;

/// Added to every gradient. It is far too small to move a weight, and keeps the moments from
/// decaying into denormals, which are slow on some CPUs.
pub(super) const FLOOR: f32 = 1e-18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Adam,
    Sgd,
}

/// The constants of one step.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub rule: Rule,
    /// The learning rate. It and `epsilon` also turn Adam's sums into unbiased means.
    pub size: f32,
    pub epsilon: f32,
    /// What is left of each moment since its last update.
    pub first_decay: f32,
    pub second_decay: f32,
    /// The share of each parameter that weight decay leaves.
    pub keep: f32,
}

/// Adam's decaying sums of a gradient and of its square.
pub struct Moments {
    pub(super) first: Aligned,
    pub(super) second: Aligned,
}

impl Moments {
    pub fn new(length: usize) -> Self {
        Self { first: zeros(length), second: zeros(length) }
    }

    /// One step on parameters that are padded to whole vectors.
    pub fn step(&mut self, values: &mut [f32], gradient: &[f32], pace: &Pace) {
        dispatch!(level(), simd => step(simd, self, values, gradient, pace));
    }

    /// Where momentum alone takes the parameters. It stays the same until the next gradient.
    pub fn heading(&self, epsilon: f32, heading: &mut [f32]) {
        dispatch!(level(), simd => write_heading(simd, self, epsilon, heading));
    }
}

#[inline(always)]
pub(super) fn apply<S: Simd, V: Vector<S>>(
    gradient: V,
    pace: &Pace,
    values: &mut [f32],
    first: &mut [f32],
    second: &mut [f32],
) {
    let simd = gradient.token();
    let direction = if pace.rule == Rule::Adam {
        let mean = V::from_slice(simd, first).mul_add_precise(pace.first_decay, gradient);
        let square = V::from_slice(simd, second).mul_add_precise(pace.second_decay, gradient * gradient);
        mean.store_slice(first);
        square.store_slice(second);
        mean / (square.sqrt() + pace.epsilon)
    } else {
        gradient
    };
    direction.mul_add_precise(-pace.size, V::from_slice(simd, values) * pace.keep).store_slice(values);
}

#[simd]
fn step<S: Simd>(simd: S, moments: &mut Moments, values: &mut [f32], gradient: &[f32], pace: &Pace) {
    let (pace, first, second) = (*pace, &mut *moments.first, &mut *moments.second);
    for_each_vector!(values.len(), V<S>, span => {
        let gradient = V::from_slice(simd, &gradient[span.clone()]) + FLOOR;
        apply(gradient, &pace, &mut values[span.clone()], &mut first[span.clone()], &mut second[span]);
    });
}

#[simd]
fn write_heading<S: Simd>(simd: S, moments: &Moments, epsilon: f32, heading: &mut [f32]) {
    let (first, second) = (&moments.first[..heading.len()], &moments.second[..heading.len()]);
    for_each_vector!(heading.len(), V<S>, span => {
        let root = V::from_slice(simd, &second[span.clone()]).sqrt();
        (V::from_slice(simd, &first[span.clone()]) / (root + epsilon)).store_slice(&mut heading[span]);
    });
}
