//! A covariance and its gradient over many pairs of rows, a tile of four rows by eight at a time.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch, f64x8};
use fearless_simd_macros::simd;

use super::covariance::{Shape, Term};
use super::points::Points;
use crate::kernel::level;
use crate::linalg::{BAND, LANES, Lanes, Panel, Tile, Vectors, zero_vectors};

impl Points {
    /// The covariances of these rows with `others`, without noise.
    pub fn against(&self, others: &Self, terms: &[Term]) -> Panel {
        dispatch!(level(), simd => fill(simd, terms, self, others, false))
    }

    /// The upper triangle of [`Points::against`] themselves.
    pub fn among(&self, terms: &[Term]) -> Panel {
        dispatch!(level(), simd => fill(simd, terms, self, self, true))
    }

    /// The derivative of `Σ adjoint ∘ among` by each weight's logarithm. `adjoint` is an upper triangle.
    pub fn gradient(&self, terms: &[Term], adjoint: &Panel) -> Vec<f64> {
        let sums = dispatch!(level(), simd => differentiate(simd, terms, self, adjoint));
        sums.iter().map(|lanes| lanes.iter().sum()).collect()
    }
}

#[simd]
fn fill<S: Simd>(simd: S, terms: &[Term], left: &Points, right: &Points, upper: bool) -> Panel {
    let (mut panel, mut band) = (Panel::zeros(left.count, right.count), Band::default());
    for top in (0..left.count).step_by(BAND) {
        band.load(left, top);
        for block in if upper { top / LANES } else { 0 }..right.count.div_ceil(LANES) {
            let (mut sums, mut at) = ([f64x8::splat(simd, 0.0); BAND], 0);
            for term in terms {
                let pairs =
                    Pairs::new(simd, term, &band.0[at..], &left.caps[at..], &right.block(block)[at..]);
                for (row, sum) in sums.iter_mut().enumerate() {
                    *sum += pairs.shape[row] * pairs.linear[row];
                }
                at += term.scales.len() + term.slopes.len();
            }
            for (row, sum) in sums.iter().enumerate() {
                sum.store_array(&mut panel.lanes_mut(top + row)[block]);
            }
        }
    }
    panel
}

#[simd]
fn differentiate<S: Simd>(simd: S, terms: &[Term], points: &Points, adjoint: &Panel) -> Vectors {
    let (mut sums, mut band) = (zero_vectors(points.features), Band::default());
    for top in (0..points.count).step_by(BAND) {
        band.load(points, top);
        for block in top / LANES..points.count.div_ceil(LANES) {
            let (others, mut factors, mut at) = (points.block(block), [f64x8::splat(simd, 0.0); BAND], 0);
            for (row, factor) in factors.iter_mut().enumerate() {
                *factor = f64x8::load_array_ref(simd, &adjoint.lanes(top + row)[block]);
            }
            for term in terms {
                let (middle, end) = (at + term.scales.len(), at + term.scales.len() + term.slopes.len());
                let pairs = Pairs::new(simd, term, &band.0[at..], &points.caps[at..], &others[at..]);
                let (mut on_scales, mut on_slopes) = (factors, factors);
                for row in 0..BAND {
                    on_scales[row] *= pairs.decay[row] * pairs.linear[row];
                    on_slopes[row] *= pairs.shape[row];
                }
                let features = others[at..].iter().zip(&band.0[at..]).zip(&points.caps[at..]);
                for (sum, ((other, own), &cap)) in sums[at..middle].iter_mut().zip(features) {
                    let ([a, b, c, d], [e, f, g, h]) = (on_scales, squared_gaps(simd, other, own, cap));
                    (f64x8::load_array_ref(simd, sum) + ((a * e + b * f) + (c * g + d * h))).store_array(sum);
                }
                let features = others[middle..].iter().zip(&band.0[middle..]);
                for (sum, (other, &[e, f, g, h])) in sums[middle..end].iter_mut().zip(features) {
                    let [a, b, c, d] = on_slopes;
                    let product = ((a * e + b * f) + (c * g + d * h)) * f64x8::load_array_ref(simd, other);
                    (f64x8::load_array_ref(simd, sum) + product).store_array(sum);
                }
                at = end;
            }
        }
    }
    sums
}

/// Each feature's values on the rows of a tile.
#[derive(Default)]
struct Band(Vec<[f64; BAND]>);

impl Band {
    fn load(&mut self, points: &Points, top: usize) {
        self.0.clear();
        self.0.extend(points.block(top / LANES).iter().map(|lanes| lanes.as_chunks().0[top % LANES / BAND]));
    }
}

/// One term between four points and eight others.
struct Pairs<S: Simd> {
    linear: Tile<S>,
    shape: Tile<S>,
    /// The derivative of `shape` by the squared distance.
    decay: Tile<S>,
}

impl<S: Simd> Pairs<S> {
    #[inline(always)]
    fn new(simd: S, term: &Term, band: &[[f64; BAND]], caps: &[f64], others: &[Lanes]) -> Self {
        let (scales, slopes) = (term.scales.len(), term.slopes.len());
        let zeros = [f64x8::splat(simd, 0.0); BAND];
        let mut pairs = Self { linear: zeros, shape: [f64x8::splat(simd, 1.0); BAND], decay: zeros };
        for (other, own) in others[scales..][..slopes].iter().zip(&band[scales..]) {
            for (linear, &own) in pairs.linear.iter_mut().zip(own) {
                *linear += f64x8::load_array_ref(simd, other) * own;
            }
        }
        if scales == 0 {
            return pairs;
        }
        let mut squares = zeros;
        for ((other, own), &cap) in others[..scales].iter().zip(band).zip(caps) {
            for (square, &gap) in squares.iter_mut().zip(&squared_gaps(simd, other, own, cap)) {
                *square += gap;
            }
        }
        let rows = pairs.shape.iter_mut().zip(&mut pairs.decay).zip(&squares);
        match term.shape {
            Shape::Gaussian => {
                for ((shape, decay), &squared) in rows {
                    let fall = exp_of_minus(simd, squared * 0.5);
                    (*shape, *decay) = (fall, fall * -0.5);
                }
            }
            Shape::Matern52 => {
                for ((shape, decay), &squared) in rows {
                    let reach = (squared * 5.0).sqrt();
                    let fall = exp_of_minus(simd, reach);
                    *shape = (reach + 1.0 + squared * (5.0 / 3.0)) * fall;
                    *decay = (reach + 1.0) * fall * (-5.0 / 6.0);
                }
            }
            Shape::Matern32 => {
                for ((shape, decay), &squared) in rows {
                    let reach = (squared * 3.0).sqrt();
                    let fall = exp_of_minus(simd, reach);
                    (*shape, *decay) = ((reach + 1.0) * fall, fall * -1.5);
                }
            }
        }
        pairs
    }
}

#[inline(always)]
fn squared_gaps<S: Simd>(simd: S, others: &Lanes, band: &[f64; BAND], cap: f64) -> Tile<S> {
    let mut squares = [f64x8::load_array_ref(simd, others); BAND];
    for (square, &own) in squares.iter_mut().zip(band) {
        *square = (*square - own) * (*square - own);
    }
    if cap.is_finite() {
        for square in &mut squares {
            *square = square.min_precise(f64x8::splat(simd, cap));
        }
    }
    squares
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
