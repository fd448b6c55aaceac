//! Expressions as a graph in which equal terms are one node and constants are already folded.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Binary, Unary};

/// The position of a node. Its arguments all come before it.
pub type Term = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    /// The bits of an `f64`.
    Constant(u64),
    Variable(usize),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    /// A condition, the value where it is not 0, and the value where it is.
    If(Term, Term, Term),
}

impl Node {
    pub(super) fn arguments(self) -> impl Iterator<Item = Term> {
        let (terms, count) = match self {
            Self::Constant(_) | Self::Variable(_) => ([0; 3], 0),
            Self::Unary(_, a) => ([a, 0, 0], 1),
            Self::Binary(_, a, b) => ([a, b, 0], 2),
            Self::If(a, b, c) => ([a, b, c], 3),
        };
        terms.into_iter().take(count)
    }

    pub(super) fn with_arguments(self, moved: impl Fn(Term) -> Term) -> Self {
        match self {
            Self::Constant(_) | Self::Variable(_) => self,
            Self::Unary(operation, a) => Self::Unary(operation, moved(a)),
            Self::Binary(operation, a, b) => Self::Binary(operation, moved(a), moved(b)),
            Self::If(a, b, c) => Self::If(moved(a), moved(b), moved(c)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(super) nodes: Vec<Node>,
    known: HashMap<Node, Term>,
}

impl Graph {
    pub fn constant(&mut self, value: f64) -> Term {
        // CPUs differ in the sign of the NaN that they make.
        self.intern(Node::Constant(if value.is_nan() { f64::NAN } else { value }.to_bits()))
    }

    pub fn variable(&mut self, index: usize) -> Term {
        self.intern(Node::Variable(index))
    }

    pub fn unary(&mut self, operation: Unary, a: Term) -> Term {
        let Some(value) = self.value(a) else { return self.intern(Node::Unary(operation, a)) };
        let mut result = [0.0];
        operation.apply(&[value], &mut result);
        self.constant(result[0])
    }

    pub fn binary(&mut self, operation: Binary, a: Term, b: Term) -> Term {
        use Binary::{Add, Chain, Divide, Multiply, Power, Subtract};
        match (operation, self.value(a), self.value(b)) {
            (_, Some(a), Some(b)) => {
                let mut result = [0.0];
                operation.apply(&[a], &[b], &mut result);
                self.constant(result[0])
            }
            (Add, Some(0.0), _) | (Multiply | Chain, Some(1.0), _) | (Chain, _, Some(0.0)) => b,
            (Add | Subtract, _, Some(0.0)) | (Chain, Some(0.0), _) => a,
            (Multiply | Chain | Divide | Power, _, Some(1.0)) => a,
            // A general power costs as much as fifty products.
            (Power, _, Some(0.5)) => self.unary(Unary::Sqrt, a),
            (Power, _, Some(exponent @ (2.0 | 3.0 | 4.0))) => {
                (1..exponent as usize).fold(a, |power, _| self.binary(Multiply, power, a))
            }
            _ => self.intern(Node::Binary(operation, a, b)),
        }
    }

    /// `a` combined with a number.
    pub fn with(&mut self, operation: Binary, a: Term, number: f64) -> Term {
        let b = self.constant(number);
        self.binary(operation, a, b)
    }

    pub fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match self.value(condition) {
            Some(0.0) => otherwise,
            Some(_) => then,
            None => self.intern(Node::If(condition, then, otherwise)),
        }
    }

    pub fn node(&self, term: Term) -> Node {
        self.nodes[term]
    }

    pub(super) fn add(&mut self, node: Node) -> Term {
        match node {
            Node::Constant(_) | Node::Variable(_) => self.intern(node),
            Node::Unary(operation, a) => self.unary(operation, a),
            Node::Binary(operation, a, b) => self.binary(operation, a, b),
            Node::If(condition, then, otherwise) => self.choose(condition, then, otherwise),
        }
    }

    fn value(&self, term: Term) -> Option<f64> {
        match self.nodes[term] {
            Node::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    fn intern(&mut self, node: Node) -> Term {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}
