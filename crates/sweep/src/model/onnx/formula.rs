//! Formulas as ONNX operators, in double precision wherever onnxruntime has it.

use std::f64::consts::{FRAC_PI_2, LN_2, LN_10, PI};

use physweep_compute::formula::{Binary, Node, Program, Unary};

use super::builder::Builder;
use super::proto::{DOUBLE, FLOAT, IntAttribute};

impl Builder {
    /// The program's results side by side, from its variables side by side.
    pub fn program(&mut self, program: &Program, variables: &str) -> String {
        let mut terms: Vec<String> = Vec::new();
        for &node in program.first_stage() {
            terms.push(match node {
                Node::Constant(bits) => self.doubles(&[1], &[f64::from_bits(bits)]),
                Node::Variable(at) => self.columns(variables, at..at + 1),
                Node::Unary(operation, a) => self.unary(operation, &terms[a]),
                Node::Binary(operation, a, b) => self.binary(operation, &terms[a], &terms[b]),
                Node::If(condition, then, otherwise) => {
                    let fails = self.with("Equal", &terms[condition], 0.0);
                    self.apply("Where", &[&fails, &terms[otherwise], &terms[then]])
                }
            });
        }
        // A result that is constant must still have a value in every row.
        let column = self.columns(variables, 0..1);
        let shape = self.apply("Shape", &[&column]);
        let results: Vec<String> =
            program.results(0).iter().map(|&term| self.apply("Expand", &[&terms[term], &shape])).collect();
        self.side_by_side(&results.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn unary(&mut self, operation: Unary, a: &str) -> String {
        match operation {
            Unary::Negate => self.apply("Neg", &[a]),
            Unary::Abs => self.apply("Abs", &[a]),
            Unary::Sign => self.apply("Sign", &[a]),
            Unary::Floor => self.apply("Floor", &[a]),
            Unary::Ceil => self.apply("Ceil", &[a]),
            Unary::Sqrt => self.apply("Sqrt", &[a]),
            Unary::Exp => self.apply("Exp", &[a]),
            Unary::Ln => self.apply("Log", &[a]),
            Unary::Sin => self.apply("Sin", &[a]),
            Unary::Tanh => self.apply("Tanh", &[a]),
            Unary::Asin => self.in_single_precision("Asin", a),
            Unary::Acos => self.in_single_precision("Acos", a),
            Unary::Atan => self.in_single_precision("Atan", a),
            Unary::Erf => self.in_single_precision("Erf", a),
            // ONNX's own Round takes halves to the even neighbour.
            Unary::Round => self.odd(a, |builder, size| {
                let raised = builder.with("Add", size, 0.5);
                builder.apply("Floor", &[&raised])
            }),
            Unary::Cbrt => self.odd(a, |builder, size| builder.with("Pow", size, 1.0 / 3.0)),
            Unary::Log10 | Unary::Log2 => {
                let logarithm = self.unary(Unary::Ln, a);
                self.with("Div", &logarithm, if operation == Unary::Log2 { LN_2 } else { LN_10 })
            }
            Unary::Cos => {
                let ahead = self.with("Add", a, FRAC_PI_2);
                self.unary(Unary::Sin, &ahead)
            }
            Unary::Tan => self.of_both("Div", [Unary::Sin, Unary::Cos], a),
            Unary::Sinh => self.of_both("Mul", [Unary::Tanh, Unary::Cosh], a),
            Unary::Cosh => {
                let negated = self.unary(Unary::Negate, a);
                let [up, down] = [a, &negated].map(|exponent| self.unary(Unary::Exp, exponent));
                let sum = self.apply("Add", &[&up, &down]);
                self.with("Div", &sum, 2.0)
            }
        }
    }

    fn binary(&mut self, operation: Binary, a: &str, b: &str) -> String {
        match operation {
            Binary::Add => self.apply("Add", &[a, b]),
            Binary::Subtract => self.apply("Sub", &[a, b]),
            Binary::Multiply | Binary::Chain => self.apply("Mul", &[a, b]),
            Binary::Divide => self.apply("Div", &[a, b]),
            Binary::Power => self.apply("Pow", &[a, b]),
            Binary::Min => self.apply("Min", &[a, b]),
            Binary::Max => self.apply("Max", &[a, b]),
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
                let (product, wrapped) =
                    (self.apply("Mul", &[&truncated, b]), self.apply("Add", &[&truncated, b]));
                self.where_negative(&product, &wrapped, &truncated)
            }
            Binary::Atan2 => {
                let (slope, level) = (self.apply("Div", &[a, b]), self.with("Equal", a, 0.0));
                let angle = self.unary(Unary::Atan, &slope);
                let right = self.apply("Where", &[&level, a, &angle]);
                let [below, above] = [-PI, PI].map(|turn| self.with("Add", &right, turn));
                let left = self.where_negative(a, &below, &above);
                self.where_negative(b, &left, &right)
            }
        }
    }

    fn truth(&mut self, operator: &str, a: &str, b: &str) -> String {
        let holds = self.apply(operator, &[a, b]);
        self.cast(&holds, DOUBLE)
    }

    fn where_negative(&mut self, value: &str, then: &str, otherwise: &str) -> String {
        let negative = self.with("Less", value, 0.0);
        self.apply("Where", &[&negative, then, otherwise])
    }

    fn of_both(&mut self, operator: &str, functions: [Unary; 2], a: &str) -> String {
        let [first, second] = functions.map(|function| self.unary(function, a));
        self.apply(operator, &[&first, &second])
    }

    /// sign(a) × function(|a|).
    fn odd(&mut self, a: &str, function: fn(&mut Self, &str) -> String) -> String {
        let [size, sign] = [Unary::Abs, Unary::Sign].map(|part| self.unary(part, a));
        let value = function(self, &size);
        self.apply("Mul", &[&sign, &value])
    }

    fn in_single_precision(&mut self, operator: &str, a: &str) -> String {
        let narrow = self.cast(a, FLOAT);
        let value = self.apply(operator, &[&narrow]);
        self.cast(&value, DOUBLE)
    }
}
