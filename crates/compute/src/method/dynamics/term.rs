//! Short terms that can be added to an equation, and the library from which `auto` takes them.

use serde::{Deserialize, Serialize};

use crate::data::rows::Matrix;
use crate::formula::{Binary, Formula, Graph, Term, quote};
use crate::least_squares::Bounds;
use crate::linalg::quantile;
use crate::task::ode::Ode;

const OF_ANY: [&str; 3] = ["{a}", "{a}^2", "{a}^3"];
const OF_SIGNED: [&str; 2] = ["{a} * abs({a})", "abs({a})"];
const OF_AMOUNTS: [&str; 1] = ["sqrt(abs({a}))"];
/// Where in a variable's range the thresholds start.
const THRESHOLDS: [f64; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];
/// A threshold keeps this share of the range from each end. Nearer to an end, a steep term could
/// imitate the limits of the experiment, which say nothing of the system.
const MARGIN: f64 = 0.1;
/// With more states than this, products of three are left out.
const MOST_FOR_CUBICS: usize = 6;
/// A state's own threshold acts at most this fast, per sample. The samples could not tell a faster one from it.
const STEEPEST: f64 = 4.0;
const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// A coefficient times a shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct AddedTerm {
    /// The state to whose derivative it is added.
    pub state: usize,
    /// A formula in which `{a}` and `{b}` stand for variables, and `{k}` for a fitted threshold or width.
    pub shape: String,
    /// The positions of `{a}` and `{b}` among the states and inputs.
    pub variables: [usize; 2],
    /// The bounds of the coefficient, and then those of `{k}` if the shape has one.
    pub ranges: Vec<[f64; 2]>,
}

impl AddedTerm {
    pub fn bounds(&self) -> Vec<Bounds> {
        self.ranges.iter().map(|&[min, max]| Bounds { min, max }).collect()
    }

    pub fn build(&self, graph: &mut Graph, variables: &[Term], values: &[Term]) -> Term {
        let formula = Formula::parse(&self.shape.replace(['{', '}'], "")).expect("every shape is a formula");
        let shape = formula.build(graph, |_, name| match name {
            "a" => variables[self.variables[0]],
            "b" => variables[self.variables[1]],
            _ => values[1],
        });
        graph.binary(Binary::Multiply, values[0], shape)
    }

    /// As it would follow its equation in a sweep file, such as `- 3.9 * x^3`.
    pub fn text(&self, ode: &Ode, values: &[f64]) -> String {
        let definition = ode.definition();
        let names: Vec<&String> =
            definition.equations.iter().map(|it| &it.0).chain(&definition.inputs).collect();
        let mut shape = self.shape.clone();
        if self.ranges.len() > 1 {
            shape = shape.replace("{k}", &rounded(values[1])).replace("- -", "+ ");
        }
        // A user's name may hold braces too, so each place is filled just once.
        let [a, b] = self.variables.map(|at| quote(names[at]));
        let shape = shape.split("{a}").map(|part| part.replace("{b}", &b)).collect::<Vec<_>>().join(&a);
        let (sign, size) = (if values[0] < 0.0 { '-' } else { '+' }, rounded(values[0].abs()));
        if shape == "1" { format!("{sign} {size}") } else { format!("{sign} {size} * {shape}") }
    }
}

/// To five significant digits.
fn rounded(number: f64) -> String {
    format!("{:?}", format!("{number:.4e}").parse().unwrap_or(number))
}

/// A term with its starting values.
pub(super) type Candidate = (AddedTerm, Vec<f64>);

/// Every term that starts at a coefficient of 0. `seen` has the states and the inputs of the training
/// runs, and `interval` is the usual time between their samples.
pub(super) fn library(ode: &Ode, seen: &Matrix, interval: f64) -> Vec<Candidate> {
    let mut shapes = vec![("1", [0; 2], None)];
    let mut columns: Vec<Vec<f64>> = (0..seen.width()).map(|at| seen.column(at).collect()).collect();
    let ranges: Vec<[f64; 2]> =
        columns.iter_mut().map(|it| [0.0, 1.0].map(|share| quantile(it, share))).collect();
    let varying: Vec<usize> = (0..seen.width()).filter(|&at| ranges[at][0] < ranges[at][1]).collect();
    // Where some states are positions, the others are speeds.
    let may_be_angle = |state| ode.is_kinematic(state) || !(0..ode.states()).any(|it| ode.is_kinematic(it));
    for &a in &varying {
        let [low, high] = ranges[a];
        let (size, is_state, is_signed) = (high.max(-low), a < ode.states(), !is_amount(low, high));
        let own = if is_signed { &OF_SIGNED[..] } else { &OF_AMOUNTS };
        shapes.extend(OF_ANY.iter().chain(own).map(|&shape| (shape, [a; 2], None)));
        shapes.extend(
            (is_state && is_signed && may_be_angle(a) && (1.0..20.0).contains(&size))
                .then_some(("sin({a})", [a; 2], None)),
        );
        let along = |share: f64| low + share * (high - low);
        for share in THRESHOLDS {
            let shape = if share < 0.5 { "min({a} - {k}, 0)" } else { "max({a} - {k}, 0)" };
            shapes.push((shape, [a; 2], Some((along(share), [along(MARGIN), along(1.0 - MARGIN)]))));
        }
        for width in [0.03, 0.3] {
            shapes.push(("tanh({a} / {k})", [a; 2], Some((width * size, [0.003 * size, 3.0 * size]))));
        }
        for &b in varying.iter().filter(|&&b| b != a) {
            shapes.extend((a < b).then_some(("{a} * {b}", [a, b], None)));
            let is_nonlinear_damping =
                is_state && is_signed && b < ode.states() && ode.states() <= MOST_FOR_CUBICS;
            shapes.extend(is_nonlinear_damping.then_some(("{a}^2 * {b}", [a, b], None)));
        }
    }
    let of_state = |state| {
        shapes.iter().map(move |&(shape, variables, knob): &(&str, _, Option<(f64, [f64; 2])>)| {
            let is_stop = variables[0] == state && shape.contains("- {k}");
            let ranges = [if is_stop { [-STEEPEST / interval, STEEPEST / interval] } else { ANY }]
                .into_iter()
                .chain(knob.map(|it| it.1))
                .collect();
            let values = [0.0].into_iter().chain(knob.map(|it| it.0)).collect();
            (AddedTerm { state, shape: shape.into(), variables, ranges }, values)
        })
    };
    (0..ode.states()).filter(|&state| !ode.is_kinematic(state)).flat_map(of_state).collect()
}

/// Terms that stop an amount at a ceiling, as an overflow does. They are too abrupt to be judged by
/// their first small effect, so they start at full strength.
pub(super) fn ceilings(ode: &Ode, states: &Matrix, interval: f64) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for state in (0..ode.states()).filter(|&state| !ode.is_kinematic(state)) {
        let mut column: Vec<f64> = states.column(state).collect();
        let [low, high, tops @ ..] = [0.0, 1.0, 0.8, 0.95].map(|share| quantile(&mut column, share));
        let ranges = vec![[-STEEPEST / interval, 0.0], ANY];
        let term = AddedTerm { state, shape: "max({a} - {k}, 0)".into(), variables: [state; 2], ranges };
        candidates.extend(
            tops.iter()
                .filter(|_| is_amount(low, high))
                .map(|&top| (term.clone(), vec![-0.5 / interval, top])),
        );
    }
    candidates
}

/// Whether a variable of this range is never negative, but for noise.
fn is_amount(low: f64, high: f64) -> bool {
    low > -0.02 * high
}
