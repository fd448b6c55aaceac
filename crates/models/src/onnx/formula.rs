//! Formulas as ONNX operators in double precision.
//!
//! A formula can magnify any error, by a step as in `floor(log10(x))` or by a difference as in
//! `1 - erf(x)`. So each operation keeps exact values exact, and treats NaN and -0 as `predict` does.

mod functions;
#[cfg(test)]
mod tests;

use physweep_compute::formula::{Binary, Node, Program, Unary};

use super::builder::Builder;
use super::proto::{DOUBLE, IntAttribute};

impl Builder {
    /// The program's results side by side, from its variables side by side.
    pub fn program(&mut self, program: &Program, variables: &str) -> String {
        let column = self.columns(variables, 0..1);
        let mut terms: Vec<String> = Vec::new();
        for &node in program.first_stage() {
            terms.push(match node {
                Node::Constant(bits) => self.guarded_number(f64::from_bits(bits), &column),
                Node::Variable(at) => self.columns(variables, at..at + 1),
                Node::Unary(operation, a) => self.unary(operation, &terms[a]),
                Node::Binary(operation, a, b) => self.binary(operation, &terms[a], &terms[b]),
                Node::If(condition, then, otherwise) => {
                    let fails = self.with("Equal", &terms[condition], 0.0);
                    self.select(&fails, &terms[otherwise], &terms[then])
                }
            });
        }
        // A result that is constant must still have a value in every row.
        let shape = self.apply("Shape", &[&column]);
        let results: Vec<String> =
            program.results(0).iter().map(|&term| self.apply("Expand", &[&terms[term], &shape])).collect();
        self.side_by_side(&results.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn unary(&mut self, operation: Unary, a: &str) -> String {
        match operation {
            Unary::Negate => self.apply("Neg", &[a]),
            Unary::Abs => self.apply("Abs", &[a]),
            Unary::Sign => {
                let (sign, is_nan) = (self.apply("Sign", &[a]), self.is_nan(a));
                self.apply("Where", &[&is_nan, a, &sign])
            }
            Unary::Floor => self.apply("Floor", &[a]),
            Unary::Ceil => self.apply("Ceil", &[a]),
            Unary::Sqrt => self.apply("Sqrt", &[a]),
            Unary::Exp => self.apply("Exp", &[a]),
            Unary::Ln => self.apply("Log", &[a]),
            Unary::Sin => self.sin(a),
            Unary::Round => self.odd(a, Self::round),
            Unary::Cbrt => self.odd(a, Self::cbrt),
            Unary::Log10 => self.logarithm(a, 10.0),
            Unary::Log2 => self.logarithm(a, 2.0),
            Unary::Cos => self.cos(a),
            Unary::Tan => self.of_both("Div", [Unary::Sin, Unary::Cos], a),
            Unary::Asin => {
                let adjacent = self.other_leg(a);
                self.atan2(a, &adjacent)
            }
            Unary::Acos => {
                let opposite = self.other_leg(a);
                self.atan2(&opposite, a)
            }
            Unary::Atan => self.odd(a, Self::atan),
            Unary::Sinh => self.of_both("Mul", [Unary::Tanh, Unary::Cosh], a),
            Unary::Cosh => self.cosh(a),
            Unary::Tanh => self.odd(a, Self::tanh),
            Unary::Erf => self.odd(a, Self::erf),
        }
    }

    fn binary(&mut self, operation: Binary, a: &str, b: &str) -> String {
        match operation {
            Binary::Add => self.apply("Add", &[a, b]),
            Binary::Subtract => self.apply("Sub", &[a, b]),
            Binary::Multiply => self.apply("Mul", &[a, b]),
            Binary::Chain => {
                let [a_is_zero, b_is_zero] = [a, b].map(|side| self.with("Equal", side, 0.0));
                let vanishes = self.apply("Or", &[&a_is_zero, &b_is_zero]);
                let (zero, product) = (self.number(0.0), self.apply("Mul", &[a, b]));
                self.select(&vanishes, &zero, &product)
            }
            Binary::Divide => self.apply("Div", &[a, b]),
            Binary::Power => self.apply("Pow", &[a, b]),
            // ONNX's own Min and Max leave open what becomes of NaN and of -0.
            Binary::Min | Binary::Max => {
                let sides = if operation == Binary::Min { [a, b] } else { [b, a] };
                let (wins, is_nan) = (self.apply("LessOrEqual", &sides), self.is_nan(a));
                let is_taken = self.apply("Or", &[&wins, &is_nan]);
                self.select(&is_taken, a, b)
            }
            Binary::Less => self.truth("Less", a, b),
            Binary::AtMost => self.truth("LessOrEqual", a, b),
            Binary::Equal => self.truth("Equal", a, b),
            Binary::And | Binary::Or => {
                let [a, b] = [a, b].map(|side| {
                    let fails = self.with("Equal", side, 0.0);
                    self.apply("Not", &[&fails])
                });
                self.truth(if operation == Binary::And { "And" } else { "Or" }, &a, &b)
            }
            Binary::Remainder => {
                let truncated = self.node("Mod", &[a, b], Some(IntAttribute::new("fmod", 1)));
                let sign = self.apply("Sign", &[&truncated]);
                let (product, wrapped) =
                    (self.apply("Mul", &[&sign, b]), self.apply("Add", &[&truncated, b]));
                self.where_below(&product, 0.0, &wrapped, &truncated)
            }
            Binary::Atan2 => self.atan2(a, b),
        }
    }

    fn truth(&mut self, operator: &str, a: &str, b: &str) -> String {
        let holds = self.apply(operator, &[a, b]);
        self.cast(&holds, DOUBLE)
    }

    /// Older runtimes have no IsNaN for doubles.
    fn is_nan(&mut self, a: &str) -> String {
        let is_number = self.apply("Equal", &[a, a]);
        let is_number = self.cast(&is_number, DOUBLE);
        self.with("Equal", &is_number, 0.0)
    }

    /// Whether the sign bit is set, which only the reciprocal shows of a zero.
    fn has_minus(&mut self, a: &str) -> String {
        let reciprocal = self.apply("Reciprocal", &[a]);
        let sum = self.apply("Add", &[a, &reciprocal]);
        self.with("Less", &sum, 0.0)
    }

    /// Like Where, which in onnxruntime keeps the sign of a zero only in its last argument.
    fn select(&mut self, condition: &str, then: &str, otherwise: &str) -> String {
        let (one, holds) = (self.number(1.0), self.cast(condition, DOUBLE));
        let fails = self.with("Equal", &holds, 0.0);
        let then = self.apply("Where", &[&fails, &one, then]);
        let otherwise = self.apply("Where", &[condition, &one, otherwise]);
        self.apply("Mul", &[&then, &otherwise])
    }

    fn where_below(&mut self, value: &str, limit: f64, then: &str, otherwise: &str) -> String {
        let is_below = self.with("Less", value, limit);
        self.apply("Where", &[&is_below, then, otherwise])
    }

    fn of_both(&mut self, operator: &str, functions: [Unary; 2], a: &str) -> String {
        let [first, second] = functions.map(|function| self.unary(function, a));
        self.apply(operator, &[&first, &second])
    }

    /// function(|a|), with the sign of `a`.
    fn odd(&mut self, a: &str, function: fn(&mut Self, &str) -> String) -> String {
        let size = self.apply("Abs", &[a]);
        let value = function(self, &size);
        self.with_sign_of(a, &value)
    }

    fn with_sign_of(&mut self, a: &str, size: &str) -> String {
        let (has_minus, minus, plus) = (self.has_minus(a), self.number(-1.0), self.number(1.0));
        let sign = self.apply("Where", &[&has_minus, &minus, &plus]);
        self.apply("Mul", &[&sign, size])
    }
}
