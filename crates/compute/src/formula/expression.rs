//! A short formula that code builds, and that a model file can hold.

use serde::{Deserialize, Serialize};

use super::program::evaluate;
use super::{Binary, Node, Term, Unary};

/// Nodes whose last is the result. Unlike a [`Graph`](super::Graph), it is cheap to make by the thousand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expression(Vec<Node>);

impl Expression {
    pub fn constant(value: f64) -> Self {
        Self(vec![Node::Constant(value.to_bits())])
    }

    pub fn variable(index: usize) -> Self {
        Self(vec![Node::Variable(index)])
    }

    pub fn unary(&self, operation: Unary) -> Self {
        Self::node([self], |[a]| Node::Unary(operation, a))
    }

    pub fn binary(&self, operation: Binary, other: &Self) -> Self {
        Self::node([self, other], |[a, b]| Node::Binary(operation, a, b))
    }

    /// `then` where this is not 0, and `otherwise` where it is.
    pub fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        Self::node([self, then, otherwise], |[a, b, c]| Node::If(a, b, c))
    }

    fn node<const N: usize>(arguments: [&Self; N], node: impl Fn([Term; N]) -> Node) -> Self {
        let mut nodes = Vec::with_capacity(1 + arguments.iter().map(|it| it.0.len()).sum::<usize>());
        let terms = arguments.map(|argument| {
            let first = nodes.len();
            nodes.extend(argument.0.iter().map(|node| node.with_arguments(|term| first + term)));
            nodes.len() - 1
        });
        nodes.push(node(terms));
        Self(nodes)
    }

    pub fn nodes(&self) -> &[Node] {
        &self.0
    }

    /// Its value on each of `rows` rows. `load` fills a variable's column.
    pub fn values(&self, rows: usize, load: impl FnMut(usize, &mut [f64])) -> Vec<f64> {
        let mut memory = vec![0.0; self.0.len() * rows];
        evaluate(&self.0, 0..self.0.len(), rows, &mut memory, load);
        memory.split_off((self.0.len() - 1) * rows)
    }

    /// As text, given the variables' names.
    pub fn spell(&self, names: &[String]) -> String {
        // Each node's text alone, and as the operand of an operator.
        let mut texts: Vec<[String; 2]> = Vec::new();
        for &node in &self.0 {
            let call = |name: String| {
                let arguments: Vec<&str> = node.arguments().map(|term| &*texts[term][0]).collect();
                format!("{}({})", name.to_lowercase(), arguments.join(", "))
            };
            let text = match node {
                Node::Constant(bits) => f64::from_bits(bits).to_string(),
                Node::Variable(index) => names[index].clone(),
                Node::Unary(operation, _) => call(format!("{operation:?}")),
                Node::If(..) => call("if".into()),
                Node::Binary(operation, a, b) => match symbol(operation) {
                    None => call(format!("{operation:?}")),
                    Some(symbol) => {
                        let text = format!("{} {symbol} {}", texts[a][1], texts[b][1]);
                        texts.push([text.clone(), format!("({text})")]);
                        continue;
                    }
                },
            };
            texts.push([text.clone(), text]);
        }
        texts.pop().map(|[text, _]| text).unwrap_or_default()
    }
}

fn symbol(operation: Binary) -> Option<char> {
    match operation {
        Binary::Add => Some('+'),
        Binary::Subtract => Some('-'),
        Binary::Multiply => Some('*'),
        Binary::Divide => Some('/'),
        Binary::Remainder => Some('%'),
        _ => None,
    }
}
