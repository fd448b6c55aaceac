//! The factor `R` of a QR decomposition, built a block of rows at a time by Householder reflections.

use super::{add_scaled, dot};

/// A sum of squares below this has lost digits to underflow.
const UNDERFLOW: f64 = 1e-290;

/// An upper triangle with `RᵀR = AᵀA`, for all the rows `A` that it has absorbed. A row whose
/// diagonal entry is zero is all zero.
#[derive(Clone, Debug)]
pub struct Triangle {
    size: usize,
    /// Row-major.
    entries: Vec<f64>,
}

impl Triangle {
    pub fn zeros(size: usize) -> Self {
        Self { size, entries: vec![0.0; size * size] }
    }

    /// The factor of a column-major matrix, which is overwritten. A column that comes within
    /// `tolerance` of the span of the earlier ones gets a row of zeros. The last one never does.
    pub fn with_rank(size: usize, columns: &mut [f64], tolerance: f64) -> Self {
        let mut triangle = Self::zeros(size);
        triangle.reflect(columns, tolerance * tolerance);
        triangle
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.size..][..self.size]
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.entries[column..].iter().step_by(self.size).copied()
    }

    /// Takes in a column-major block of further rows, which is overwritten.
    pub fn absorb(&mut self, columns: &mut [f64]) {
        self.reflect(columns, UNDERFLOW);
    }

    fn reflect(&mut self, columns: &mut [f64], negligible: f64) {
        let (size, height) = (self.size, columns.len() / self.size);
        for at in 0..size {
            let (column, later) = columns[at * height..].split_at_mut(height);
            let squares = dot(column, column);
            if squares <= if at + 1 == size { 0.0 } else { negligible } {
                continue;
            }
            let row = &mut self.entries[at * size..][at..size];
            let length = (row[0] * row[0] + squares).sqrt();
            let head = row[0] + length;
            row[0] = length;
            for (entry, other) in row[1..].iter_mut().zip(later.chunks_exact_mut(height)) {
                let projection = *entry + dot(column, other) / head;
                *entry = projection * (head / length) - *entry;
                if projection != 0.0 {
                    add_scaled(other, -projection / length, column);
                }
            }
        }
    }

    /// `R⁻¹ · values`, with as many leading rows as there are values. A row of zeros gives zero.
    pub fn solve(&self, mut values: Vec<f64>) -> Vec<f64> {
        for at in (0..values.len()).rev() {
            let row = self.row(at);
            let rest = values[at] - dot(&row[at + 1..], &values[at + 1..]);
            values[at] = if row[at] == 0.0 { 0.0 } else { rest / row[at] };
        }
        values
    }

    /// `R⁻ᵀ · values`, likewise.
    pub fn solve_transposed(&self, mut values: Vec<f64>) -> Vec<f64> {
        for at in 0..values.len() {
            let row = self.row(at);
            let known = if row[at] == 0.0 { 0.0 } else { values[at] / row[at] };
            values[at] = known;
            add_scaled(&mut values[at + 1..], -known, &row[at + 1..]);
        }
        values
    }
}
