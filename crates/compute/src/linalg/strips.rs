//! A matrix cut into strips of eight columns, and the small product from which the rest is built.

use fearless_simd::{Simd, SimdBase, f64x8};

use super::panel::{LANES, Lanes, Panel};

/// The rows of a tile.
pub const BAND: usize = 4;

pub type Tile<S> = [f64x8<S>; BAND];

/// Each strip is contiguous, so that a product streams through memory however large it is.
#[derive(Clone, Debug)]
pub struct Strips {
    height: usize,
    vectors: Vec<Lanes>,
}

impl Strips {
    pub fn zeros(height: usize, width: usize) -> Self {
        let height = height.next_multiple_of(BAND);
        Self { height, vectors: vec![[0.0; LANES]; height * width.div_ceil(LANES)] }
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

    #[inline(always)]
    pub fn strip(&self, strip: usize) -> &[Lanes] {
        &self.vectors[strip * self.height..][..self.height]
    }

    #[inline(always)]
    pub fn strip_mut(&mut self, strip: usize) -> &mut [Lanes] {
        &mut self.vectors[strip * self.height..][..self.height]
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
