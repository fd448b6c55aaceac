//! The least-squares problem of a prior on some rows.

use std::cell::{OnceCell, RefCell};
use std::f64::consts::PI;

use crate::data::rows::Rows;
use crate::least_squares::{Bounds, Misfit, Problem};
use crate::linalg::{dot, mean_square};
use crate::seed::Stream;
use crate::task::Calibration;

/// A block has at most this many rows and about this many numbers, so that it stays in cache.
const BLOCK_ROWS: usize = 128;
const BLOCK_NUMBERS: usize = 1 << 17;

/// The prior less the targets, multiplied by the weights of their rows and their outputs.
pub struct Residuals<'a> {
    calibration: &'a dyn Calibration,
    rows: &'a Rows,
    weights: Vec<f64>,
    bounds: Vec<Bounds>,
    linear: Vec<usize>,
    /// For each column that varies, its position and the rows in its rising order.
    orders: OnceCell<Vec<(usize, Vec<usize>)>>,
    /// The calibration's scratch memory, and the blocks that it writes.
    memory: RefCell<[Vec<f64>; 2]>,
}

impl<'a> Residuals<'a> {
    pub fn new(calibration: &'a dyn Calibration, rows: &'a Rows, weights: Vec<f64>) -> Self {
        let bounds = calibration.parameters().iter().map(|parameter| parameter.bounds());
        let (bounds, linear) = (bounds.collect(), calibration.linear_parameters());
        Self {
            calibration,
            rows,
            weights,
            bounds,
            linear,
            orders: OnceCell::new(),
            memory: RefCell::default(),
        }
    }

    /// The residuals of each output.
    pub fn by_output(&self, values: &[f64]) -> Vec<Vec<f64>> {
        let priors = self.calibration.priors_with(values, &self.rows.inputs.x);
        let of_output = |(output, weight): (usize, &f64)| {
            priors
                .column(output)
                .zip(self.rows.y.column(output))
                .enumerate()
                .map(|(row, (prior, y))| (prior - y) * weight * self.rows.weight(row, output))
                .collect()
        };
        self.weights.iter().enumerate().map(of_output).collect()
    }

    fn orders(&self) -> &[(usize, Vec<usize>)] {
        let x = &self.rows.inputs.x;
        let order = |column: usize| {
            let mut order: Vec<usize> = (0..x.height()).collect();
            order.sort_by(|&a, &b| x.row(a)[column].total_cmp(&x.row(b)[column]));
            (x.row(*order.first()?)[column] < x.row(*order.last()?)[column]).then_some((column, order))
        };
        self.orders.get_or_init(|| (0..x.width()).filter_map(order).collect())
    }
}

impl Problem for Residuals<'_> {
    fn bounds(&self) -> &[Bounds] {
        &self.bounds
    }

    fn linearise(&self, values: &[f64], take: &mut dyn FnMut(&mut [f64])) {
        let [scratch, blocks] = &mut *self.memory.borrow_mut();
        let (count, width) = (self.rows.len(), values.len() + 1);
        let most = (BLOCK_NUMBERS / (width * self.weights.len())).clamp(1, BLOCK_ROWS);
        for start in (0..count).step_by(most) {
            let height = most.min(count - start);
            blocks.resize(self.weights.len() * width * height, 0.0);
            self.calibration.linearise(values, &self.rows.inputs.x, start..start + height, scratch, blocks);
            for (output, block) in blocks.chunks_exact_mut(width * height).enumerate() {
                for (row, prior) in (start..).zip(&mut block[values.len() * height..]) {
                    *prior -= self.rows.y.row(row)[output];
                }
                let weight = self.weights[output];
                block.iter_mut().for_each(|entry| *entry *= weight);
                if self.rows.weights.is_some() {
                    for column in block.chunks_exact_mut(height) {
                        (start..)
                            .zip(column)
                            .for_each(|(row, entry)| *entry *= self.rows.weight(row, output));
                    }
                }
                take(block);
            }
        }
    }

    fn linear(&self) -> &[usize] {
        &self.linear
    }

    /// A position, width, rate or frequency along one of the columns.
    fn guess(&self, stream: &mut Stream) -> Option<f64> {
        let (column, order) = self.orders().get(stream.below(self.orders().len()))?;
        let ranked = |rank: usize| self.rows.inputs.x.row(order[rank])[*column];
        let (range, any) = (ranked(order.len() - 1) - ranked(0), ranked(stream.below(order.len())));
        Some(match stream.below(8) {
            0..=2 => any,
            3 | 4 => range * libm::exp10(stream.uniform(-2.0, 0.3)),
            5 => libm::exp10(stream.uniform(-0.5, 2.0)) / range,
            6 => stream.uniform(0.0, PI * order.len().min(128) as f64) / range,
            _ => any * libm::exp10(stream.uniform(-1.0, 3.0)),
        })
    }

    /// A pattern is a correlation between residuals that are neighbours along some column. The
    /// weights are taken to give each output a variance of 1.
    fn misfit(&self, values: &[f64]) -> Misfit {
        let residuals = self.by_output(values);
        let has_pattern = |residuals: &Vec<f64>| {
            let chance = 2.0 * dot(residuals, residuals) / (residuals.len() as f64).sqrt();
            let together =
                |order: &[usize]| order.windows(2).map(|it| residuals[it[0]] * residuals[it[1]]).sum();
            mean_square(residuals) > 1e-20 && self.orders().iter().any(|(_, order)| chance < together(order))
        };
        let unexplained = residuals.iter().map(|residuals| mean_square(residuals)).fold(0.0, f64::max);
        // A few rows cannot show a pattern.
        match unexplained {
            0.5.. => Misfit::Gross,
            ..0.05 if self.rows.len() >= 48 && !residuals.iter().any(has_pattern) => Misfit::Noise,
            _ => Misfit::Systematic,
        }
    }
}
