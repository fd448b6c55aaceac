//! A matrix cut into strips of eight columns, and the small product from which the rest is built.

use fearless_simd::{Simd, SimdBase, dispatch, f64x8};
use fearless_simd_macros::simd;

use super::panel::{LANES, Lanes, Panel, Vectors, zero_vectors};
use crate::kernel::level;

/// The rows of a tile.
pub const BAND: usize = 4;

pub type Tile<S> = [f64x8<S>; BAND];

/// Each strip is contiguous, so that a product streams through memory however large it is.
#[derive(Clone, Debug)]
pub struct Strips {
    height: usize,
    /// In vectors. It is odd, so that a row does not crowd into a few cache sets.
    stride: usize,
    vectors: Vectors,
}

impl Strips {
    pub fn zeros(height: usize, width: usize) -> Self {
        let stride = height.next_multiple_of(BAND) | 1;
        Self { height, stride, vectors: zero_vectors(stride * width.div_ceil(LANES)) }
    }

    pub fn of(panel: &Panel) -> Self {
        let mut strips = Self::zeros(panel.height(), panel.width());
        for row in 0..panel.height() {
            for (strip, lanes) in panel.lanes(row).iter().enumerate() {
                strips.strip_mut(strip)[row] = *lanes;
            }
        }
        strips
    }

    /// The way back from [`Strips::of`].
    pub fn copied_into(&self, mut panel: Panel) -> Panel {
        for row in 0..panel.height() {
            for (strip, lanes) in panel.lanes_mut(row).iter_mut().enumerate() {
                *lanes = self.strip(strip)[row];
            }
        }
        panel
    }

    #[inline(always)]
    pub fn strip(&self, strip: usize) -> &[Lanes] {
        &self.vectors[strip * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, strip: usize) -> &mut [Lanes] {
        &mut self.vectors[strip * self.stride..][..self.stride]
    }

    /// Adds `selfᵀ · right` to these tiles of `sum`.
    pub fn add_product(&self, right: &Self, tiles: Tiles, sum: &mut Panel) {
        dispatch!(level(), simd => add_product(simd, self, right, tiles, sum));
    }

    /// The sum over `right`'s rows of `self[first + row, column..][..BAND] ⊗ right[row]`.
    #[inline(always)]
    pub fn tile<S: Simd>(&self, simd: S, column: usize, first: usize, right: &[Lanes]) -> Tile<S> {
        let mut sums = [f64x8::splat(simd, 0.0); BAND];
        let band = column / BAND % (LANES / BAND);
        for (left, right) in self.strip(column / LANES)[first..].iter().zip(right) {
            let right = f64x8::load_array_ref(simd, right);
            for (sum, &left) in sums.iter_mut().zip(&left.as_chunks::<BAND>().0[band]) {
                *sum += right * left;
            }
        }
        sums
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tiles {
    All,
    Upper,
    /// Both factors are lower triangles, whose zeros are skipped.
    UpperOfTriangles,
}

#[simd]
fn add_product<S: Simd>(simd: S, left: &Strips, right: &Strips, tiles: Tiles, sum: &mut Panel) {
    for vector in 0..sum.width().div_ceil(LANES) {
        let rows = if tiles == Tiles::All { sum.height() } else { sum.height().min((vector + 1) * LANES) };
        let first = if tiles == Tiles::UpperOfTriangles { vector * LANES } else { 0 };
        for top in (0..rows).step_by(BAND) {
            let tile = left.tile(simd, top, first, &right.strip(vector)[first..right.height]);
            for (at, &part) in tile.iter().enumerate() {
                let entry = &mut sum.lanes_mut(top + at)[vector];
                (f64x8::load_array_ref(simd, entry) + part).store_array(entry);
            }
        }
    }
}
