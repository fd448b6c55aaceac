//! A matrix padded to whole vectors, and its products.

use aligned_vec::{AVec, ConstAlign};

use super::strips::{Strips, Tiles};

pub const LANES: usize = 8;

pub type Lanes = [f64; LANES];

/// Each vector fills one cache line, and so is loaded at once.
pub type Vectors = AVec<Lanes, ConstAlign<64>>;

pub fn zero_vectors(count: usize) -> Vectors {
    AVec::from_iter(64, std::iter::repeat_n([0.0; LANES], count))
}

/// Row-major. Both sides are padded with zeros to a multiple of [`LANES`].
#[derive(Clone, Debug)]
pub struct Panel {
    height: usize,
    width: usize,
    /// In vectors. It is odd, so that a column does not crowd into a few cache sets.
    stride: usize,
    vectors: Vectors,
}

impl Panel {
    pub fn zeros(height: usize, width: usize) -> Self {
        let stride = width.div_ceil(LANES) | 1;
        Self { height, width, stride, vectors: zero_vectors(height.next_multiple_of(LANES) * stride) }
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
        for row in 1..self.height {
            let (above, own) = values.split_at_mut(row * stride);
            own.iter_mut().zip(above.chunks_exact(stride)).for_each(|(entry, other)| *entry = other[row]);
        }
    }

    /// `selfᵀ · other`.
    pub fn transposed_times(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.width, other.width);
        Strips::of(self).add_product(&Strips::of(other), Tiles::All, &mut product);
        product
    }

    /// Adds `rowsᵀ · rows` to the upper triangle. The lower is left meaningless.
    pub fn add_gram(&mut self, rows: &Self) {
        let strips = Strips::of(rows);
        strips.add_product(&strips, Tiles::Upper, self);
    }
}
