//! Exact derivatives, built as further nodes of the graph by the chain rule in reverse.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10};

use super::Binary::{self, Add, Chain, Divide, Multiply, Power, Subtract};
use super::{Graph, Node, Term, Unary};

impl Graph {
    /// The derivative of Σ weight × term over `weighted`, by each of `variables`. The weights
    /// count as constants.
    pub fn gradient(&mut self, weighted: &[(Term, Term)], variables: &[Term]) -> Vec<Term> {
        let zero = self.constant(0.0);
        let count = self.nodes.len();
        let mut varies = vec![false; count];
        variables.iter().for_each(|&variable| varies[variable] = true);
        for term in 0..count {
            varies[term] |= self.nodes[term].arguments().any(|argument| varies[argument]);
        }
        let mut slopes = vec![zero; count];
        for &(term, weight) in weighted {
            slopes[term] = self.binary(Add, slopes[term], weight);
        }
        for term in (0..count).rev() {
            for (position, argument) in self.nodes[term].arguments().enumerate() {
                if varies[argument] && slopes[term] != zero {
                    let partial = self.partial(term, position);
                    let part = self.binary(Chain, slopes[term], partial);
                    slopes[argument] = self.binary(Add, slopes[argument], part);
                }
            }
        }
        variables.iter().map(|&variable| slopes[variable]).collect()
    }

    /// The derivative of a node by its argument at `position`.
    fn partial(&mut self, term: Term, position: usize) -> Term {
        match self.nodes[term] {
            Node::Unary(operation, a) => self.unary_slope(operation, a, term),
            Node::Binary(operation, a, b) => self.binary_slope(operation, [a, b], term, position == 0),
            Node::If(condition, ..) if position > 0 => self.either(condition, position == 1),
            _ => self.constant(0.0),
        }
    }

    fn unary_slope(&mut self, operation: Unary, a: Term, value: Term) -> Term {
        match operation {
            Unary::Negate => self.constant(-1.0),
            Unary::Sign | Unary::Floor | Unary::Ceil | Unary::Round => self.constant(0.0),
            // 1 at the kink, so that a parameter that starts there can leave it.
            Unary::Abs => {
                let negative = self.with(Binary::Less, a, 0.0);
                let [down, up] = [-1.0, 1.0].map(|slope| self.constant(slope));
                self.choose(negative, down, up)
            }
            Unary::Sqrt => self.over(0.5, value),
            Unary::Cbrt => {
                let square = self.with(Power, value, 2.0);
                self.over(1.0 / 3.0, square)
            }
            Unary::Exp => value,
            Unary::Ln => self.over(1.0, a),
            Unary::Log10 => self.over(1.0 / LN_10, a),
            Unary::Log2 => self.over(1.0 / LN_2, a),
            Unary::Sin => self.unary(Unary::Cos, a),
            Unary::Cos => {
                let sine = self.unary(Unary::Sin, a);
                self.unary(Unary::Negate, sine)
            }
            Unary::Tan => self.one_and_square(Add, value),
            Unary::Asin | Unary::Acos => {
                let rest = self.one_and_square(Subtract, a);
                let root = self.unary(Unary::Sqrt, rest);
                self.over(if operation == Unary::Asin { 1.0 } else { -1.0 }, root)
            }
            Unary::Atan => {
                let sum = self.one_and_square(Add, a);
                self.over(1.0, sum)
            }
            Unary::Sinh => self.unary(Unary::Cosh, a),
            Unary::Cosh => self.unary(Unary::Sinh, a),
            Unary::Tanh => self.one_and_square(Subtract, value),
            Unary::Erf => {
                let square = self.with(Power, a, 2.0);
                let growth = self.unary(Unary::Exp, square);
                self.over(FRAC_2_SQRT_PI, growth)
            }
        }
    }

    fn binary_slope(&mut self, operation: Binary, [a, b]: [Term; 2], value: Term, by_a: bool) -> Term {
        match (operation, by_a) {
            (Add, _) | (Subtract | Binary::Remainder, true) => self.constant(1.0),
            (Subtract, false) => self.constant(-1.0),
            (Multiply | Chain, true) => b,
            (Multiply | Chain, false) => a,
            (Divide, true) => self.over(1.0, b),
            (Divide, false) => {
                let ratio = self.binary(Divide, value, b);
                self.unary(Unary::Negate, ratio)
            }
            (Binary::Remainder, false) => {
                let removed = self.binary(Subtract, value, a);
                self.binary(Divide, removed, b)
            }
            (Power, true) => {
                let lower = self.with(Subtract, b, 1.0);
                let power = self.binary(Power, a, lower);
                self.binary(Chain, b, power)
            }
            (Power, false) => {
                let logarithm = self.unary(Unary::Ln, a);
                self.binary(Chain, value, logarithm)
            }
            (Binary::Atan2, _) => {
                let [first, second] = [a, b].map(|side| self.with(Power, side, 2.0));
                let squares = self.binary(Add, first, second);
                let across = if by_a { b } else { self.unary(Unary::Negate, a) };
                self.binary(Divide, across, squares)
            }
            (Binary::Min | Binary::Max, _) => {
                let is_a = self.binary(Binary::Equal, value, a);
                self.either(is_a, by_a)
            }
            (Binary::Less | Binary::AtMost | Binary::Equal | Binary::And | Binary::Or, _) => {
                self.constant(0.0)
            }
        }
    }

    /// 1 where the condition's truth is `wanted`, and 0 elsewhere.
    fn either(&mut self, condition: Term, wanted: bool) -> Term {
        let [then, otherwise] = [wanted, !wanted].map(|truth| self.constant(f64::from(truth)));
        self.choose(condition, then, otherwise)
    }

    fn over(&mut self, numerator: f64, denominator: Term) -> Term {
        let numerator = self.constant(numerator);
        self.binary(Divide, numerator, denominator)
    }

    /// 1 + a² or 1 − a².
    fn one_and_square(&mut self, operation: Binary, a: Term) -> Term {
        let (one, square) = (self.constant(1.0), self.with(Power, a, 2.0));
        self.binary(operation, one, square)
    }
}
