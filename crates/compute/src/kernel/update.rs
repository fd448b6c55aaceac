//! A layer's weight gradient, applied tile by tile and never stored whole.
//!
//! A tile's sums keep the multipliers busy and Adam keeps the divider busy, so each tile is summed
//! while the one before it is applied.

use std::ops::Range;

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdMask, dispatch, f32x8, f32x16};
use fearless_simd_macros::simd;

use super::adam::{self, FLOOR, Moments, Pace, STEPS_TO_REST};
use super::block::{Aligned, LANES, zeros};
use super::transpose::{STRIP, strips};
use super::{Block, Vector, Weights, level};

const TILE: usize = 4;

/// Room to update layers up to some width, from batches up to some size.
pub struct Scratch {
    strips: Aligned,
    moving: Vec<u32>,
}

impl Scratch {
    pub fn new(widest: usize, rows: usize) -> Self {
        let strips = zeros((widest + 1).next_multiple_of(STRIP) * rows.next_multiple_of(LANES));
        Self { strips, moving: vec![0; widest + 1] }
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
    let whole_strips = layer.weights.stride() / STRIP * STRIP;
    update_columns::<S, f32x16<S>>(simd, &mut layer, moving, 0..whole_strips, &scratch.strips, delta, &pace);
    let rest = whole_strips..layer.weights.stride();
    update_columns::<S, f32x8<S>>(simd, &mut layer, moving, rest, &scratch.strips, delta, &pace);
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
fn update_columns<S: Simd, V: Vector<S>>(
    simd: S,
    layer: &mut Layer,
    moving: &[u32],
    columns: Range<usize>,
    strips: &[f32],
    delta: &Block,
    pace: &Pace,
) {
    if columns.is_empty() {
        return;
    }
    let stride = layer.weights.stride();
    let values = &mut *layer.weights.values;
    let (means, squares) =
        (&mut layer.moments.first[..values.len()], &mut layer.moments.second[..values.len()]);
    // A start past the weights marks a place in a tile that holds no unit.
    let nowhere = usize::MAX / 2;
    let mut waiting = [(V::splat(simd, 0.0), nowhere); TILE];
    let pairs = delta.stride() / 2;
    let pairs_a_turn = pairs / TILE;
    for units in moving.chunks(TILE) {
        let (mut deltas, mut starts) =
            ([&delta.column(0).as_chunks::<2>().0[..pairs]; TILE], [nowhere; TILE]);
        for (at, &unit) in units.iter().enumerate() {
            deltas[at] = &delta.column(unit as usize).as_chunks().0[..pairs];
            starts[at] = unit as usize * stride;
        }
        for first in columns.clone().step_by(STRIP) {
            let strip = &strips[first * delta.stride()..].as_chunks::<{ 2 * STRIP }>().0[..pairs];
            let mut sums = [V::splat(simd, FLOOR); TILE];
            for (turn, &(gradient, start)) in waiting.iter().enumerate() {
                for pair in turn * pairs_a_turn..pairs.min((turn + 1) * pairs_a_turn) {
                    for row in 0..2 {
                        let inputs = V::from_slice(simd, &strip[pair][row * STRIP..][..V::LEN]);
                        for at in 0..TILE {
                            sums[at] = inputs.mul_add_precise(deltas[at][pair][row], sums[at]);
                        }
                    }
                }
                apply_at(gradient, start, pace, values, means, squares);
            }
            for at in 0..TILE {
                waiting[at] = (sums[at], starts[at] + first);
            }
        }
    }
    for (gradient, start) in waiting {
        apply_at(gradient, start, pace, values, means, squares);
    }
}

#[inline(always)]
fn apply_at<S: Simd, V: Vector<S>>(
    gradient: V,
    start: usize,
    pace: &Pace,
    values: &mut [f32],
    means: &mut [f32],
    squares: &mut [f32],
) {
    let end = start.wrapping_add(V::LEN);
    if let Some(values) = values.get_mut(start..end) {
        adam::apply(gradient, pace, values, &mut means[start..end], &mut squares[start..end]);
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
