//! Data in double precision, a row a sample.

use serde::{Deserialize, Serialize};

/// A row-major matrix.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    height: usize,
    width: usize,
    values: Vec<f64>,
}

impl Matrix {
    pub fn new(height: usize, width: usize, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), height * width, "a matrix needs height × width values");
        Self { height, width, values }
    }

    pub fn zeros(height: usize, width: usize) -> Self {
        Self::new(height, width, vec![0.0; height * width])
    }

    pub fn from_fn(height: usize, width: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(height * width);
        for row in 0..height {
            values.extend((0..width).map(|column| value(row, column)));
        }
        Self { height, width, values }
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.height).map(|row| self.row(row))
    }

    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows().map(move |row| row[column])
    }

    /// A copy of consecutive rows.
    pub fn slice(&self, rows: std::ops::Range<usize>) -> Self {
        Self::new(
            rows.len(),
            self.width,
            self.values[rows.start * self.width..rows.end * self.width].to_vec(),
        )
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self::new(rows.len(), self.width, rows.iter().flat_map(|&row| self.row(row)).copied().collect())
    }
}

/// All that a model is shown of the rows it predicts.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    /// The schema's columns.
    pub x: Matrix,
    pub prior: Matrix,
}

impl Inputs {
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { x: self.x.select(rows), prior: self.prior.select(rows) }
    }
}

/// Inputs with their targets.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    pub inputs: Inputs,
    pub y: Matrix,
    /// Rows with the same number are never split apart. `None`: every row stands alone.
    pub groups: Option<Vec<u32>>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.y.height()
    }

    /// `y` less the prior.
    pub fn errors(&self) -> Matrix {
        Matrix::from_fn(self.len(), self.y.width(), |row, at| {
            self.y.row(row)[at] - self.inputs.prior.row(row)[at]
        })
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let groups = self.groups.as_ref().map(|groups| rows.iter().map(|&row| groups[row]).collect());
        Self { inputs: self.inputs.select(rows), y: self.y.select(rows), groups }
    }

    /// These rows and then `others`, with which they share no group.
    pub fn followed_by(self, others: &Self) -> Self {
        let stack = |a: Matrix, b: &Matrix| {
            Matrix::new(a.height + b.height, a.width, [a.values(), b.values()].concat())
        };
        let groups = self.groups.zip(others.groups.as_ref()).map(|(own, further)| {
            let unused = own.iter().max().map_or(0, |last| last + 1);
            own.into_iter().chain(further.iter().map(|group| group + unused)).collect()
        });
        let (x, prior) =
            (stack(self.inputs.x, &others.inputs.x), stack(self.inputs.prior, &others.inputs.prior));
        Self { inputs: Inputs { x, prior }, y: stack(self.y, &others.y), groups }
    }
}
