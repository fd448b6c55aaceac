//! Rows as a covariance sees them, laid out for vector arithmetic.

use super::covariance::{Covariance, Term, Weight};
use crate::data::rows::Matrix;
use crate::linalg::{LANES, Lanes, Vectors, zero_vectors};

/// It has a feature for each of the covariance's weights.
#[derive(Clone, Debug)]
pub struct Points {
    pub(super) count: usize,
    pub(super) features: usize,
    /// For each eight rows, every feature.
    blocks: Vectors,
    /// The most that each feature adds to a squared distance. Only categories have a limit.
    pub(super) caps: Vec<f64>,
}

impl Points {
    /// The features as they are, before [`Points::weighted`].
    pub fn bare(covariance: &Covariance, rows: &Matrix) -> Self {
        let (count, features) = (rows.height(), covariance.weights().count());
        let mut blocks = zero_vectors(count.div_ceil(LANES) * features);
        for (at, weight) in covariance.weights().enumerate() {
            for (block, values) in weight.feature.values(rows).chunks(LANES).enumerate() {
                blocks[block * features + at][..values.len()].copy_from_slice(values);
            }
        }
        Self { count, features, blocks, caps: Vec::new() }
    }

    /// Multiplies each feature by the root of its weight, and each slope by that of its row's amplitude.
    pub fn weighted(mut self, covariance: &Covariance, amplitudes: &[f64]) -> Self {
        let roots: Vec<f64> = covariance.weights().map(|weight| libm::exp(0.5 * weight.logarithm)).collect();
        let cap = |(weight, root): (&Weight, &f64)| {
            if weight.feature.is_category() { root * root } else { f64::INFINITY }
        };
        self.caps = covariance.weights().zip(&roots).map(cap).collect();
        let is_modulated: Vec<bool> = covariance
            .terms
            .iter()
            .flat_map(|term| {
                term.scales.iter().map(|_| false).chain(term.slopes.iter().map(|_| !term.is_physical))
            })
            .collect();
        for (block, amplitudes) in self.blocks.chunks_mut(self.features.max(1)).zip(amplitudes.chunks(LANES))
        {
            let sizes: Lanes = std::array::from_fn(|lane| amplitudes.get(lane).map_or(0.0, |it| it.sqrt()));
            for ((values, root), &is_modulated) in block.iter_mut().zip(&roots).zip(&is_modulated) {
                *values = std::array::from_fn(|lane| {
                    values[lane] * root * if is_modulated { sizes[lane] } else { 1.0 }
                });
            }
        }
        self
    }

    pub fn new(covariance: &Covariance, rows: &Matrix) -> Self {
        let amplitudes = covariance.amplitude.factors(&covariance.amplitude.design(rows), rows.height());
        Self::bare(covariance, rows).weighted(covariance, &amplitudes)
    }

    /// The values of the last `count` features.
    pub fn last_features(&self, count: usize) -> impl Iterator<Item = Vec<f64>> {
        (self.features - count..self.features)
            .map(|at| (0..self.count).map(|row| self.block(row / LANES)[at][row % LANES]).collect())
    }

    #[inline(always)]
    pub(super) fn block(&self, block: usize) -> &[Lanes] {
        &self.blocks[block * self.features..][..self.features]
    }

    /// The diagonal of [`Points::among`].
    pub fn variances(&self, terms: &[Term]) -> Vec<f64> {
        let is_slope = terms
            .iter()
            .flat_map(|term| term.scales.iter().map(|_| false).chain(term.slopes.iter().map(|_| true)));
        let slopes: Vec<usize> = is_slope.enumerate().filter(|pair| pair.1).map(|pair| pair.0).collect();
        let variance = |row: usize| {
            let values = slopes.iter().map(|&at| self.block(row / LANES)[at][row % LANES]);
            values.map(|value| value * value).sum()
        };
        (0..self.count).map(variance).collect()
    }
}
