//! A covariance function: a sum of terms, each a linear kernel times a stationary one.

use serde::{Deserialize, Serialize};

use super::feature::Feature;
use super::modulation::Modulation;
use super::training_set::TrainingSet;
use crate::data::rows::Matrix;
use crate::encoding::since_format_2;

/// The least noise variance. It keeps noiseless problems well enough conditioned.
pub(super) const NOISE_FLOOR: f64 = 1e-8;
/// The logarithms of the variances that are expected beforehand, for a target of unit size.
const EXPECTED_NOISE: f64 = -3.0;
const EXPECTED_SHARED: f64 = -3.5;
const EXPECTED_GROUP_SHARE: f64 = -1.5;
/// The prior standard deviations of those logarithms.
const NOISE_DEVIATION: f64 = 3.0;
const SHARED_DEVIATION: f64 = 2.0;
const GROUP_SHARE_DEVIATION: f64 = 1.5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Covariance {
    pub terms: Vec<Term>,
    /// The logarithm of each row's own noise variance.
    pub noise: f64,
    /// The logarithm of the variance that the rows of a group share.
    pub shared: f64,
    /// The description length of its features in nats, where they were searched for.
    pub penalty: f64,
    /// Scales the noise and every term that is not physical.
    #[serde(default, deserialize_with = "since_format_2")]
    pub amplitude: Modulation,
    /// Scales the noise alone.
    #[serde(default, deserialize_with = "since_format_2")]
    pub noise_level: Modulation,
    /// Each group has a function of its own beside the common one. This is the logarithm of the ratio of
    /// their covariances.
    #[serde(default, deserialize_with = "since_format_2")]
    pub group_share: Option<f64>,
    /// The prior standard deviations of a list of weights' logarithms: together, and each on its own.
    #[serde(skip)]
    pub deviations: [f64; 2],
}

/// `shape(√Σ scale · (f − f′)²) · Σ slope · g · g′`. Without scales it is a linear kernel, and with
/// the constant feature as its one slope it is a stationary one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    pub shape: Shape,
    pub scales: Vec<Weight>,
    pub slopes: Vec<Weight>,
    /// Whether it stands for a change in the prior's parameters.
    #[serde(default, deserialize_with = "since_format_2")]
    pub is_physical: bool,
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
    pub fn new(shape: Shape, scales: Vec<Weight>, slopes: Vec<Weight>) -> Self {
        Self { shape, scales, slopes, is_physical: false }
    }

    pub fn linear(slopes: Vec<Weight>) -> Self {
        Self::new(Shape::Gaussian, Vec::new(), slopes)
    }

    pub fn stationary(shape: Shape, scales: Vec<Weight>, variance: f64) -> Self {
        Self::new(shape, scales, vec![Weight::new(Feature::one(), variance)])
    }
}

impl Covariance {
    pub fn new(terms: Vec<Term>) -> Self {
        Self {
            terms,
            noise: EXPECTED_NOISE,
            shared: EXPECTED_SHARED,
            penalty: 0.0,
            amplitude: Modulation::default(),
            noise_level: Modulation::default(),
            group_share: None,
            deviations: [2.0; 2],
        }
    }

    /// The same, with a function for each group if these rows have groups.
    pub fn with_groups_of(self, data: &TrainingSet) -> Self {
        Self { group_share: data.groups.as_ref().map(|_| EXPECTED_GROUP_SHARE), ..self }
    }

    /// The factor on the terms that gives the covariance of a group's own function.
    pub fn group_factor(&self) -> f64 {
        self.group_share.map_or(0.0, libm::exp)
    }

    /// The variance of a group's own offset and function, where the terms have this variance.
    pub fn group_variance(&self, data: &TrainingSet, of_terms: f64) -> f64 {
        if data.groups.is_some() { libm::exp(self.shared) + self.group_factor() * of_terms } else { 0.0 }
    }

    /// Each row's noise variance, before any factor of its own.
    pub fn noise_variances(&self, rows: &Matrix) -> Vec<f64> {
        let [amplitudes, levels] =
            [&self.amplitude, &self.noise_level].map(|it| it.factors(&it.design(rows), rows.height()));
        let noise = libm::exp(self.noise);
        amplitudes
            .iter()
            .zip(levels)
            .map(|(amplitude, level)| amplitude * level * noise + NOISE_FLOOR)
            .collect()
    }

    /// Whether the two differ in their parameters alone, as draws of one candidate do.
    pub fn has_features_of(&self, other: &Self) -> bool {
        self.weights().map(|it| &it.feature).eq(other.weights().map(|it| &it.feature))
            && self.amplitude.features == other.amplitude.features
    }

    /// Term by term: its scales, then its slopes.
    pub fn weights(&self) -> impl Iterator<Item = &Weight> {
        self.terms.iter().flat_map(|term| term.scales.iter().chain(&term.slopes))
    }

    /// The weights' logarithms, then `noise`, `shared` and `group_share`, and then the slopes of the two modulations.
    pub fn parameters(&self) -> Vec<f64> {
        let slopes = self.amplitude.slopes.iter().chain(&self.noise_level.slopes).copied();
        self.weights()
            .map(|weight| weight.logarithm)
            .chain([self.noise, self.shared, self.group_share.unwrap_or(EXPECTED_GROUP_SHARE)])
            .chain(slopes)
            .collect()
    }

    pub fn set_parameters(&mut self, parameters: &[f64]) {
        let weights = self.terms.iter_mut().flat_map(|term| term.scales.iter_mut().chain(&mut term.slopes));
        let mut unused = 0.0;
        let variances = [&mut self.noise, &mut self.shared, self.group_share.as_mut().unwrap_or(&mut unused)];
        let places = weights.map(|weight| &mut weight.logarithm).chain(variances);
        places
            .chain(&mut self.amplitude.slopes)
            .chain(&mut self.noise_level.slopes)
            .zip(parameters)
            .for_each(|(place, &value)| *place = value);
    }

    /// The negative log prior density of the hyperparameters, and its gradient.
    ///
    /// In each list of weights, the logarithms stray from what was expected by a common normal
    /// amount, and by another of their own.
    pub fn negative_log_prior(&self) -> (f64, Vec<f64>) {
        let (mut total, mut gradient) = (0.0, Vec::new());
        let common_variance = self.deviations[0] * self.deviations[0];
        let mut add = |deviations: &[f64], own: f64| {
            let common =
                deviations.iter().sum::<f64>() / (deviations.len() as f64 + (own * own) / common_variance);
            for deviation in deviations {
                let slope = (deviation - common) / (own * own);
                total += 0.5 * slope * deviation;
                gradient.push(slope);
            }
        };
        for weights in self.terms.iter().flat_map(|term| [&term.scales, &term.slopes]) {
            add(
                &weights.iter().map(|weight| weight.logarithm - weight.expected).collect::<Vec<_>>(),
                self.deviations[1],
            );
        }
        add(&[self.noise - EXPECTED_NOISE], NOISE_DEVIATION);
        add(&[self.shared - EXPECTED_SHARED], SHARED_DEVIATION);
        add(&[self.group_share.map_or(0.0, |it| it - EXPECTED_GROUP_SHARE)], GROUP_SHARE_DEVIATION);
        for (own, slope) in self.amplitude.negative_log_priors().chain(self.noise_level.negative_log_priors())
        {
            total += own;
            gradient.push(slope);
        }
        (total, gradient)
    }
}
