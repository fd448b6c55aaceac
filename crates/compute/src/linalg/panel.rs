//! A matrix padded to whole vectors, and its products.

use fearless_simd::{Simd, SimdBase, dispatch, f64x8};
use fearless_simd_macros::simd;

use super::strips::{BAND, Strips};
use crate::kernel::level;

pub const LANES: usize = 8;

pub type Lanes = [f64; LANES];

/// Row-major. Both sides are padded with zeros to a multiple of [`LANES`].
#[derive(Clone, Debug)]
pub struct Panel {
    height: usize,
    width: usize,
    /// In vectors. It is odd, so that a column does not crowd into a few cache sets.
    stride: usize,
    vectors: Vec<Lanes>,
}

impl Panel {
    pub fn zeros(height: usize, width: usize) -> Self {
        let stride = width.div_ceil(LANES) | 1;
        Self { height, width, stride, vectors: vec![[0.0; LANES]; height.next_multiple_of(LANES) * stride] }
    }

    pub fn from_fn(height: usize, width: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let mut panel = Self::zeros(height, width);
        for row in 0..height {
            for (column, entry) in panel.row_mut(row).iter_mut().enumerate() {
                *entry = value(row, column);
            }
        }
        panel
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.lanes(row).as_flattened()[..self.width]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        let width = self.width;
        &mut self.lanes_mut(row).as_flattened_mut()[..width]
    }

    /// A row with its padding.
    #[inline]
    pub fn lanes(&self, row: usize) -> &[Lanes] {
        &self.vectors[row * self.stride..][..self.width.div_ceil(LANES)]
    }

    #[inline]
    pub fn lanes_mut(&mut self, row: usize) -> &mut [Lanes] {
        &mut self.vectors[row * self.stride..][..self.width.div_ceil(LANES)]
    }

    /// Each column's dot product with the same column of `other`.
    pub fn column_dots(&self, other: &Self) -> Vec<f64> {
        let mut sums = vec![0.0; self.width];
        for row in 0..self.height {
            for (sum, (left, right)) in sums.iter_mut().zip(self.row(row).iter().zip(other.row(row))) {
                *sum += left * right;
            }
        }
        sums
    }

    /// Copies the upper triangle into the lower.
    pub fn mirror(&mut self) {
        let (values, stride) = (self.vectors.as_flattened_mut(), self.stride * LANES);
        for row in 0..self.height {
            for column in 0..row {
                values[row * stride + column] = values[column * stride + row];
            }
        }
    }

    /// `selfᵀ · other`.
    pub fn transposed_times(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.width, other.width);
        dispatch!(level(), simd => add_product(simd, self, other, Tiles::All, &mut product));
        product
    }

    /// Adds `rowsᵀ · rows` to the upper triangle. The lower is left meaningless.
    pub fn add_gram(&mut self, rows: &Self) {
        dispatch!(level(), simd => add_product(simd, rows, rows, Tiles::Upper, self));
    }

    /// `selfᵀ · self`, for a lower triangle.
    pub(super) fn triangle_gram(&self) -> Self {
        let mut product = Self::zeros(self.width, self.width);
        dispatch!(level(), simd => add_product(simd, self, self, Tiles::UpperOfTriangles, &mut product));
        product.mirror();
        product
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tiles {
    All,
    Upper,
    UpperOfTriangles,
}

#[simd]
fn add_product<S: Simd>(simd: S, left: &Panel, right: &Panel, tiles: Tiles, sum: &mut Panel) {
    let strips = Strips::of(left);
    let mut strip = Vec::new();
    for vector in 0..right.width.div_ceil(LANES) {
        let columns = if tiles == Tiles::All { left.width } else { left.width.min((vector + 1) * LANES) };
        let first_row = if tiles == Tiles::UpperOfTriangles { vector * LANES } else { 0 };
        strip.clear();
        strip.extend((first_row..right.height).map(|row| right.lanes(row)[vector]));
        for column in (0..columns).step_by(BAND) {
            let tile = strips.tile(simd, column, first_row, &strip);
            for (row, part) in (column..).zip(tile) {
                let entry = &mut sum.lanes_mut(row)[vector];
                (f64x8::load_array_ref(simd, entry) + part).store_array(entry);
            }
        }
    }
}
