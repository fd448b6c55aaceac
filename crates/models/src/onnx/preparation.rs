//! Puts a model's derived columns, fills and logarithms around the graph of its network.

use physweep_compute::pipeline::Preparation;
use physweep_compute::task::table::Derivation;

use super::builder::Builder;
use super::{INPUTS, PRIOR};

/// The graph so far takes rows as the learner saw them. Afterwards it takes the file's own columns.
pub fn wrap(builder: &mut Builder, derivation: &Derivation, preparation: &Preparation) {
    let network_nodes = builder.0.node.len();
    let mut x = INPUTS.to_owned();
    if !derivation.is_identity() {
        x = builder.program(&derivation.program, &x);
    }
    if let Some(filling) = preparation.filling() {
        x = builder.program(filling, &x);
    }
    let mut prior = PRIOR.to_owned();
    if preparation.state.without_physics {
        let is_never = builder.apply("Less", &[PRIOR, PRIOR]);
        prior = builder.cast(&is_never, super::proto::DOUBLE);
    } else if preparation.state.logarithmic {
        // A prior of zero stands for none, and the logarithm of one is none too.
        let is_zero = builder.with("Equal", PRIOR, 0.0);
        let ones = builder.cast(&is_zero, super::proto::DOUBLE);
        let positive = builder.apply("Add", &[PRIOR, &ones]);
        prior = builder.apply("Log", &[&positive]);
    }
    for input in builder.0.node[..network_nodes].iter_mut().flat_map(|node| &mut node.input) {
        match input.as_str() {
            INPUTS => input.clone_from(&x),
            PRIOR => input.clone_from(&prior),
            _ => {}
        }
    }
    // ONNX wants each node after those that it reads.
    builder.0.node.rotate_left(network_nodes);
    if preparation.state.logarithmic {
        let logarithms = builder.0.node.last().expect("the prediction is a node").output.clone();
        builder.apply("Exp", &[&logarithms]);
    }
}
