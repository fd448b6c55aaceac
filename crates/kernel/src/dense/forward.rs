//! The forward product.

use fearless_simd::{Simd, f32x8, f32x16};
use fearless_simd_macros::simd;

use super::{GROUP, Scratch, Terms, lines};
use crate::shape::{Shape, dispatch_shaped};
use crate::vector::{Vector, is_wide};
use crate::{Block, Weights};

/// A tile of this many units needs a constant stride, or their addresses would not fit the registers.
const TALL: usize = 16;

/// `output = weights · input + bias`.
pub fn forward(weights: &Weights, input: &Block, output: &mut Block, scratch: &mut Scratch) {
    let shape = Shape { stride: weights.stride(), rows: input.stride() };
    dispatch_shaped!(multiply(shape, weights, input, output, scratch));
}

#[simd]
fn multiply<S: Simd, const STRIDE: usize, const ROWS: usize>(
    simd: S,
    shape: Shape,
    weights: &Weights,
    input: &Block,
    output: &mut Block,
    Scratch { terms, .. }: &mut Scratch,
) {
    let (shape, is_tall) = (shape.or_constant::<STRIDE, ROWS>(), STRIDE != 0 && is_wide::<S>());
    for row in (0..shape.rows).step_by(GROUP) {
        let (input, output) = (input.values(), &mut output.values_mut()[row..]);
        if shape.rows - row < GROUP {
            multiply_group::<S, f32x8<S>, 8>(simd, shape, is_tall, weights, (input, row), output, terms);
        } else if const { is_wide::<S>() } {
            multiply_group::<S, f32x16<S>, 8>(simd, shape, is_tall, weights, (input, row), output, terms);
        } else {
            multiply_group::<S, f32x16<S>, 6>(simd, shape, is_tall, weights, (input, row), output, terms);
        }
    }
}

#[inline(always)]
fn multiply_group<S: Simd, V: Vector<S>, const TILE: usize>(
    simd: S,
    Shape { stride, rows }: Shape,
    is_tall: bool,
    weights: &Weights,
    (input, row): (&[f32], usize),
    output: &mut [f32],
    terms: &mut Terms,
) {
    let vectors = input.chunks_exact(rows).map(|column| V::from_slice(simd, &column[row..][..V::LEN]));
    let bias = terms.gather(vectors, 1, |vector| [vector]);
    terms.values[bias * GROUP..][..V::LEN].fill(1.0);
    terms.offsets[bias] = weights.inputs() as u32;

    let (units, values, mut first) = (weights.outputs(), &*weights.values, 0);
    while is_tall && units >= TALL && first + TILE < units {
        // The last tile may overlap the one before it.
        first = first.min(units - TALL);
        let values = &values[first * stride..][..TALL * stride];
        let sums: [[V; 1]; TALL] = terms.sum(simd, bias + 1, |at, offset| {
            V::splat(simd, values[offset..][..(TALL - 1) * stride + 1][at * stride])
        });
        let output = &mut output[first * rows..][..(TALL - 1) * rows + V::LEN];
        for at in 0..TALL {
            sums[at][0].store_slice(&mut output[at * rows..][..V::LEN]);
        }
        first += TALL;
    }
    for first in (first..units).step_by(TILE) {
        let lines = lines::<TILE>(values, stride, units - first, |at| (first + at) * stride);
        let sums: [[V; 1]; TILE] = terms.sum(simd, bias + 1, |at, offset| V::splat(simd, lines[at][offset]));
        for (unit, [sum]) in (first..units).zip(sums) {
            sum.store_slice(&mut output[unit * rows..][..V::LEN]);
        }
    }
}
