//! Short formulas of a row's columns.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::rows::Matrix;
use crate::linalg::dot;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Formula {
    One,
    Column(usize),
    /// A weight for each column.
    Weighted(Vec<f64>),
    Unary(Unary, Arc<Formula>),
    Binary(Binary, Arc<Formula>, Arc<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unary {
    Abs,
    Sign,
    Log,
    /// 1 for odd numbers and 0 for even ones.
    Parity,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binary {
    Sum,
    Difference,
    Product,
    Ratio,
    Max,
    Min,
}

impl Unary {
    pub fn apply(self, values: &[f64]) -> Vec<f64> {
        let values = values.iter();
        match self {
            Self::Abs => values.map(|value| value.abs()).collect(),
            Self::Sign => values.map(|&value| f64::from(value > 0.0) - f64::from(value < 0.0)).collect(),
            Self::Log => values.map(|value| libm::log(value.max(0.0))).collect(),
            Self::Parity => values.map(|value| (value - 2.0 * libm::round(value / 2.0)).abs()).collect(),
        }
    }
}

impl Binary {
    pub fn apply(self, left: &[f64], right: &[f64]) -> Vec<f64> {
        let pairs = left.iter().zip(right);
        match self {
            Self::Sum => pairs.map(|(a, b)| a + b).collect(),
            Self::Difference => pairs.map(|(a, b)| a - b).collect(),
            Self::Product => pairs.map(|(a, b)| a * b).collect(),
            Self::Ratio => pairs.map(|(&a, b)| if a == 0.0 { 0.0 } else { a / b }).collect(),
            Self::Max => pairs.map(|(&a, &b)| if a > b { a } else { b }).collect(),
            Self::Min => pairs.map(|(&a, &b)| if a < b { a } else { b }).collect(),
        }
    }
}

impl Formula {
    pub fn values(&self, rows: &Matrix) -> Vec<f64> {
        match self {
            Self::One => vec![1.0; rows.height()],
            Self::Column(column) => rows.column(*column).collect(),
            Self::Weighted(weights) => rows.rows().map(|row| dot(row, weights)).collect(),
            Self::Unary(operation, inner) => operation.apply(&inner.values(rows)),
            Self::Binary(operation, left, right) => operation.apply(&left.values(rows), &right.values(rows)),
        }
    }

    pub fn has_pole(&self) -> bool {
        match self {
            Self::Unary(operation, inner) => *operation == Unary::Log || inner.has_pole(),
            Self::Binary(operation, a, b) => *operation == Binary::Ratio || a.has_pole() || b.has_pole(),
            _ => false,
        }
    }

    /// As text, given the columns' names.
    pub fn spell(&self, names: &[String]) -> String {
        let operand = |formula: &Self| match formula {
            Self::Binary(Binary::Max | Binary::Min, ..) => formula.spell(names),
            Self::Binary(..) => format!("({})", formula.spell(names)),
            _ => formula.spell(names),
        };
        match self {
            Self::One => "1".into(),
            Self::Column(column) => names[*column].clone(),
            Self::Weighted(_) => "whitened".into(),
            Self::Unary(operation, inner) => {
                format!("{operation:?}(").to_lowercase() + &inner.spell(names) + ")"
            }
            Self::Binary(operation, left, right) => match operation {
                Binary::Sum => format!("{} + {}", operand(left), operand(right)),
                Binary::Difference => format!("{} - {}", operand(left), operand(right)),
                Binary::Product => format!("{} * {}", operand(left), operand(right)),
                Binary::Ratio => format!("{} / {}", operand(left), operand(right)),
                Binary::Max => format!("max({}, {})", left.spell(names), right.spell(names)),
                Binary::Min => format!("min({}, {})", left.spell(names), right.spell(names)),
            },
        }
    }
}
