//! The operations of a formula, and what each computes. Truth is 1 and falsehood 0.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unary {
    Negate,
    Abs,
    Sign,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Cbrt,
    Exp,
    Ln,
    Log10,
    Log2,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Erf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// A product in which zero beats even infinity and NaN. The chain rule uses it, so that a
    /// branch that is not taken cannot spoil a derivative.
    Chain,
    Divide,
    /// Has the sign of the divisor, as in Python and Excel.
    Remainder,
    Power,
    Atan2,
    Min,
    Max,
    Less,
    AtMost,
    Equal,
    And,
    Or,
}

/// Picks the function once, outside the loop over rows, so that the loop can be vectorised.
macro_rules! for_each_row {
    ($operation:expr, $rows:expr, $arguments:pat, { $($name:ident => $value:expr,)* }) => {
        match $operation {
            $(Self::$name => for (result, $arguments) in $rows {
                *result = $value;
            })*
        }
    };
}

impl Unary {
    pub(crate) fn apply(self, a: &[f64], results: &mut [f64]) {
        for_each_row!(self, results.iter_mut().zip(a), &a, {
            Negate => -a,
            Abs => a.abs(),
            Sign => if a == 0.0 { 0.0 } else { a.signum() },
            Floor => a.floor(),
            Ceil => a.ceil(),
            Round => a.round(),
            Sqrt => a.sqrt(),
            Cbrt => libm::cbrt(a),
            Exp => libm::exp(a),
            Ln => libm::log(a),
            Log10 => libm::log10(a),
            Log2 => libm::log2(a),
            Sin => libm::sin(a),
            Cos => libm::cos(a),
            Tan => libm::tan(a),
            Asin => libm::asin(a),
            Acos => libm::acos(a),
            Atan => libm::atan(a),
            Sinh => libm::sinh(a),
            Cosh => libm::cosh(a),
            Tanh => libm::tanh(a),
            Erf => libm::erf(a),
        })
    }
}

impl Binary {
    pub(crate) fn apply(self, a: &[f64], b: &[f64], results: &mut [f64]) {
        for_each_row!(self, results.iter_mut().zip(a.iter().zip(b)), (&a, &b), {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Chain => if a == 0.0 || b == 0.0 { 0.0 } else { a * b },
            Divide => a / b,
            Remainder => remainder(a, b),
            Power => libm::pow(a, b),
            Atan2 => libm::atan2(a, b),
            Min => if a <= b || a.is_nan() { a } else { b },
            Max => if a >= b || a.is_nan() { a } else { b },
            Less => f64::from(a < b),
            AtMost => f64::from(a <= b),
            Equal => f64::from(a == b),
            And => f64::from(a != 0.0 && b != 0.0),
            Or => f64::from(a != 0.0 || b != 0.0),
        })
    }
}

fn remainder(a: f64, b: f64) -> f64 {
    let truncated = libm::fmod(a, b);
    if truncated != 0.0 && (truncated < 0.0) != (b < 0.0) { truncated + b } else { truncated }
}
