//! Constraints as a penalty: by how much a prediction breaks them, in their own units.

use serde::Serialize;

use super::batch;
use super::resolved::Resolved;
use super::{DefinitionError, Place};
use crate::formula::{Binary, Graph, Node, Program, Term, Unary};
use crate::kernel::Block;
use crate::task::Penalty;

/// Over the columns and the predictions: a row's penalty, then its derivative by each output.
#[derive(Serialize)]
pub(super) struct Constraints(Program);

impl Constraints {
    pub fn new(resolved: &Resolved) -> Result<Option<Self>, DefinitionError> {
        if resolved.constraints.is_empty() {
            return Ok(None);
        }
        let (mut graph, outputs) = (Graph::default(), &resolved.definition.outputs);
        let predicted = resolved.variables_after_columns(&mut graph, outputs.len());
        let scale =
            |&output: &Term| if resolved.logarithmic { graph.unary(Unary::Exp, output) } else { output };
        let values: Vec<Term> = predicted.iter().map(scale).collect();
        let mut total = graph.constant(0.0);
        for (at, constraint) in resolved.constraints.iter().enumerate() {
            let holds = constraint.build(&mut graph, |graph, name| {
                let output = outputs.iter().position(|output| output == name);
                output.map_or_else(|| resolved.given(graph, name), |output| values[output])
            });
            let excess = excess(&mut graph, holds).ok_or_else(|| {
                Place::Constraint(at).error(
                    "a constraint is a comparison by <, <=, >, >= or ==, or several joined by `and` and `or`",
                )
            })?;
            total = graph.binary(Binary::Add, total, excess);
        }
        let one = graph.constant(1.0);
        let results = [vec![total], graph.gradient(&[(total, one)], &predicted)].concat();
        Ok(Some(Self(Program::new(&graph, &[&results]))))
    }
}

/// How far `condition` is from holding; 0 where it holds.
fn excess(graph: &mut Graph, condition: Term) -> Option<Term> {
    let Node::Binary(operation, a, b) = graph.node(condition) else { return None };
    let gap = match operation {
        Binary::And | Binary::Or => {
            let (a, b) = (excess(graph, a)?, excess(graph, b)?);
            return Some(graph.binary(
                if operation == Binary::And { Binary::Add } else { Binary::Min },
                a,
                b,
            ));
        }
        Binary::Less | Binary::AtMost => graph.binary(Binary::Subtract, a, b),
        Binary::Equal if !is_condition(graph.node(a)) => {
            let difference = graph.binary(Binary::Subtract, a, b);
            graph.unary(Unary::Abs, difference)
        }
        _ => return None,
    };
    let zero = graph.constant(0.0);
    let broken = graph.binary(Binary::Less, zero, gap);
    Some(graph.choose(broken, gap, zero))
}

/// `not` and `!=` compare a condition with 0, and have no distance to follow.
fn is_condition(node: Node) -> bool {
    matches!(node, Node::Binary(Binary::Less | Binary::AtMost | Binary::Equal | Binary::And | Binary::Or, ..))
}

impl Penalty for Constraints {
    fn scratch(&self) -> usize {
        batch::scratch(&self.0)
    }

    fn formula(&self) -> Option<&Program> {
        Some(&self.0)
    }

    fn apply(
        &self,
        x: &Block,
        _: &Block,
        predicted: &Block,
        scratch: &mut Block,
        weight: f32,
        gradient: &mut Block,
    ) -> f32 {
        let blocks = [x, predicted];
        let mut results = batch::run(&self.0, 0, &blocks, scratch).map(|column| &column[..x.rows()]);
        let total: f64 = results.next().into_iter().flatten().sum();
        for (output, slopes) in results.enumerate() {
            for (sum, &slope) in gradient.column_mut(output).iter_mut().zip(slopes) {
                *sum += weight * slope as f32;
            }
        }
        total as f32
    }
}
