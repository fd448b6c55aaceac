//! A covariance and its gradient over many pairs of rows, eight pairs at a time.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch, f64x8};
use fearless_simd_macros::simd;

use super::covariance::{Covariance, Shape, Term, Weight};
use crate::data::rows::Matrix;
use crate::kernel::level;
use crate::linalg::{LANES, Lanes, Panel};

/// Rows as a covariance sees them: a feature for each of its weights.
#[derive(Clone)]
pub struct Points {
    count: usize,
    features: usize,
    /// For each eight rows, every feature.
    blocks: Vec<Lanes>,
    /// The most that each feature adds to a squared distance. Only categories have a limit.
    caps: Vec<f64>,
}

impl Points {
    /// The features as they are, before [`Points::weighted`].
    pub fn bare(covariance: &Covariance, rows: &Matrix) -> Self {
        let (count, features) = (rows.height(), covariance.weights().count());
        let mut blocks = vec![[0.0; LANES]; count.div_ceil(LANES) * features];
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
    fn block(&self, block: usize) -> &[Lanes] {
        &self.blocks[block * self.features..][..self.features]
    }

    #[inline(always)]
    fn copy_point(&self, row: usize, point: &mut [f64]) {
        for (value, lanes) in point.iter_mut().zip(self.block(row / LANES)) {
            *value = lanes[row % LANES];
        }
    }

    /// The covariances of these rows with `others`, without noise.
    pub fn against(&self, others: &Self, terms: &[Term]) -> Panel {
        dispatch!(level(), simd => fill(simd, terms, self, others, false))
    }

    /// The upper triangle of [`Points::against`] themselves.
    pub fn among(&self, terms: &[Term]) -> Panel {
        dispatch!(level(), simd => fill(simd, terms, self, self, true))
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

    /// The derivative of `Σ adjoint ∘ among` by each weight's logarithm. `adjoint` is an upper triangle.
    pub fn gradient(&self, terms: &[Term], adjoint: &Panel) -> Vec<f64> {
        let sums = dispatch!(level(), simd => differentiate(simd, terms, self, adjoint));
        sums.iter().map(|lanes| lanes.iter().sum()).collect()
    }
}

#[simd]
fn fill<S: Simd>(simd: S, terms: &[Term], left: &Points, right: &Points, upper: bool) -> Panel {
    let mut panel = Panel::zeros(left.count, right.count);
    let mut point = vec![0.0; left.features];
    for row in 0..left.count {
        left.copy_point(row, &mut point);
        let first = if upper { row / LANES } else { 0 };
        let mut at = 0;
        for term in terms {
            for (block, entries) in panel.lanes_mut(row).iter_mut().enumerate().skip(first) {
                let pair = Pair::new(simd, term, &point[at..], &left.caps[at..], &right.block(block)[at..]);
                (f64x8::load_array_ref(simd, entries) + pair.shape * pair.linear).store_array(entries);
            }
            at += term.scales.len() + term.slopes.len();
        }
    }
    panel
}

#[simd]
fn differentiate<S: Simd>(simd: S, terms: &[Term], points: &Points, adjoint: &Panel) -> Vec<Lanes> {
    let mut sums = vec![[0.0; LANES]; points.features];
    let mut point = vec![0.0; points.features];
    for row in 0..points.count {
        points.copy_point(row, &mut point);
        let mut at = 0;
        for term in terms {
            let (middle, end) = (at + term.scales.len(), at + term.scales.len() + term.slopes.len());
            for (block, adjoint) in adjoint.lanes(row).iter().enumerate().skip(row / LANES) {
                let (others, adjoint) = (points.block(block), f64x8::load_array_ref(simd, adjoint));
                let pair = Pair::new(simd, term, &point[at..], &points.caps[at..], &others[at..]);
                let (on_scales, on_slopes) = (adjoint * pair.decay * pair.linear, adjoint * pair.shape);
                let ends = point[at..].iter().zip(&points.caps[at..]);
                for ((sum, other), (&own, &cap)) in sums[at..middle].iter_mut().zip(&others[at..]).zip(ends) {
                    (f64x8::load_array_ref(simd, sum) + on_scales * squared_gap(simd, other, own, cap))
                        .store_array(sum);
                }
                for ((sum, other), &own) in
                    sums[middle..end].iter_mut().zip(&others[middle..]).zip(&point[middle..])
                {
                    let product = f64x8::load_array_ref(simd, other) * own;
                    (f64x8::load_array_ref(simd, sum) + on_slopes * product).store_array(sum);
                }
            }
            at = end;
        }
    }
    sums
}

/// One term between a point and eight others.
struct Pair<S: Simd> {
    linear: f64x8<S>,
    shape: f64x8<S>,
    /// The derivative of `shape` by the squared distance.
    decay: f64x8<S>,
}

impl<S: Simd> Pair<S> {
    #[inline(always)]
    fn new(simd: S, term: &Term, point: &[f64], caps: &[f64], others: &[Lanes]) -> Self {
        let (scales, slopes) = (term.scales.len(), term.slopes.len());
        let zero = f64x8::splat(simd, 0.0);
        let (mut squared, mut linear) = (zero, zero);
        for (other, &own) in others[scales..][..slopes].iter().zip(&point[scales..]) {
            linear += f64x8::load_array_ref(simd, other) * own;
        }
        if scales == 0 {
            return Self { linear, shape: zero + 1.0, decay: zero };
        }
        for ((other, &own), &cap) in others[..scales].iter().zip(point).zip(caps) {
            squared += squared_gap(simd, other, own, cap);
        }
        let (shape, decay) = match term.shape {
            Shape::Gaussian => {
                let fall = exp_of_minus(simd, squared * 0.5);
                (fall, fall * -0.5)
            }
            Shape::Matern52 => {
                let reach = (squared * 5.0).sqrt();
                let fall = exp_of_minus(simd, reach);
                ((reach + 1.0 + squared * (5.0 / 3.0)) * fall, (reach + 1.0) * fall * (-5.0 / 6.0))
            }
            Shape::Matern32 => {
                let reach = (squared * 3.0).sqrt();
                let fall = exp_of_minus(simd, reach);
                ((reach + 1.0) * fall, fall * -1.5)
            }
        };
        Self { linear, shape, decay }
    }
}

#[inline(always)]
fn squared_gap<S: Simd>(simd: S, others: &Lanes, own: f64, cap: f64) -> f64x8<S> {
    let gap = f64x8::load_array_ref(simd, others) - own;
    if cap.is_finite() { (gap * gap).min_precise(f64x8::splat(simd, cap)) } else { gap * gap }
}

/// `e⁻ˣ` for `x ≥ 0`, to about 1e-14. It levels off at e⁻¹⁰⁰, well clear of slow denormals.
#[inline(always)]
fn exp_of_minus<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    // Adding this leaves a whole number, biased as an exponent is, in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
    let power = x.min_precise(f64x8::splat(simd, 100.0)) * -std::f64::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let r = (power - (rounded - ROUNDER)) * std::f64::consts::LN_2;
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let low = (r + 1.0) + r2 * (r * (1.0 / 6.0) + 0.5);
    let middle = (r * (1.0 / 120.0) + 1.0 / 24.0) + r2 * (r * (1.0 / 5040.0) + 1.0 / 720.0);
    let high = (r * (1.0 / 362_880.0) + 1.0 / 40_320.0) + r2 * (r * (1.0 / 39_916_800.0) + 1.0 / 3_628_800.0);
    (low + r4 * (middle + r4 * high)) * f64x8::from_bits(rounded.to_bits() << 52)
}
