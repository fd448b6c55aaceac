//! Evaluates a program one row at a time, as an integrator must: each step waits for the one before.

use crate::formula::{Binary, Node, Program, Unary};

/// The commonest operations have variants of their own, which spares them a second dispatch.
#[derive(Clone, Copy)]
enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    Min,
    Max,
    Unary(Unary),
    Binary(Binary),
    /// It holds the place of the condition.
    If(u32),
}

/// A place in memory for each variable, followed by one for each node.
pub(super) struct Tape {
    /// Each operation with the places of its result and its two arguments.
    instructions: Vec<(Operation, [u32; 3])>,
    results: Vec<u32>,
    pub memory: Vec<f64>,
}

impl Tape {
    pub fn new(program: &Program, variables: usize) -> Self {
        let nodes = program.nodes();
        let place = |term: usize| match nodes[term] {
            Node::Variable(variable) => variable as u32,
            _ => (variables + term) as u32,
        };
        let (mut instructions, mut memory) = (Vec::new(), vec![0.0; variables + nodes.len()]);
        for (term, &node) in nodes.iter().enumerate() {
            let (operation, a, b) = match node {
                Node::Variable(_) => continue,
                Node::Constant(bits) => {
                    memory[variables + term] = f64::from_bits(bits);
                    continue;
                }
                Node::Unary(Unary::Sqrt, a) => (Operation::Sqrt, a, a),
                Node::Unary(operation, a) => (Operation::Unary(operation), a, a),
                Node::Binary(Binary::Add, a, b) => (Operation::Add, a, b),
                Node::Binary(Binary::Subtract, a, b) => (Operation::Subtract, a, b),
                Node::Binary(Binary::Multiply, a, b) => (Operation::Multiply, a, b),
                Node::Binary(Binary::Divide, a, b) => (Operation::Divide, a, b),
                Node::Binary(Binary::Min, a, b) => (Operation::Min, a, b),
                Node::Binary(Binary::Max, a, b) => (Operation::Max, a, b),
                Node::Binary(operation, a, b) => (Operation::Binary(operation), a, b),
                Node::If(condition, then, otherwise) => (Operation::If(place(condition)), then, otherwise),
            };
            instructions.push((operation, [term, a, b].map(place)));
        }
        Self { instructions, results: program.results(0).iter().map(|&term| place(term)).collect(), memory }
    }

    /// Computes from the variables that stand at the start of `memory`.
    pub fn run(&mut self, results: &mut [f64]) {
        let memory = &mut self.memory[..];
        for &(operation, [result, a, b]) in &self.instructions {
            let (a, b) = (memory[a as usize], memory[b as usize]);
            memory[result as usize] = match operation {
                Operation::Add => a + b,
                Operation::Subtract => a - b,
                Operation::Multiply => a * b,
                Operation::Divide => a / b,
                Operation::Sqrt => a.sqrt(),
                Operation::Min if a <= b || a.is_nan() => a,
                Operation::Max if a >= b || a.is_nan() => a,
                Operation::Min | Operation::Max => b,
                Operation::Unary(operation) => operation.of(a),
                Operation::Binary(operation) => operation.of(a, b),
                Operation::If(condition) if memory[condition as usize] != 0.0 => a,
                Operation::If(_) => b,
            };
        }
        results.iter_mut().zip(&self.results).for_each(|(result, &place)| *result = memory[place as usize]);
    }
}
