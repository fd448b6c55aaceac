//! A layer's weight gradient, applied tile by tile while it is still in registers.

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdMask, dispatch, f32x8, f32x16};
use fearless_simd_macros::simd;

use super::adam::{self, Moments, Pace, STEPS_TO_REST};
use super::block::{Aligned, LANES, zeros};
use super::transpose::{STRIP, strips};
use super::{Block, Vector, Weights, level};

const TILE: usize = 4;

/// Room to update layers up to some width, from batches up to some size.
pub struct Scratch {
    strips: Aligned,
    /// A tile's deltas, as `[row][unit]`.
    deltas: Vec<[f32; TILE]>,
    moving: Vec<u32>,
}

impl Scratch {
    pub fn new(widest: usize, rows: usize) -> Self {
        let strips = zeros((widest + 1).next_multiple_of(STRIP) * rows.next_multiple_of(LANES));
        Self { strips, deltas: vec![[0.0; TILE]; rows], moving: vec![0; widest + 1] }
    }
}

/// How long a unit has gone without a gradient. A dead ReLU's weights cost nothing once at rest.
#[derive(Clone, Copy)]
pub struct Rest {
    idle_steps: u32,
    /// The decay that its second moments missed meanwhile.
    missed_decay: f32,
}

impl Default for Rest {
    fn default() -> Self {
        Self { idle_steps: STEPS_TO_REST, missed_decay: 1.0 }
    }
}

/// A layer's weights with their optimiser's state.
pub struct Layer<'a> {
    pub weights: &'a mut Weights,
    pub moments: &'a mut Moments,
    pub rest: &'a mut [Rest],
}

/// One step along the gradient `delta · inputᵀ`.
pub fn update(layer: Layer, input: &Block, delta: &Block, pace: &Pace, scratch: &mut Scratch) {
    dispatch!(level(), simd => update_layer(simd, layer, input, delta, *pace, scratch));
}

#[simd]
fn update_layer<S: Simd>(
    simd: S,
    mut layer: Layer,
    input: &Block,
    delta: &Block,
    pace: Pace,
    scratch: &mut Scratch,
) {
    let moving = find_moving(simd, &mut layer, delta, &pace, &mut scratch.moving);
    if moving.is_empty() {
        return;
    }
    strips(simd, input, &mut scratch.strips);
    let stride = layer.weights.stride();
    let deltas = &mut scratch.deltas[..delta.rows()];
    for units in moving.chunks(TILE) {
        for (at, &unit) in units.iter().enumerate() {
            for (row, &value) in deltas.iter_mut().zip(delta.column(unit as usize)) {
                row[at] = value;
            }
        }
        let strips = scratch.strips.chunks_exact(STRIP * input.stride());
        for (first, strip) in (0..stride).step_by(STRIP).zip(strips) {
            if stride - first >= STRIP {
                update_tile::<S, f32x16<S>>(simd, &mut layer, units, first, strip, deltas, &pace);
            } else {
                update_tile::<S, f32x8<S>>(simd, &mut layer, units, first, strip, deltas, &pace);
            }
        }
    }
}

/// The units that have a gradient, momentum or weight decay.
#[inline(always)]
fn find_moving<'a, S: Simd>(
    simd: S,
    layer: &mut Layer,
    delta: &Block,
    pace: &Pace,
    moving: &'a mut [u32],
) -> &'a [u32] {
    let stride = layer.weights.stride();
    let mut count = 0;
    for (unit, (rest, deltas)) in layer.rest.iter_mut().zip(delta.columns()).enumerate() {
        let mut pushed = pace.keep != 1.0;
        for deltas in deltas.chunks_exact(LANES) {
            pushed |= f32x8::from_slice(simd, deltas).simd_eq(0.0).any_false();
        }
        rest.idle_steps = if pushed { 0 } else { STEPS_TO_REST.min(rest.idle_steps + 1) };
        if rest.idle_steps == STEPS_TO_REST {
            rest.missed_decay = (rest.missed_decay * pace.second_decay).max(1e-10);
            continue;
        }
        if rest.missed_decay != 1.0 {
            for square in &mut layer.moments.second[unit * stride..][..stride] {
                *square *= rest.missed_decay;
            }
            rest.missed_decay = 1.0;
        }
        moving[count] = unit as u32;
        count += 1;
    }
    &moving[..count]
}

#[inline(always)]
fn update_tile<S: Simd, V: Vector<S>>(
    simd: S,
    layer: &mut Layer,
    units: &[u32],
    first: usize,
    strip: &[f32],
    deltas: &[[f32; TILE]],
    pace: &Pace,
) {
    let mut sums = [V::splat(simd, 0.0); TILE];
    for (inputs, deltas) in strip.chunks_exact(STRIP).zip(deltas) {
        let inputs = V::from_slice(simd, &inputs[..V::LEN]);
        for at in 0..TILE {
            sums[at] = inputs.mul_add_precise(deltas[at], sums[at]);
        }
    }
    let stride = layer.weights.stride();
    let values = &mut *layer.weights.values;
    let length = values.len();
    let (means, squares) = (&mut layer.moments.first[..length], &mut layer.moments.second[..length]);
    for (at, sum) in sums.into_iter().enumerate() {
        if let Some(&unit) = units.get(at) {
            let start = unit as usize * stride + first;
            let end = start + V::LEN;
            adam::apply(sum, pace, &mut values[start..end], &mut means[start..end], &mut squares[start..end]);
        }
    }
}

/// The squared norm of that gradient, bias included, without forming it: the sum over pairs of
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
