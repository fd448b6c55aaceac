//! The rows from which a process learns.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::approximate::centre_count;
use crate::Cancel;
use crate::data::rows::Matrix;
use crate::encoding::since_format_2;

/// Rows with one target of about unit size. The rows of a group are neighbours.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainingSet {
    pub x: Matrix,
    pub target: Vec<f64>,
    pub groups: Option<Vec<u32>>,
    /// The factor on each row's noise variance. It may be empty if they are all 1.
    #[serde(default, deserialize_with = "since_format_2")]
    pub noise: Vec<f64>,
    #[serde(skip)]
    pub columns: Columns,
    /// Once it is set, every fit to these rows fails at once.
    #[serde(skip)]
    pub cancel: Cancel,
}

/// What the columns hold: numbers, then the codes of categories, then the prior's derivative by each parameter.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    pub categories: Range<usize>,
    /// The column of the target's own prior, unless the derivatives have been transformed.
    pub prior: Option<usize>,
    /// The prior standard deviation of the target's slope on each derivative.
    pub parameter_scales: Vec<f64>,
}

impl TrainingSet {
    pub fn len(&self) -> usize {
        self.target.len()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.select(rows),
            target: rows.iter().map(|&row| self.target[row]).collect(),
            groups: self.groups.as_ref().map(|groups| rows.iter().map(|&row| groups[row]).collect()),
            noise: rows.iter().map(|&row| self.noise_factor(row)).collect(),
            columns: self.columns.clone(),
            cancel: self.cancel.clone(),
        }
    }

    pub fn noise_factor(&self, row: usize) -> f64 {
        self.noise.get(row).copied().unwrap_or(1.0)
    }

    /// The rows from which a process that was conditioned on this training set predicts.
    pub fn centres(&self) -> Matrix {
        self.x.select(&subsample(self.len(), centre_count(self.len())))
    }

    /// Without groups, every row is one.
    pub fn group_ranges(&self) -> Vec<Range<usize>> {
        let Some(groups) = &self.groups else { return (0..self.len()).map(|row| row..row + 1).collect() };
        let mut end = 0;
        let next = |group: &[u32]| {
            end += group.len();
            end - group.len()..end
        };
        groups.chunk_by(|a, b| a == b).map(next).collect()
    }

    /// The row numbers of each group.
    pub fn members(&self) -> Vec<Vec<usize>> {
        self.group_ranges().into_iter().map(Iterator::collect).collect()
    }

    /// Each row with itself and with the later rows of its group. None without groups.
    pub(super) fn pairs_in_groups(&self) -> impl Iterator<Item = (usize, usize)> {
        self.groups.iter().flat_map(|groups| {
            let partners =
                move |row| (row..groups.len()).take_while(move |&other| groups[other] == groups[row]);
            (0..groups.len()).flat_map(move |row| partners(row).map(move |other| (row, other)))
        })
    }
}

/// At most `most` of `count` row numbers, in short runs spread evenly. The runs keep some rows of
/// small groups together, and the spread reaches every large group.
pub fn subsample(count: usize, most: usize) -> Vec<usize> {
    const RUN: usize = 4;
    (0..most.min(count)).map(|at| at + at / RUN * RUN * count.saturating_sub(most) / most).collect()
}
