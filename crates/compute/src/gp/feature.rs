//! Features: functions of a row's columns, scaled to about unit size.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::rows::Matrix;
use crate::formula::{Binary, Expression, Node, Unary};
use crate::linalg::{dot, mean, mean_square, quantile};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Formula(Expression),
    /// A weight for each of the first columns.
    Projection(Vec<f64>),
    /// A column of codes. In a distance, all its levels are equally far apart.
    Category(usize),
}

impl Source {
    fn values(&self, rows: &Matrix) -> Vec<f64> {
        match self {
            Self::Formula(formula) => formula.values(rows.height(), |column, values| {
                values.iter_mut().zip(rows.column(column)).for_each(|(place, value)| *place = value)
            }),
            Self::Projection(weights) => rows.rows().map(|row| dot(row, weights)).collect(),
            Self::Category(column) => rows.column(*column).collect(),
        }
    }
}

/// A formula with its values on a training set, from which further ones are quickly built.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub formula: Expression,
    pub values: Vec<f64>,
}

impl Quantity {
    pub fn column(column: usize, rows: &Matrix) -> Self {
        Self { formula: Expression::variable(column), values: rows.column(column).collect() }
    }

    pub fn constant(value: f64, rows: usize) -> Self {
        Self { formula: Expression::constant(value), values: vec![value; rows] }
    }

    pub fn map(&self, operation: Unary) -> Self {
        let mut values = vec![0.0; self.values.len()];
        operation.apply(&self.values, &mut values);
        Self { formula: self.formula.unary(operation), values }
    }

    pub fn join(&self, operation: Binary, other: &Self) -> Self {
        let mut values = vec![0.0; self.values.len()];
        operation.apply(&self.values, &other.values, &mut values);
        Self { formula: self.formula.binary(operation, &other.formula), values }
    }

    pub fn is_positive(&self) -> bool {
        self.values.iter().all(|&value| value > 0.0)
    }

    pub fn variance(&self) -> f64 {
        let centre = mean(&self.values);
        self.values.iter().map(|value| (value - centre) * (value - centre)).sum::<f64>()
            / self.values.len() as f64
    }

    /// `None` if it is constant.
    pub fn feature(&self) -> Option<Feature> {
        let is_pole =
            |node: &Node| matches!(node, Node::Unary(Unary::Ln, _) | Node::Binary(Binary::Divide, ..));
        let mut feature = Feature::of(Source::Formula(self.formula.clone()));
        if self.formula.nodes().iter().any(is_pole) {
            let mut values = self.values.clone();
            let [low, high] = [0.1, 0.9].map(|share| quantile(&mut values, share));
            feature.limits = [low - 2.0 * (high - low), high + 2.0 * (high - low)];
        }
        let is_usable = feature.limits.iter().all(|limit| limit.is_finite());
        feature.standardised(self.values.clone()).filter(|_| is_usable)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    #[serde(deserialize_with = "super::format_1::source")]
    source: Arc<Source>,
    /// The source's value is clamped to these, so that a row near a pole cannot throw the prediction far off.
    limits: [f64; 2],
    centre: f64,
    scale: f64,
}

impl Feature {
    fn of(source: Source) -> Self {
        Self { source: Arc::new(source), limits: [f64::MIN, f64::MAX], centre: 0.0, scale: 1.0 }
    }

    pub fn one() -> Self {
        Self::of(Source::Formula(Expression::constant(1.0)))
    }

    pub fn category(column: usize) -> Self {
        Self::of(Source::Category(column))
    }

    /// A column times `scale`, and not centred.
    pub fn scaled_column(column: usize, scale: f64) -> Self {
        Self { scale, ..Self::of(Source::Formula(Expression::variable(column))) }
    }

    /// `None` if it is constant on these rows.
    pub fn projection(weights: Vec<f64>, rows: &Matrix) -> Option<Self> {
        let feature = Self::of(Source::Projection(weights));
        let values = feature.source.values(rows);
        feature.standardised(values)
    }

    fn standardised(mut self, values: Vec<f64>) -> Option<Self> {
        let mut values = self.rescale(values);
        let centre = mean(&values);
        values.iter_mut().for_each(|value| *value -= centre);
        let spread = mean_square(&values).sqrt();
        // Where zero lies among the values it tends to mean something, so it is kept.
        self.centre = if centre.abs() < spread { 0.0 } else { centre };
        self.scale = 1.0 / spread;
        (spread.is_finite() && spread > 1e-9 * centre.abs()).then_some(self)
    }

    /// The same times `factor`, with a mean of zero on these rows, and constant beyond their range.
    pub fn confined(mut self, rows: &Matrix, factor: f64) -> Self {
        let (mut values, [least, greatest]) = (self.source.values(rows), self.limits);
        self.limits = [0.0, 1.0].map(|share| quantile(&mut values, share).max(least).min(greatest));
        self.centre += mean(&self.rescale(values)) / self.scale;
        self.scale *= factor;
        self
    }

    pub fn is_category(&self) -> bool {
        matches!(*self.source, Source::Category(_))
    }

    /// As text, given the columns' names.
    pub fn spell(&self, names: &[String]) -> String {
        match &*self.source {
            Source::Formula(formula) => formula.spell(names),
            Source::Projection(_) => "whitened".into(),
            Source::Category(column) => names[*column].clone(),
        }
    }

    pub fn values(&self, rows: &Matrix) -> Vec<f64> {
        self.rescale(self.source.values(rows))
    }

    /// Turns the source's values into the feature's. Outside a formula's domain, it takes its lower limit.
    pub fn rescale(&self, mut values: Vec<f64>) -> Vec<f64> {
        let [low, high] = self.limits;
        for value in &mut values {
            *value = (value.max(low).min(high) - self.centre) * self.scale;
        }
        values
    }
}
