//! Finds the variables in which formulas are linear.

use super::Binary::{Add, Divide, Multiply, Subtract};
use super::{Node, Program, Unary};

/// The degree of whatever is neither constant nor linear.
const CURVED: u8 = 2;

impl Program {
    /// Candidates in which the first stage's results are jointly linear, apart from a constant term.
    /// Of two that multiply each other, the earlier is taken.
    pub fn linear_variables(&self, candidates: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut linear = Vec::new();
        for candidate in candidates {
            linear.push(candidate);
            if !self.is_linear_in(&linear) {
                linear.pop();
            }
        }
        linear
    }

    fn is_linear_in(&self, variables: &[usize]) -> bool {
        let mut degrees: Vec<u8> = Vec::new();
        for &node in self.first_stage() {
            degrees.push(match node {
                Node::Variable(variable) => variables.contains(&variable).into(),
                Node::Unary(Unary::Negate, a) => degrees[a],
                Node::Binary(Add | Subtract, a, b) => degrees[a].max(degrees[b]),
                Node::Binary(Multiply, a, b) => (degrees[a] + degrees[b]).min(CURVED),
                Node::Binary(Divide, a, b) if degrees[b] == 0 => degrees[a],
                Node::If(condition, a, b) if degrees[condition] == 0 => degrees[a].max(degrees[b]),
                _ if node.arguments().all(|argument| degrees[argument] == 0) => 0,
                _ => CURVED,
            });
        }
        self.results(0).iter().all(|&result| degrees[result] < CURVED)
    }
}
