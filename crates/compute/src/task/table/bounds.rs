//! Maps what a network puts out, which is any number, into a parameter's bounds.

use crate::formula::Binary::{Add, Divide, Less, Max, Min, Multiply, Power, Subtract};
use crate::formula::{Graph, Term, Unary};
use crate::task::Parameter;

/// The parameter for `operand`. At 0 it is the given value. A unit of the operand moves it by
/// about its own size, or by less where a bound is nearer than that.
pub(super) fn bounded(graph: &mut Graph, parameter: &Parameter, operand: Term) -> Term {
    let value = parameter.value;
    let (min, max) = (parameter.min.unwrap_or(f64::NEG_INFINITY), parameter.max.unwrap_or(f64::INFINITY));
    let (below, above) = (value - min, max - value);
    let size = if value == 0.0 { 1.0 } else { value.abs() };
    if below.is_infinite() && above.is_infinite() {
        let change = graph.with(Multiply, operand, size);
        return graph.with(Add, change, value);
    }
    let change = if below == 0.0 || above == 0.0 {
        let distance = reflected(graph, operand, size, below + above);
        graph.with(Multiply, distance, if below == 0.0 { 1.0 } else { -1.0 })
    } else {
        squeezed(graph, operand, size, below, above)
    };
    let moved = graph.with(Add, change, value);
    // Rounding could otherwise leave it a hair outside.
    let raised = graph.with(Max, moved, min);
    graph.with(Min, raised, max)
}

/// `value`, held within such bounds as the parameter has.
pub(super) fn clamped(graph: &mut Graph, parameter: &Parameter, value: Term) -> Term {
    let raised = parameter.min.map_or(value, |min| graph.with(Max, value, min));
    parameter.max.map_or(raised, |max| graph.with(Min, raised, max))
}

/// From a value that starts on a bound, operands of both signs lead inward, by less than `width`.
fn reflected(graph: &mut Graph, operand: Term, size: f64, width: f64) -> Term {
    let magnitude = graph.unary(Unary::Abs, operand);
    let distance = graph.with(Multiply, magnitude, size.min(width));
    let share = graph.with(Divide, distance, width);
    let braking = graph.with(Add, share, 1.0);
    graph.binary(Divide, distance, braking)
}

/// A smooth change that stays between `-below` and `above`:
/// (h − 1) / (h / above + 1 / below), where h = u + √(u² + 1) runs from 0 through 1 to infinity.
fn squeezed(graph: &mut Graph, operand: Term, size: f64, below: f64, above: f64) -> Term {
    let u = graph.with(Multiply, operand, (size / below + size / above).min(1.0));
    let square = graph.with(Power, u, 2.0);
    let radicand = graph.with(Add, square, 1.0);
    let root = graph.unary(Unary::Sqrt, radicand);
    // Below zero the sum would cancel, so h comes from h(−u) = 1 / h(u).
    let (one, magnitude) = (graph.constant(1.0), graph.unary(Unary::Abs, u));
    let rising = graph.binary(Add, magnitude, root);
    let (negative, falling) = (graph.with(Less, u, 0.0), graph.binary(Divide, one, rising));
    let h = graph.choose(negative, falling, rising);
    let numerator = graph.with(Subtract, h, 1.0);
    let share = graph.with(Multiply, h, 1.0 / above);
    let denominator = graph.with(Add, share, 1.0 / below);
    graph.binary(Divide, numerator, denominator)
}
