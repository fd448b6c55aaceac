//! Each operation's graph, evaluated as ONNX defines its operators, beside the formula's own value.
//! `scripts/check_onnx.py` asks onnxruntime itself.

use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, PI};

use physweep_compute::formula::{Binary, Graph, Node, Unary};
use physweep_compute::seed::Stream;

use super::Builder;

const UNARY: [Unary; 22] = {
    use Unary::*;
    [
        Negate, Abs, Sign, Floor, Ceil, Round, Sqrt, Cbrt, Exp, Ln, Log10, Log2, Sin, Cos, Tan, Asin, Acos,
        Atan, Sinh, Cosh, Tanh, Erf,
    ]
};
const BINARY: [Binary; 15] = {
    use Binary::*;
    [Add, Subtract, Multiply, Chain, Divide, Remainder, Power, Atan2, Min, Max, Less, AtMost, Equal, And, Or]
};

fn evaluate(builder: Builder, result: &str) -> f64 {
    let mut values = HashMap::new();
    for tensor in builder.0.initializer {
        values.insert(tensor.name, f64::from_le_bytes(tensor.raw_data.try_into().unwrap()));
    }
    for node in builder.0.node {
        let inputs: Vec<f64> = node.input.iter().map(|name| values[name]).collect();
        let value = match (node.op_type.as_str(), &inputs[..]) {
            ("Cast", &[a]) => a,
            ("Neg", &[a]) => -a,
            ("Abs", &[a]) => a.abs(),
            ("Sign", &[a]) => f64::from(a > 0.0) - f64::from(a < 0.0),
            ("Floor", &[a]) => a.floor(),
            ("Ceil", &[a]) => a.ceil(),
            ("Sqrt", &[a]) => a.sqrt(),
            ("Reciprocal", &[a]) => 1.0 / a,
            ("Exp", &[a]) => libm::exp(a),
            ("Log", &[a]) => libm::log(a),
            ("Sin", &[a]) => libm::sin(a),
            ("Tanh", &[a]) => libm::tanh(a),
            ("Not", &[a]) => 1.0 - a,
            ("Add", &[a, b]) => a + b,
            ("Sub", &[a, b]) => a - b,
            ("Mul" | "And", &[a, b]) => a * b,
            ("Div", &[a, b]) => a / b,
            ("Mod", &[a, b]) => libm::fmod(a, b),
            ("Pow", &[a, b]) => libm::pow(a, b),
            ("Or", &[a, b]) => a.max(b),
            ("Less", &[a, b]) => f64::from(a < b),
            ("LessOrEqual", &[a, b]) => f64::from(a <= b),
            ("Equal", &[a, b]) => f64::from(a == b),
            // As in onnxruntime, the first choice loses the sign of a zero.
            ("Where", &[1.0, then, _]) => then + 0.0,
            ("Where", &[0.0, _, otherwise]) => otherwise,
            unknown => panic!("{unknown:?}"),
        };
        values.insert(node.output, value);
    }
    values[result]
}

fn constant(node: Node) -> f64 {
    let Node::Constant(bits) = node else { panic!("constants should be folded") };
    f64::from_bits(bits)
}

/// The exported value and the formula's own.
fn unary(operation: Unary, a: f64) -> [f64; 2] {
    let (mut builder, mut graph) = (Builder::default(), Graph::default());
    let (name, term) = (builder.number(a), graph.constant(a));
    let (name, term) = (builder.unary(operation, &name), graph.unary(operation, term));
    [evaluate(builder, &name), constant(graph.node(term))]
}

fn binary(operation: Binary, a: f64, b: f64) -> [f64; 2] {
    let (mut builder, mut graph) = (Builder::default(), Graph::default());
    let [(a, left), (b, right)] = [a, b].map(|side| (builder.number(side), graph.constant(side)));
    let (name, term) = (builder.binary(operation, &a, &b), graph.binary(operation, left, right));
    [evaluate(builder, &name), constant(graph.node(term))]
}

fn agree([exported, own]: [f64; 2], last_places: u64) -> bool {
    (exported.is_nan() && own.is_nan()) || exported.to_bits().abs_diff(own.to_bits()) <= last_places
}

fn edges() -> Vec<f64> {
    let sizes = [0.0, 1e-300, 1e-9, 0.5f64.next_down(), 0.5, 1.0, FRAC_PI_2, 2.0, 2.5, PI, 27.0, 710.0];
    let large = [4_503_599_627_370_497.0, 1e300, f64::INFINITY, f64::NAN];
    sizes.into_iter().chain(large).flat_map(|size| [size, -size]).collect()
}

fn arguments() -> Vec<f64> {
    let mut stream = Stream::new(0, "test", 0);
    let mut arguments = edges();
    for _ in 0..100 {
        let spread = libm::exp(stream.uniform(-40.0, 40.0));
        arguments.extend([stream.uniform(-1.0, 1.0), stream.uniform(-7.0, 7.0), spread]);
    }
    arguments
}

#[test]
fn every_operation_agrees_to_its_last_places() {
    for operation in UNARY {
        for a in arguments() {
            assert!(agree(unary(operation, a), 8), "{operation:?}({a:e}): {:?}", unary(operation, a));
        }
    }
    for operation in BINARY {
        let last_places = if operation == Binary::Atan2 { 8 } else { 0 };
        for (a, b) in edges().into_iter().flat_map(|a| edges().into_iter().map(move |b| (a, b))) {
            let values = binary(operation, a, b);
            assert!(agree(values, last_places), "{operation:?}({a:e}, {b:e}): {values:?}");
        }
    }
}

#[test]
fn values_at_which_formulas_step_or_cancel_are_exact() {
    let check = |operation, a: f64| assert!(agree(unary(operation, a), 0), "{operation:?}({a:e})");
    for n in -22..=22 {
        check(Unary::Log10, format!("1e{n}").parse().unwrap());
        check(Unary::Log2, libm::exp2(f64::from(n * 45)));
        check(Unary::Cbrt, f64::from(n * n * n));
        check(Unary::Cbrt, format!("1e{n}").parse().unwrap());
        check(Unary::Round, f64::from(n) / 2.0);
    }
    for size in [4.0, 5.0, 5.5, 6.0, 15.0, 30.0] {
        check(Unary::Erf, size);
        check(Unary::Tanh, size);
    }
    for a in [-1.0, -0.0, 0.0, 1.0] {
        for operation in [Unary::Asin, Unary::Acos, Unary::Atan] {
            check(operation, a);
        }
        check(Unary::Cos, a * PI);
        for b in [-1.0, -0.0, 0.0, 1.0] {
            assert!(agree(binary(Binary::Atan2, a, b), 0), "atan2({a}, {b})");
        }
    }
}
