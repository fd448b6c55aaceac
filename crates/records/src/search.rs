//! What an architecture search finds.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchOutcome {
    /// The edges that reach the output, as text that a sweep file takes:
    /// `h1 = fc_relu(x) + fc_relu(prior); y = skip(prior) + fc(h1)`.
    pub architecture: String,
    /// Every chosen edge, those of dropped nodes too.
    pub edges: Vec<Edge>,
    /// No hidden node reaches the output.
    pub collapsed: bool,
    /// The loss or a logit was not finite, so there is nothing to retrain.
    pub diverged: bool,
    pub candidates: Vec<Candidate>,
    pub history: Vec<Probabilities>,
}

/// An operation between two states. The inputs are `x`, `x2` (x again), `prior` and `both`;
/// hidden nodes are `h1`, `h2`, …; the output is `y`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    pub node: String,
    pub source: String,
    /// `fc_relu`, `fc`, `skip` or `physics`.
    pub operation: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub candidate: Candidate,
    /// Whether a path leads from this edge to the output.
    pub live: bool,
}

/// The softmaxes at one logged epoch, each with an entry for every candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probabilities {
    pub epoch: u64,
    /// The probability of each candidate's edge, among the edges into its node.
    pub edge: Vec<f32>,
    /// The probability of each candidate, among the operations on its edge.
    pub operation: Vec<f32>,
}
