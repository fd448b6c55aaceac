//! A layer's weight gradient, applied while it is still in registers.

mod narrow;
mod wide;

use fearless_simd::{Simd, SimdBase, SimdMask};
use fearless_simd_macros::simd;

use self::wide::BLOCK;
use crate::adam::{self, Moments, Pace};
use crate::block::{Aligned, LANES, zeros};
use crate::rest::Rest;
use crate::shape::{Shape, dispatch_shaped};
use crate::transpose::to_rows;
use crate::vector::{Vector, for_each_vector, is_wide};
use crate::{Block, Weights};

/// Room to update layers up to some width, from batches up to some size.
pub struct Scratch {
    /// The layer's input, a row a sample, laid out as a unit's weights are.
    inputs: Aligned,
    /// A block of units' sums over the blocks of rows so far.
    partial: Aligned,
}

impl Scratch {
    pub fn new(widest: usize, rows: usize) -> Self {
        let pitch = pitch(widest + 1);
        let partial = zeros(if rows > BLOCK { BLOCK * pitch } else { 0 });
        Self { inputs: zeros(pitch * rows.next_multiple_of(LANES)), partial }
    }
}

/// The distance between the rows of a [`Scratch`], so that each begins on a cache line.
#[inline(always)]
fn pitch(stride: usize) -> usize {
    stride.next_multiple_of(16)
}

/// A layer's weights with their optimiser's state.
pub struct Layer<'a> {
    pub weights: &'a mut Weights,
    pub moments: &'a mut Moments,
    pub rest: &'a mut [Rest],
}

/// One step along the gradient `delta · inputᵀ`.
pub fn update(layer: Layer, input: &Block, delta: &Block, pace: &Pace, scratch: &mut Scratch) {
    let shape = Shape { stride: layer.weights.stride(), rows: delta.stride() };
    dispatch_shaped!(update_layer(shape, layer, input, delta, pace, scratch));
}

/// The two factors of a weight gradient.
#[derive(Clone, Copy)]
struct Gradient<'a> {
    shape: Shape,
    /// Row by row.
    inputs: &'a [f32],
    /// Unit by unit.
    deltas: &'a [f32],
}

/// The weights and moments of one unit or of all.
struct Parameters<'a> {
    values: &'a mut [f32],
    means: &'a mut [f32],
    squares: &'a mut [f32],
}

impl Parameters<'_> {
    #[inline(always)]
    fn part(&mut self, first: usize, length: usize) -> Parameters<'_> {
        Parameters {
            values: &mut self.values[first..][..length],
            means: &mut self.means[first..][..length],
            squares: &mut self.squares[first..][..length],
        }
    }

    #[inline(always)]
    fn step<S: Simd, V: Vector<S>>(&mut self, gradient: V, first: usize, pace: &Pace) {
        let part = self.part(first, V::LEN);
        adam::apply(gradient, pace, part.values, part.means, part.squares);
    }
}

#[simd]
fn update_layer<S: Simd, const STRIDE: usize, const ROWS: usize>(
    simd: S,
    shape: Shape,
    layer: Layer,
    input: &Block,
    delta: &Block,
    pace: &Pace,
    scratch: &mut Scratch,
) {
    let shape @ Shape { stride, rows } = shape.or_constant::<STRIDE, ROWS>();
    let (pace, length) = (*pace, layer.weights.values.len());
    to_rows(simd, input, shape, pitch(stride), &mut scratch.inputs);
    let gradient =
        Gradient { shape, inputs: &scratch.inputs[..rows * pitch(stride)], deltas: delta.values() };
    let all = Parameters {
        values: &mut layer.weights.values,
        means: &mut layer.moments.first[..length],
        squares: &mut layer.moments.second[..length],
    };
    // Where a unit has four vectors of weights at most, a mispredicted branch costs more than skipping rows saves.
    if stride <= if is_wide::<S>() { 64 } else { 32 } {
        narrow::update(simd, all, layer.rest, gradient, &pace);
    } else {
        wide::update(simd, all, layer.rest, gradient, &pace, &mut scratch.partial);
    }
}

#[inline(always)]
fn any_not_zero<S: Simd>(simd: S, deltas: &[f32]) -> bool {
    let mut any = false;
    for_each_vector!(deltas.len(), V<S>, span => {
        any |= V::from_slice(simd, &deltas[span]).simd_eq(0.0).any_false();
    });
    any
}
