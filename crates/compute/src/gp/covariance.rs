//! A covariance function: a sum of terms, each a linear kernel times a stationary one.

use serde::{Deserialize, Serialize};

use super::feature::Feature;

/// The least noise variance. It keeps noiseless problems well enough conditioned.
const NOISE_FLOOR: f64 = 1e-8;
/// The logarithms of the variances that are expected beforehand, for a target of unit size.
const EXPECTED_NOISE: f64 = -3.0;
const EXPECTED_SHARED: f64 = -3.5;
/// The standard deviation of each amount by which a logarithm strays from what was expected.
const PRIOR_DEVIATION: f64 = 2.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Covariance {
    pub terms: Vec<Term>,
    /// The logarithm of each row's own noise variance.
    pub noise: f64,
    /// The logarithm of the variance that the rows of a group share.
    pub shared: f64,
    /// The description length of its features in nats, where they were searched for.
    pub penalty: f64,
}

/// `shape(√Σ scale · (f − f′)²) · Σ slope · g · g′`. Without scales it is a linear kernel, and with
/// the constant feature as its one slope it is a stationary one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    pub shape: Shape,
    pub scales: Vec<Weight>,
    pub slopes: Vec<Weight>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Gaussian,
    Matern52,
    Matern32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Weight {
    pub feature: Feature,
    pub logarithm: f64,
    /// The prior mean of the logarithm.
    pub expected: f64,
}

impl Weight {
    pub fn new(feature: Feature, expected: f64) -> Self {
        Self { feature, logarithm: libm::log(expected), expected: libm::log(expected) }
    }

    /// Weights that share a total.
    pub fn sharing(features: &[Feature], total: f64) -> Vec<Self> {
        features.iter().map(|feature| Self::new(feature.clone(), total / features.len() as f64)).collect()
    }
}

impl Term {
    pub fn linear(slopes: Vec<Weight>) -> Self {
        Self { shape: Shape::Gaussian, scales: Vec::new(), slopes }
    }

    pub fn stationary(shape: Shape, scales: Vec<Weight>, variance: f64) -> Self {
        Self { shape, scales, slopes: vec![Weight::new(Feature::one(), variance)] }
    }
}

impl Covariance {
    pub fn new(terms: Vec<Term>) -> Self {
        Self { terms, noise: EXPECTED_NOISE, shared: EXPECTED_SHARED, penalty: 0.0 }
    }

    /// The variance of a new row's target that no other row can explain.
    pub fn unexplained(&self, grouped: bool) -> f64 {
        self.noise_variance() + if grouped { libm::exp(self.shared) } else { 0.0 }
    }

    pub fn noise_variance(&self) -> f64 {
        libm::exp(self.noise) + NOISE_FLOOR
    }

    /// Term by term: its scales, then its slopes.
    pub fn weights(&self) -> impl Iterator<Item = &Weight> {
        self.terms.iter().flat_map(|term| term.scales.iter().chain(&term.slopes))
    }

    /// Each once, without the constant.
    pub fn features(&self) -> Vec<Feature> {
        let mut features = Vec::new();
        for Weight { feature, .. } in self.weights() {
            if *feature != Feature::one() && !features.contains(feature) {
                features.push(feature.clone());
            }
        }
        features
    }

    /// The weights' logarithms, then `noise` and `shared`.
    pub fn parameters(&self) -> Vec<f64> {
        self.weights().map(|weight| weight.logarithm).chain([self.noise, self.shared]).collect()
    }

    pub fn set_parameters(&mut self, parameters: &[f64]) {
        let weights = self.terms.iter_mut().flat_map(|term| term.scales.iter_mut().chain(&mut term.slopes));
        let places = weights.map(|weight| &mut weight.logarithm).chain([&mut self.noise, &mut self.shared]);
        places.zip(parameters).for_each(|(place, &value)| *place = value);
    }

    /// The negative log prior density of the hyperparameters, and its gradient.
    ///
    /// In each list of weights, the logarithms stray from what was expected by a common normal
    /// amount, and by another of their own.
    pub fn negative_log_prior(&self) -> (f64, Vec<f64>) {
        let (mut total, mut gradient) = (0.0, Vec::new());
        let mut add = |deviations: &[f64], own: f64| {
            let common = deviations.iter().sum::<f64>()
                / (deviations.len() as f64 + (own * own) / (PRIOR_DEVIATION * PRIOR_DEVIATION));
            for deviation in deviations {
                let slope = (deviation - common) / (own * own);
                total += 0.5 * slope * deviation;
                gradient.push(slope);
            }
        };
        for weights in self.terms.iter().flat_map(|term| [&term.scales, &term.slopes]) {
            add(
                &weights.iter().map(|weight| weight.logarithm - weight.expected).collect::<Vec<_>>(),
                PRIOR_DEVIATION,
            );
        }
        add(&[self.noise - EXPECTED_NOISE], 1.5 * PRIOR_DEVIATION);
        add(&[self.shared - EXPECTED_SHARED], PRIOR_DEVIATION);
        (total, gradient)
    }
}
