//! A batch in single precision, stored column by column so that a vector holds several rows.

use aligned_vec::{AVec, ConstAlign};

/// Columns are padded to a multiple of this many rows.
pub(crate) const LANES: usize = 8;

pub type Aligned = AVec<f32, ConstAlign<64>>;

pub fn zeros(length: usize) -> Aligned {
    AVec::from_iter(64, std::iter::repeat_n(0.0, length))
}

#[derive(Clone, Debug)]
pub struct Block {
    values: Aligned,
    width: usize,
    rows: usize,
    stride: usize,
}

impl Block {
    /// Zeros, with room for at most `rows` rows.
    pub fn new(width: usize, rows: usize) -> Self {
        let stride = rows.next_multiple_of(LANES);
        Self { values: zeros(width * stride), width, rows, stride }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows that count. Those after them are padding: copies of a real row in a batch, and
    /// zeros in a gradient.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The length of a column, padding included.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Changes the row count, within the room there is. If it was another, the contents mean nothing.
    pub fn set_rows(&mut self, rows: usize) {
        self.rows = rows;
        self.stride = rows.next_multiple_of(LANES);
    }

    /// Makes it zeros, in this many rows.
    pub fn clear(&mut self, rows: usize) {
        self.set_rows(rows);
        self.values_mut().fill(0.0);
    }

    pub fn scale_columns(&mut self, factors: impl Iterator<Item = f32>) {
        for (column, factor) in self.columns_mut().zip(factors) {
            column.iter_mut().for_each(|value| *value *= factor);
        }
    }

    #[inline]
    pub fn column(&self, column: usize) -> &[f32] {
        &self.values[column * self.stride..][..self.stride]
    }

    #[inline]
    pub fn column_mut(&mut self, column: usize) -> &mut [f32] {
        &mut self.values[column * self.stride..][..self.stride]
    }

    #[inline]
    pub fn columns(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values().chunks_exact(self.stride)
    }

    #[inline]
    pub fn columns_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        let stride = self.stride;
        self.values_mut().chunks_exact_mut(stride)
    }

    /// All columns, one after another.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values[..self.width * self.stride]
    }

    #[inline]
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values[..self.width * self.stride]
    }
}
