//! Features: formulas of a row's columns, scaled to about unit size.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::formula::{Binary, Formula, Unary};
use crate::data::rows::Matrix;
use crate::linalg::{mean, mean_square, quantile};

/// A formula with its values on a training set, from which further ones are quickly built.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub formula: Arc<Formula>,
    pub values: Vec<f64>,
}

impl Quantity {
    pub fn new(formula: Formula, rows: &Matrix) -> Self {
        Self { values: formula.values(rows), formula: Arc::new(formula) }
    }

    pub fn map(&self, operation: Unary) -> Self {
        let formula = Arc::new(Formula::Unary(operation, self.formula.clone()));
        Self { formula, values: operation.apply(&self.values) }
    }

    pub fn join(&self, operation: Binary, other: &Self) -> Self {
        let formula = Arc::new(Formula::Binary(operation, self.formula.clone(), other.formula.clone()));
        Self { formula, values: operation.apply(&self.values, &other.values) }
    }

    pub fn variance(&self) -> f64 {
        let centre = mean(&self.values);
        self.values.iter().map(|value| (value - centre) * (value - centre)).sum::<f64>()
            / self.values.len() as f64
    }

    /// `None` if it is constant.
    pub fn feature(&self) -> Option<Feature> {
        let mut feature = Feature { formula: self.formula.clone(), ..Feature::one() };
        let mut values = self.values.clone();
        if self.formula.has_pole() {
            let [low, high] = [0.1, 0.9].map(|share| quantile(&mut values, share));
            feature.limits = [low - 2.0 * (high - low), high + 2.0 * (high - low)];
            if !feature.limits.iter().all(|limit| limit.is_finite()) {
                return None;
            }
            values = feature.rescale(self.values.clone());
        }
        let centre = mean(&values);
        values.iter_mut().for_each(|value| *value -= centre);
        let spread = mean_square(&values).sqrt();
        // Where zero lies among the values it tends to mean something, so it is kept.
        feature.centre = if centre.abs() < spread { 0.0 } else { centre };
        feature.scale = 1.0 / spread;
        (spread.is_finite() && spread > 1e-9 * centre.abs()).then_some(feature)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub formula: Arc<Formula>,
    /// The formula's value is clamped to these, so that a row near a pole cannot throw the prediction far off.
    limits: [f64; 2],
    centre: f64,
    scale: f64,
}

impl Feature {
    pub fn one() -> Self {
        Self { formula: Arc::new(Formula::One), limits: [f64::MIN, f64::MAX], centre: 0.0, scale: 1.0 }
    }

    pub fn values(&self, rows: &Matrix) -> Vec<f64> {
        self.rescale(self.formula.values(rows))
    }

    /// Turns the formula's values into the feature's.
    pub fn rescale(&self, mut values: Vec<f64>) -> Vec<f64> {
        let [low, high] = self.limits;
        for value in &mut values {
            *value = (value.clamp(low, high) - self.centre) * self.scale;
        }
        values
    }
}
