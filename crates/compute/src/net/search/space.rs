//! The search space: every node's edges, and every edge's candidate operations.

use std::ops::Range;

use crate::net::architecture::{Architecture, Link, Op, State};

pub struct Space {
    /// By node, then source, then operation.
    pub candidates: Architecture,
    /// The candidates of each edge.
    pub edges: Vec<Range<usize>>,
    /// The edges of each node.
    pub nodes: Vec<Range<usize>>,
    /// A link that every architecture has, and that is therefore no candidate.
    pub given: Option<Link>,
}

/// One setting of the gates.
#[derive(Clone, Debug)]
pub struct GateSample {
    /// Whether each edge is one of its node's two.
    pub picked: Vec<bool>,
    /// Each edge's candidate.
    pub chosen: Vec<usize>,
}

impl Space {
    /// `nodes` counts the output.
    pub fn new(nodes: usize, given: Option<Link>, physics: bool) -> Self {
        let allowed = |link: &Link| Some(*link) != given && (physics || link.op != Op::Physics);
        let hidden = |count: usize| (1..=count as u8).map(State::Hidden);
        let mut links = Vec::new();
        let mut space =
            Self { candidates: Architecture::new([]), edges: Vec::new(), nodes: Vec::new(), given };
        for (earlier, node) in hidden(nodes - 1).chain([State::Output]).enumerate() {
            let first_edge = space.edges.len();
            for source in State::INPUTS.into_iter().chain(hidden(earlier)) {
                let first = links.len();
                links.extend(
                    Op::candidates(source, node)
                        .iter()
                        .map(|&op| Link::new(node, op, source))
                        .filter(allowed),
                );
                space.edges.push(first..links.len());
            }
            space.nodes.push(first_edge..space.edges.len());
        }
        space.candidates = Architecture::new(links);
        space
    }

    pub fn blank_sample(&self) -> GateSample {
        GateSample { picked: vec![false; self.edges.len()], chosen: vec![0; self.edges.len()] }
    }

    pub fn architecture(&self, sample: &GateSample) -> Architecture {
        let picked = sample.chosen.iter().zip(&sample.picked).filter(|(_, picked)| **picked);
        Architecture::new(picked.map(|(&candidate, _)| self.candidates.links()[candidate]).chain(self.given))
    }
}
