//! Data in double precision, a row a sample.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::data::copies::{Repeats, originals};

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

    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self::new(self.height, self.width, self.values.iter().copied().map(change).collect())
    }

    /// A copy of consecutive columns.
    pub fn columns(&self, columns: std::ops::Range<usize>) -> Self {
        let mut values = Vec::with_capacity(self.height * columns.len());
        self.rows().for_each(|row| values.extend_from_slice(&row[columns.clone()]));
        Self::new(self.height, columns.len(), values)
    }

    /// Combines each entry with the one in the same place of `other`.
    pub fn zip_with(&self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self::new(
            self.height,
            self.width,
            self.values.iter().zip(&other.values).map(|(&a, &b)| combine(a, b)).collect(),
        )
    }

    /// These columns, followed by those of `other`.
    pub fn beside(&self, other: &Self) -> Self {
        let rows = self.rows().zip(other.rows()).flat_map(|(left, right)| left.iter().chain(right));
        Self::new(self.height, self.width + other.width, rows.copied().collect())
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
    /// For each target, the factor on its error in a fit: one over its standard uncertainty.
    /// `None`: all count alike.
    pub weights: Option<Matrix>,
    /// Rows with the same number are never split apart. `None`: every row stands alone.
    pub groups: Option<Vec<u32>>,
    /// Where equal rows are copies, `groups` already joins them.
    pub repeats: Repeats,
}

impl Rows {
    /// Rows that each stand alone.
    pub fn new(inputs: Inputs, y: Matrix) -> Self {
        Self { inputs, y, weights: None, groups: None, repeats: Repeats::Independent }
    }

    pub fn len(&self) -> usize {
        self.y.height()
    }

    pub fn weight(&self, row: usize, output: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights.row(row)[output])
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
        Self {
            inputs: self.inputs.select(rows),
            y: self.y.select(rows),
            weights: self.weights.as_ref().map(|weights| weights.select(rows)),
            groups,
            ..*self
        }
    }

    /// Each measurement once.
    pub fn without_copies(&self) -> Cow<'_, Self> {
        if self.repeats == Repeats::Independent || self.groups.is_none() {
            return Cow::Borrowed(self);
        }
        let values = self.inputs.x.beside(&self.y);
        let originals = originals(&values.rows().collect::<Vec<_>>());
        Cow::Owned(
            self.select(&(0..self.len()).filter(|&row| originals[row] == row as u32).collect::<Vec<_>>()),
        )
    }

    /// These rows and then `others`, with which they share no group.
    pub fn followed_by(self, others: &Self) -> Self {
        let stack = |a: Matrix, b: &Matrix| {
            Matrix::new(a.height + b.height, a.width, [a.values(), b.values()].concat())
        };
        let labels = |rows: &Self| rows.groups.clone().unwrap_or_else(|| (0..rows.len() as u32).collect());
        let groups = (self.groups.is_some() || others.groups.is_some()).then(|| {
            let own = labels(&self);
            let unused = own.iter().max().map_or(0, |last| last + 1);
            own.into_iter().chain(labels(others).into_iter().map(|group| group + unused)).collect()
        });
        let (x, prior) =
            (stack(self.inputs.x, &others.inputs.x), stack(self.inputs.prior, &others.inputs.prior));
        Self {
            inputs: Inputs { x, prior },
            y: stack(self.y, &others.y),
            weights: self.weights.zip(others.weights.as_ref()).map(|(own, further)| stack(own, further)),
            groups,
            repeats: self.repeats,
        }
    }
}
