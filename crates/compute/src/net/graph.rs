//! The shape and the weights of a network.

use serde::{Deserialize, Serialize};

use crate::kernel::{Activation, Weights};

/// States are numbered with the inputs first and the output last. Each other state is the sum of
/// the edges into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    /// How many of the states are inputs.
    pub inputs: usize,
    /// The columns of each state.
    pub widths: Vec<usize>,
    /// In the order of their targets.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
    /// The target's column at which the result begins. Edges side by side make a concatenation.
    pub offset: usize,
    pub operation: Operation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    Skip,
    Linear(Weights),
    Activated(Weights, Activation),
    /// A layer that gives the operands of the task's physics operation.
    Physics(Weights),
    /// The source times a number, by which a member joins an ensemble.
    Weighted(f32),
}

impl Operation {
    pub fn weights(&self) -> Option<&Weights> {
        match self {
            Self::Skip | Self::Weighted(_) => None,
            Self::Linear(weights) | Self::Activated(weights, _) | Self::Physics(weights) => Some(weights),
        }
    }

    pub(crate) fn weights_mut(&mut self) -> Option<&mut Weights> {
        match self {
            Self::Skip | Self::Weighted(_) => None,
            Self::Linear(weights) | Self::Activated(weights, _) | Self::Physics(weights) => Some(weights),
        }
    }
}

impl Graph {
    pub fn output(&self) -> usize {
        self.widths.len() - 1
    }

    pub fn layers(&self) -> impl Iterator<Item = &Weights> {
        self.edges.iter().filter_map(|edge| edge.operation.weights())
    }

    pub fn has_physics(&self) -> bool {
        self.edges.iter().any(|edge| matches!(edge.operation, Operation::Physics(_)))
    }

    /// The most columns that a state or a layer has.
    pub(crate) fn widest(&self) -> usize {
        self.layers().map(Weights::outputs).chain(self.widths.iter().copied()).max().unwrap_or(0)
    }

    /// Which states are sums of ReLUs alone. Where such a state is zero, no gradient gets past it.
    pub(crate) fn rectified_states(&self) -> Vec<bool> {
        let mut rectified: Vec<bool> = (0..self.widths.len()).map(|state| state >= self.inputs).collect();
        for edge in &self.edges {
            rectified[edge.target] &= match edge.operation {
                Operation::Skip => rectified[edge.source],
                Operation::Activated(_, activation) => activation == Activation::Relu,
                Operation::Linear(_) | Operation::Physics(_) | Operation::Weighted(_) => false,
            };
        }
        rectified
    }
}
