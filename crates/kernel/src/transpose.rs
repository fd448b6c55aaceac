//! Moves between rows of samples and the columns of a [`Block`], eight by eight.

use fearless_simd::{Simd, SimdBase, dispatch, f32x8};
use fearless_simd_macros::simd;

use super::block::{Aligned, LANES, zeros};
use super::shape::Shape;
use super::{Block, level};

/// Samples in single precision, each padded to whole vectors.
pub struct Samples {
    values: Aligned,
    width: usize,
}

impl Samples {
    pub fn from_fn(rows: usize, width: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let stride = width.next_multiple_of(LANES);
        let mut values = zeros(rows * stride);
        for row in 0..rows {
            for (column, place) in values[row * stride..][..width].iter_mut().enumerate() {
                *place = value(row, column) as f32;
            }
        }
        Self { values, width }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Fills `block` with these rows, and its padding with the last of them.
    pub fn gather(&self, rows: &[u32], block: &mut Block) {
        block.set_rows(rows.len());
        if self.width > 0 {
            dispatch!(level(), simd => gather(simd, self, rows, block));
        }
    }
}

#[simd]
fn gather<S: Simd>(simd: S, samples: &Samples, rows: &[u32], block: &mut Block) {
    let stride = samples.width.next_multiple_of(LANES);
    for (group, rows) in rows.chunks(LANES).enumerate() {
        for first in (0..samples.width).step_by(LANES) {
            let mut square = [f32x8::splat(simd, 0.0); LANES];
            for (lane, vector) in square.iter_mut().enumerate() {
                let row = rows[lane.min(rows.len() - 1)] as usize;
                *vector = f32x8::from_slice(simd, &samples.values[row * stride + first..][..LANES]);
            }
            for (column, vector) in (first..samples.width).zip(transposed(square)) {
                vector.store_slice(&mut block.column_mut(column)[group * LANES..][..LANES]);
            }
        }
    }
}

/// Writes `block` a row a sample, each followed by a one, then by zeros up to a whole vector.
/// The rows begin `pitch` apart.
#[inline(always)]
pub(super) fn to_rows<S: Simd>(simd: S, block: &Block, shape: Shape, pitch: usize, samples: &mut [f32]) {
    let (length, stride) = (shape.stride, shape.rows);
    let (width, values) = (block.width(), block.values());
    for (group, rows) in samples[..stride * pitch].chunks_exact_mut(LANES * pitch).enumerate() {
        for first in (0..length).step_by(LANES) {
            let mut square = [f32x8::splat(simd, 0.0); LANES];
            if first + LANES < length {
                let columns = &values[first * stride..][..LANES * stride];
                for (column, vector) in square.iter_mut().enumerate() {
                    *vector = f32x8::from_slice(simd, &columns[column * stride + group * LANES..][..LANES]);
                }
            } else {
                for (column, vector) in (first..).zip(&mut square) {
                    if column < width {
                        *vector =
                            f32x8::from_slice(simd, &values[column * stride + group * LANES..][..LANES]);
                    } else if column == width {
                        *vector = f32x8::splat(simd, 1.0);
                    }
                }
            }
            for (row, vector) in transposed(square).into_iter().enumerate() {
                vector.store_slice(&mut rows[row * pitch + first..][..LANES]);
            }
        }
    }
}

/// Three perfect shuffles transpose a square of eight.
#[inline(always)]
fn transposed<S: Simd>(mut square: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    for _ in 0..3 {
        let before = square;
        for pair in 0..4 {
            (square[2 * pair], square[2 * pair + 1]) = before[pair].interleave(before[pair + 4]);
        }
    }
    square
}
