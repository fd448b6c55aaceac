//! The step of a layer with many inputs, unit by unit.
//!
//! Rows in which a unit has no gradient are left out of its sums, which changes none of them.

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdMask, f32x8, f32x16};

use super::{Gradient, Parameters, any_not_zero, pitch};
use crate::adam::{FLOOR, Pace};
use crate::rest::Rest;
use crate::shape::Shape;
use crate::vector::{Vector, for_each_vector, is_wide};

/// A large batch is summed in blocks of this many rows and units, whose inputs stay in the first cache.
pub(super) const BLOCK: usize = 64;

#[inline(always)]
pub(super) fn update<S: Simd>(
    simd: S,
    mut all: Parameters,
    rests: &mut [Rest],
    Gradient { shape: Shape { stride, rows }, inputs, deltas }: Gradient,
    pace: &Pace,
    partial: &mut [f32],
) {
    let pitch = pitch(stride);
    for (block, rests) in rests.chunks_mut(BLOCK).enumerate() {
        for first_row in (0..rows).step_by(BLOCK) {
            let count = BLOCK.min(rows - first_row);
            let (is_first, is_last) = (first_row == 0, first_row + count == rows);
            let inputs = &inputs[first_row * pitch..][..count * pitch];
            for (at, rest) in rests.iter_mut().enumerate() {
                let number = block * BLOCK + at;
                let (earlier, deltas) = deltas[number * rows..][..first_row + count].split_at(first_row);
                let (unit, marks) = (all.part(number * stride, stride), not_zero(simd, deltas));
                if is_last && !rest.is_moving(marks != 0 || any_not_zero(simd, earlier), pace, unit.squares) {
                    continue;
                }
                let partial = if rows > BLOCK { &mut partial[at * pitch..][..pitch] } else { &mut [] };
                UnitGradient { unit, inputs, deltas, marks, partial, is_first, is_last, pace }.sum(simd);
            }
        }
    }
}

/// A bit for each of a block's deltas that is not zero.
#[inline(always)]
fn not_zero<S: Simd>(simd: S, deltas: &[f32]) -> u64 {
    let mut marks = 0;
    for_each_vector!(deltas.len(), V<S>, span => {
        marks |= V::from_slice(simd, &deltas[span.clone()]).simd_ne(0.0).to_bitmask() << span.start;
    });
    marks
}

/// One unit's gradient over one block of rows. The last block takes the step.
struct UnitGradient<'a> {
    unit: Parameters<'a>,
    inputs: &'a [f32],
    deltas: &'a [f32],
    /// The rows that count.
    marks: u64,
    /// The sums that each block hands to the next.
    partial: &'a mut [f32],
    is_first: bool,
    is_last: bool,
    pace: &'a Pace,
}

impl UnitGradient<'_> {
    /// Spans are as long as the registers allow. The bias makes 8 more than a power of two the usual length.
    #[inline(always)]
    fn sum<S: Simd>(mut self, simd: S) {
        let (stride, mut first) = (self.unit.values.len(), 0);
        while first < stride {
            first += match stride - first {
                136 if const { is_wide::<S>() } => self.span::<S, 8, true>(simd, first),
                128.. if const { is_wide::<S>() } => self.span::<S, 8, false>(simd, first),
                72 => self.span::<S, 4, true>(simd, first),
                64.. => self.span::<S, 4, false>(simd, first),
                40 => self.span::<S, 2, true>(simd, first),
                32.. => self.span::<S, 2, false>(simd, first),
                16.. => self.span::<S, 1, false>(simd, first),
                _ => self.span::<S, 0, true>(simd, first),
            };
        }
    }

    /// Sums `WIDE` vectors of 16 weights from `first`, and one of 8 if `TAIL`. Returns their count.
    #[inline(always)]
    fn span<S: Simd, const WIDE: usize, const TAIL: bool>(&mut self, simd: S, first: usize) -> usize {
        let (pitch, length) = (pitch(self.unit.values.len()), 16 * WIDE + 8 * usize::from(TAIL));
        let (mut sums, mut tail) = ([f32x16::splat(simd, FLOOR); WIDE], f32x8::splat(simd, FLOOR));
        if !self.is_first {
            let partial = &self.partial[first..][..length];
            for at in 0..WIDE {
                sums[at] = f32x16::from_slice(simd, &partial[16 * at..][..16]);
            }
            if TAIL {
                tail = f32x8::from_slice(simd, &partial[16 * WIDE..]);
            }
        }
        let mut rows = self.marks;
        while rows != 0 {
            let row = rows.trailing_zeros() as usize;
            rows &= rows - 1;
            let (inputs, delta) = (&self.inputs[row * pitch + first..][..length], self.deltas[row]);
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = f32x16::from_slice(simd, &inputs[16 * at..][..16]).mul_add_precise(delta, *sum);
            }
            if TAIL {
                tail = f32x8::from_slice(simd, &inputs[16 * WIDE..]).mul_add_precise(delta, tail);
            }
        }
        for (at, &sum) in sums.iter().enumerate() {
            self.finish(sum, first + 16 * at);
        }
        if TAIL {
            self.finish(tail, first + 16 * WIDE);
        }
        length
    }

    #[inline(always)]
    fn finish<S: Simd, V: Vector<S>>(&mut self, sum: V, first: usize) {
        match self.is_last {
            true => self.unit.step(sum, first, self.pace),
            false => sum.store_slice(&mut self.partial[first..][..V::LEN]),
        }
    }
}
