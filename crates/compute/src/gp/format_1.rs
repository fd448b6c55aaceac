//! Reads the features in model files of format 1. Those know variants by position, so nothing here may move.

use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use super::feature::Source;
use crate::formula::{Binary, Expression, Unary};

#[derive(Deserialize)]
enum Stored {
    One,
    Column(usize),
    Projection(Vec<f64>),
    Unary(StoredUnary, Box<Stored>),
    Binary(StoredBinary, Box<Stored>, Box<Stored>),
}

#[derive(Deserialize)]
enum StoredUnary {
    Abs,
    Sign,
    Log,
    Parity,
}

#[derive(Deserialize)]
enum StoredBinary {
    Sum,
    Difference,
    Product,
    Ratio,
    Max,
    Min,
}

/// A feature's source, from a file of any format.
pub fn source<'de, D: Deserializer<'de>>(field: D) -> Result<Arc<Source>, D::Error> {
    if field.is_human_readable() {
        return Arc::deserialize(field);
    }
    Ok(Arc::new(match Stored::deserialize(field)? {
        Stored::Projection(weights) => Source::Projection(weights),
        formula => Source::Formula(
            formula.expression().ok_or_else(|| serde::de::Error::custom("a formula holds a projection"))?,
        ),
    }))
}

impl Stored {
    fn expression(self) -> Option<Expression> {
        let [zero, one, two] = [0.0, 1.0, 2.0].map(Expression::constant);
        Some(match self {
            Self::One => one,
            Self::Column(column) => Expression::variable(column),
            Self::Projection(_) => return None,
            Self::Unary(operation, a) => match (operation, a.expression()?) {
                (StoredUnary::Abs, a) => a.unary(Unary::Abs),
                (StoredUnary::Sign, a) => a.unary(Unary::Sign),
                (StoredUnary::Log, a) => a.binary(Binary::Max, &zero).unary(Unary::Ln),
                (StoredUnary::Parity, a) => {
                    let even =
                        a.binary(Binary::Divide, &two).unary(Unary::Round).binary(Binary::Multiply, &two);
                    a.binary(Binary::Subtract, &even).unary(Unary::Abs)
                }
            },
            Self::Binary(operation, a, b) => {
                let (a, b) = (a.expression()?, b.expression()?);
                match operation {
                    StoredBinary::Sum => a.binary(Binary::Add, &b),
                    StoredBinary::Difference => a.binary(Binary::Subtract, &b),
                    StoredBinary::Product => a.binary(Binary::Multiply, &b),
                    StoredBinary::Ratio => a.choose(&a.binary(Binary::Divide, &b), &zero),
                    StoredBinary::Max => a.binary(Binary::Max, &b),
                    StoredBinary::Min => a.binary(Binary::Min, &b),
                }
            }
        })
    }
}
