//! The gradient with respect to a layer's input.

use fearless_simd::{Bytes, Simd, SimdBase, SimdCombine, SimdMask, SimdSplit, f32x8, f32x16, u64x8};
use fearless_simd_macros::simd;

use super::{GROUP, Scratch, lines};
use crate::shape::{Shape, dispatch_shaped};
use crate::vector::{Vector, is_wide};
use crate::{Block, Weights};

/// What is known of the block that takes a gradient.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    /// The layer's input, where its zeros need no gradient. Columns of them are left as they are.
    pub rectified: Option<&'a Block>,
    /// Whether it holds a gradient to add to.
    pub begun: bool,
}

/// Adds `weightsᵀ · delta` to `gradient`, or begins it with that.
pub fn backward(
    weights: &Weights,
    delta: &Block,
    destination: Destination,
    gradient: &mut Block,
    scratch: &mut Scratch,
) {
    let shape = Shape { stride: weights.stride(), rows: delta.stride() };
    dispatch_shaped!(multiply(shape, weights, delta, destination, gradient, scratch));
}

#[simd]
fn multiply<S: Simd, const STRIDE: usize, const ROWS: usize>(
    simd: S,
    shape: Shape,
    weights: &Weights,
    delta: &Block,
    destination: Destination,
    gradient: &mut Block,
    scratch: &mut Scratch,
) {
    let shape = shape.or_constant::<STRIDE, ROWS>();
    for row in (0..shape.rows).step_by(GROUP) {
        let group = Group { simd, shape, weights, delta, destination, row };
        let (gradient, is_short) = (&mut gradient.values_mut()[row..], shape.rows - row < GROUP);
        if const { !is_wide::<S>() } {
            match is_short {
                true => group.by_columns::<f32x8<S>, 8>(gradient, scratch),
                false => group.by_columns::<f32x16<S>, 6>(gradient, scratch),
            }
        } else if is_short {
            group.by_pairs::<f32x8<S>, 1>(
                gradient,
                scratch,
                |rows| {
                    let (low, high) = rows.interleave(rows);
                    [low.combine(high)]
                },
                |[pairs]| {
                    let (low, high) = pairs.split();
                    low.deinterleave(high)
                },
            );
        } else {
            group.by_pairs::<f32x16<S>, 2>(
                gradient,
                scratch,
                |rows| rows.interleave(rows).into(),
                |[low, high]| low.deinterleave(high),
            );
        }
    }
}

/// The product for the vector of rows from `row`.
#[derive(Clone, Copy)]
struct Group<'a, S> {
    simd: S,
    shape: Shape,
    weights: &'a Weights,
    delta: &'a Block,
    destination: Destination<'a>,
    row: usize,
}

impl<S: Simd> Group<'_, S> {
    #[inline(always)]
    fn by_columns<V: Vector<S>, const TILE: usize>(self, gradient: &mut [f32], scratch: &mut Scratch) {
        let (simd, wanted) = (self.simd, self.list_wanted::<V>(false, scratch));
        let count = scratch.terms.gather(self.vectors::<V>(self.delta), self.shape.stride, |rows| [rows]);
        for columns in scratch.wanted[..wanted].chunks(TILE) {
            let lines = self.lines::<TILE>(columns);
            let sums: [[V; 1]; TILE] =
                scratch.terms.sum(simd, count, |at, offset| V::splat(simd, lines[at][offset]));
            for (&column, [sum]) in columns.iter().zip(sums) {
                let place = &mut gradient[column as usize * self.shape.rows..][..V::LEN];
                self.total(sum, place).store_slice(place);
            }
        }
    }

    /// Two neighbouring weights come with one load. A vector then holds two columns of eight rows:
    /// `doubled` repeats each row, and `parted` takes the columns apart again.
    #[inline(always)]
    fn by_pairs<V: Vector<S>, const PARTS: usize>(
        self,
        gradient: &mut [f32],
        scratch: &mut Scratch,
        doubled: impl Fn(V) -> [f32x16<S>; PARTS],
        parted: impl Fn([f32x16<S>; PARTS]) -> (V, V),
    ) {
        const TILE: usize = 8;
        let (simd, rows, wanted) = (self.simd, self.shape.rows, self.list_wanted::<V>(true, scratch));
        let count = scratch.terms.gather(self.vectors::<V>(self.delta), self.shape.stride, doubled);
        for columns in scratch.wanted[..wanted].chunks(TILE) {
            let lines = self.lines::<TILE>(columns);
            let sums: [_; TILE] = scratch.terms.sum(simd, count, |at, offset| {
                let pair: [f32; 2] = [lines[at][offset], lines[at][offset + 1]];
                u64x8::splat(simd, bytemuck::cast(pair)).bitcast()
            });
            for (&column, sums) in columns.iter().zip(sums) {
                // Where the second column is not wanted, it goes to the place of the first, which overwrites it.
                let (column, (first, second)) = (column as usize, parted(sums));
                let next = column + usize::from(scratch.is_wanted[column + 1]);
                let first = self.total(first, &gradient[column * rows..][..V::LEN]);
                let place = &mut gradient[next * rows..][..V::LEN];
                self.total(second, place).store_slice(place);
                first.store_slice(&mut gradient[column * rows..][..V::LEN]);
            }
        }
    }

    /// Lists the wanted columns, and returns their count. In pairs, the one after a listed one goes with it.
    #[inline(always)]
    fn list_wanted<V: Vector<S>>(self, in_pairs: bool, scratch: &mut Scratch) -> usize {
        let (wanted, is_wanted, width) =
            (&mut *scratch.wanted, &mut *scratch.is_wanted, self.weights.inputs());
        is_wanted[width] = false;
        let Some(input) = self.destination.rectified else {
            let step = 1 + usize::from(in_pairs);
            let wanted = &mut wanted[..width.div_ceil(step)];
            is_wanted[..width].fill(true);
            wanted.iter_mut().zip(0..).for_each(|(place, at)| *place = at * step as u32);
            return wanted.len();
        };
        let (mut count, mut is_listed) = (0, false);
        for (column, (is_wanted, vector)) in is_wanted.iter_mut().zip(self.vectors::<V>(input)).enumerate() {
            *is_wanted = vector.simd_eq(0.0).any_false();
            is_listed = *is_wanted & !(in_pairs & is_listed);
            wanted[count] = column as u32;
            count += usize::from(is_listed);
        }
        count
    }

    #[inline(always)]
    fn vectors<V: Vector<S>>(self, block: &Block) -> impl Iterator<Item = V> {
        let (simd, row) = (self.simd, self.row);
        block
            .values()
            .chunks_exact(self.shape.rows)
            .map(move |column| V::from_slice(simd, &column[row..][..V::LEN]))
    }

    /// Each line reaches from a column of the first unit to the column after it in the last.
    #[inline(always)]
    fn lines<const TILE: usize>(&self, columns: &[u32]) -> [&[f32]; TILE] {
        let length = (self.weights.outputs() - 1) * self.shape.stride + 2;
        lines(&self.weights.values, length, columns.len(), |at| columns[at] as usize)
    }

    #[inline(always)]
    fn total<V: Vector<S>>(self, sum: V, place: &[f32]) -> V {
        if self.destination.begun { sum + V::from_slice(self.simd, place) } else { sum }
    }
}
