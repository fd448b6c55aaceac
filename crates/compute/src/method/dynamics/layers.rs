//! What an architecture means for equations of motion: how it uses them, and the sizes of its layers.

use crate::net::architecture::{Architecture, Link, Op, State};
use crate::task::ode::Ode;
use crate::{ComputeError, Result};

/// A step of training takes time in proportion to the square of the weights.
const MOST_WEIGHTS: usize = 2000;

/// One hidden layer on the states and inputs. Of the last operations, a skip takes the equations.
pub(super) fn one_layer(last: &[Op]) -> Architecture {
    let hidden = State::Hidden(1);
    let last = last
        .iter()
        .map(|&op| Link::new(State::Output, op, if op == Op::Skip { State::Prior } else { hidden }));
    Architecture::new(last.chain([Link::new(hidden, Op::FcRelu, State::X)]))
}

/// Whether the equations give the derivatives before any training.
pub(super) fn starts_at_physics(architecture: &Architecture) -> bool {
    architecture.links().iter().any(|it| it.node == State::Output && matches!(it.op, Op::Skip | Op::Physics))
}

pub(super) fn reads_physics(architecture: &Architecture) -> bool {
    let is_prior = |link: &Link| matches!(link.source, State::Prior | State::Both);
    architecture.has(Op::Physics) || architecture.links().iter().any(is_prior)
}

/// The states whose derivatives the network's last layers give.
pub(super) fn learnt_states(ode: &Ode, architecture: &Architecture) -> Vec<usize> {
    (0..ode.states()).filter(|&state| !(starts_at_physics(architecture) && ode.is_kinematic(state))).collect()
}

/// The inputs and the outputs of a link's layer. A skip has none.
pub(super) fn shape(ode: &Ode, architecture: &Architecture, link: &Link, hidden: usize) -> [usize; 2] {
    let seen = ode.states() + ode.input_columns().len();
    let inputs = match link.source {
        State::X | State::X2 => seen,
        State::Prior => ode.states(),
        State::Both => seen + ode.states(),
        _ => hidden,
    };
    match link.op {
        Op::Skip => [0, 0],
        Op::FcRelu => [inputs, hidden],
        Op::Fc => [inputs, learnt_states(ode, architecture).len()],
        Op::Physics => [inputs, ode.free.len()],
    }
}

pub(super) fn weight_count(ode: &Ode, architecture: &Architecture, link: &Link, hidden: usize) -> usize {
    let [inputs, outputs] = shape(ode, architecture, link, hidden);
    (inputs + 1) * outputs
}

pub(super) fn check_size(ode: &Ode, architecture: &Architecture, hidden: usize) -> Result<()> {
    match architecture.links().iter().map(|link| weight_count(ode, architecture, link, hidden)).sum::<usize>()
    {
        count if count > MOST_WEIGHTS => Err(ComputeError(format!(
            "its network would have {count} weights, and one inside equations of motion can have {MOST_WEIGHTS}; lower `hidden`"
        ))),
        _ => Ok(()),
    }
}
