//! Extremely randomised trees. They suit laws with thresholds, which a Gaussian process smooths over.
//!
//! Each tree is grown without one fold of the groups, on which it is then scored.

use serde::{Deserialize, Serialize};

use crate::Cancel;
use crate::data::rows::Matrix;
use crate::data::split::{Fold, deal};
use crate::linalg::add_scaled;
use crate::seed::Stream;

/// The folds are dealt anew for each round of trees.
const ROUNDS: usize = 12;
const FOLDS: usize = 8;
/// A tree is grown on this many rows at most, and into about this many leaves at most.
const MOST_ROWS: usize = 2048;
const MOST_LEAVES: usize = 256;

/// The rows on which a forest is grown.
#[derive(Clone, Copy)]
pub struct Examples<'a> {
    pub x: &'a Matrix,
    /// The one target by which splits are chosen.
    pub guide: &'a [f64],
    /// A row for each output.
    pub targets: &'a Matrix,
    /// How much each row counts.
    pub weights: &'a [f64],
    /// The columns that hold the codes of categories.
    pub categories: &'a std::ops::Range<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Forest(Vec<Tree>);

#[derive(Serialize, Deserialize)]
enum Tree {
    /// The mean of each target.
    Leaf(Vec<f64>),
    Fork {
        column: usize,
        threshold: f64,
        sides: Box<[Tree; 2]>,
    },
    /// The second side has the rows of one level of a category.
    Level {
        column: usize,
        code: f64,
        sides: Box<[Tree; 2]>,
    },
}

impl Forest {
    /// The rows times the levels that growing one looks at, for each column.
    pub fn visits(rows: usize) -> f64 {
        let rows = rows.min(MOST_ROWS);
        (ROUNDS * FOLDS * rows * rows.ilog2() as usize) as f64
    }

    /// Also gives the held-out errors of the rows from `first` on, with a row for each output.
    /// `None` if it was cancelled.
    pub fn grow(
        examples: Examples,
        groups: &[Vec<usize>],
        first: usize,
        seed: u64,
        cancel: &Cancel,
    ) -> Option<(Self, Matrix)> {
        let (Examples { x, targets, .. }, mut stream) = (examples, Stream::new(seed, "forest", 0));
        let mut trees = Vec::new();
        let mut errors = Matrix::from_fn(targets.height(), x.height() - first, |output, at| {
            targets.row(output)[first + at]
        });
        for _ in 0..ROUNDS {
            for Fold { mut kept, held_out } in deal(groups, FOLDS, &mut stream) {
                cancel.check().ok()?;
                stream.shuffle(&mut kept);
                kept.truncate(MOST_ROWS);
                let least = (kept.len() / MOST_LEAVES).max(2);
                let tree = Grower { examples, least, stream: &mut stream }.grow(&kept);
                for row in held_out.into_iter().filter(|&row| row >= first) {
                    for (output, mean) in tree.leaf(x.row(row)).iter().enumerate() {
                        errors.row_mut(output)[row - first] -= mean / ROUNDS as f64;
                    }
                }
                trees.push(tree);
            }
        }
        Some((Self(trees), errors))
    }

    /// Adds `weight` times the predictions to `sums`, which has a row for each output.
    pub fn add_predictions(&self, weight: f64, rows: &Matrix, sums: &mut Matrix) {
        let mut total = vec![0.0; sums.height()];
        for (at, row) in rows.rows().enumerate() {
            total.fill(0.0);
            self.0
                .iter()
                .for_each(|tree| add_scaled(&mut total, weight / self.0.len() as f64, tree.leaf(row)));
            total.iter().enumerate().for_each(|(output, total)| sums.row_mut(output)[at] += total);
        }
    }

    pub fn parameter_count(&self) -> usize {
        self.0.iter().map(Tree::parameter_count).sum()
    }
}

impl Tree {
    fn leaf(&self, row: &[f64]) -> &[f64] {
        match self {
            Self::Leaf(means) => means,
            Self::Fork { column, threshold, sides } => {
                sides[usize::from(row[*column] > *threshold)].leaf(row)
            }
            Self::Level { column, code, sides } => sides[usize::from(row[*column] == *code)].leaf(row),
        }
    }

    fn parameter_count(&self) -> usize {
        match self {
            Self::Leaf(means) => means.len(),
            Self::Fork { sides, .. } | Self::Level { sides, .. } => {
                1 + sides.iter().map(Self::parameter_count).sum::<usize>()
            }
        }
    }
}

struct Grower<'a> {
    examples: Examples<'a>,
    /// The fewest rows in a leaf.
    least: usize,
    stream: &'a mut Stream,
}

impl Grower<'_> {
    /// Draws a threshold for each column, and forks on the one that explains most.
    fn grow(&mut self, rows: &[usize]) -> Tree {
        let Examples { x, weights, categories, .. } = self.examples;
        let columns = if rows.len() < 2 * self.least { 0 } else { x.width() };
        let forks = (0..columns).filter_map(|column| self.draw_fork(rows, column));
        let Some((_, column, threshold)) = forks.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            let total: f64 = rows.iter().map(|&row| weights[row]).sum();
            let mean =
                |target: &[f64]| rows.iter().map(|&row| weights[row] * target[row]).sum::<f64>() / total;
            return Tree::Leaf(self.examples.targets.rows().map(mean).collect());
        };
        let (above, below): (Vec<_>, Vec<_>) =
            rows.iter().partition(|&&row| self.is_above(x.row(row)[column], column, threshold));
        let sides = Box::new([self.grow(&below), self.grow(&above)]);
        if !categories.contains(&column) {
            Tree::Fork { column, threshold, sides }
        } else {
            Tree::Level { column, code: threshold, sides }
        }
    }

    fn is_above(&self, value: f64, column: usize, threshold: f64) -> bool {
        if !self.examples.categories.contains(&column) { value > threshold } else { value == threshold }
    }

    /// The squares that it explains, its column and its threshold. `None` if a side is too small.
    fn draw_fork(&mut self, rows: &[usize], column: usize) -> Option<(f64, usize, f64)> {
        let Examples { x, guide, weights, categories, .. } = self.examples;
        let values = rows.iter().map(|&row| x.row(row)[column]);
        let (low, high) =
            values.clone().fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let threshold = if !categories.contains(&column) {
            self.stream.uniform(low, high)
        } else {
            x.row(rows[self.stream.below(rows.len())])[column]
        };
        let (mut sums, mut totals, mut counts) = ([0.0; 2], [0.0; 2], [0; 2]);
        for (&row, value) in rows.iter().zip(values) {
            let side = usize::from(self.is_above(value, column, threshold));
            sums[side] += weights[row] * guide[row];
            totals[side] += weights[row];
            counts[side] += 1;
        }
        let explained = sums[0] * sums[0] / totals[0] + sums[1] * sums[1] / totals[1];
        (counts[0].min(counts[1]) >= self.least).then_some((explained, column, threshold))
    }
}
