//! One step of the Dormand–Prince 5(4) pair as a single formula, which can so be differentiated exactly.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Ode, TIME};
use crate::formula::Binary::{Add, Multiply};
use crate::formula::{Graph, Program, Term};

/// For each stage after the first, its share of the step and the weights of the earlier slopes.
/// The last stage is at the fifth-order solution.
const STAGES: [(f64, &[f64]); 6] = [
    (0.2, &[0.2]),
    (0.3, &[3.0 / 40.0, 9.0 / 40.0]),
    (0.8, &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0]),
    (8.0 / 9.0, &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0]),
    (1.0, &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0]),
    (1.0, &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0]),
];
/// The weights of the fifth-order solution less those of the fourth-order one.
const ERROR: [f64; 7] =
    [71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];

/// What a time derivative may depend on.
#[derive(Clone, Copy)]
pub(crate) struct Instant<'a> {
    pub states: &'a [Term],
    /// The columns of `x`, with the present time in the place of the row's.
    pub row: &'a [Term],
    /// The equations' free parameters, followed by any that a model adds.
    pub values: &'a [Term],
}

/// The variables of its programs are the states, the length of the step, a row of `x`, and the values.
pub(crate) struct System {
    pub(super) states: usize,
    pub(super) width: usize,
    pub(super) values: usize,
    pub(super) measured: Vec<usize>,
    pub(super) start_columns: Range<usize>,
    pub(super) start: Program,
    /// It gives the states after the step, followed by the estimates of their errors.
    pub(super) step: Program,
    derivatives: OnceLock<[Program; 2]>,
}

impl System {
    pub fn new(ode: &Ode, values: usize, slopes: impl Fn(&mut Graph, Instant) -> Vec<Term>) -> Self {
        let (states, width, mut graph) = (ode.states(), ode.schema.columns.len(), Graph::default());
        let variables: Vec<Term> = (0..states + 1 + width + values).map(|at| graph.variable(at)).collect();
        let (row, value_terms) = variables[states + 1..].split_at(width);
        let (first, length) =
            (Instant { states: &variables[..states], row, values: value_terms }, variables[states]);
        let change = |graph: &mut Graph, weights: &[f64], slopes: &[Vec<Term>], state: usize| {
            let mut sum = graph.constant(0.0);
            for (&weight, slopes) in weights.iter().zip(slopes).filter(|(weight, _)| **weight != 0.0) {
                let part = graph.with(Multiply, slopes[state], weight);
                sum = graph.binary(Add, sum, part);
            }
            graph.binary(Multiply, sum, length)
        };
        let (mut stages, mut results, mut row) = (vec![slopes(&mut graph, first)], Vec::new(), row.to_vec());
        for (share, weights) in STAGES {
            let moved = |state| {
                let change = change(&mut graph, weights, &stages, state);
                graph.binary(Add, first.states[state], change)
            };
            results = (0..states).map(moved).collect();
            let elapsed = graph.with(Multiply, length, share);
            row[TIME] = graph.binary(Add, first.row[TIME], elapsed);
            stages.push(slopes(&mut graph, Instant { states: &results, row: &row, ..first }));
        }
        results.extend((0..states).map(|state| change(&mut graph, &ERROR, &stages, state)));
        let starts = ode.starts(&mut graph, first);
        Self {
            states,
            width,
            values,
            measured: ode.measured.clone(),
            start_columns: ode.start_columns(),
            start: Program::new(&graph, &[&starts]),
            step: Program::new(&graph, &[&results]),
            derivatives: OnceLock::new(),
        }
    }

    pub(super) fn programs(&self) -> [&Program; 2] {
        [&self.start, &self.step]
    }

    pub(super) fn variables(&self) -> usize {
        self.states + 1 + self.width + self.values
    }

    /// Of the start and of a step. For each state in turn, they give its derivatives by the earlier
    /// states and then by the values.
    pub(super) fn derivatives(&self) -> &[Program; 2] {
        let differentiate = |program: &Program| {
            let mut graph = Graph::default();
            let variables: Vec<Term> = (0..self.variables()).map(|at| graph.variable(at)).collect();
            let by = [&variables[..self.states], &variables[variables.len() - self.values..]].concat();
            let (results, one) = (program.build(&mut graph, &variables), graph.constant(1.0));
            let rows = results[..self.states].iter().flat_map(|&state| graph.gradient(&[(state, one)], &by));
            let rows: Vec<Term> = rows.collect();
            Program::new(&graph, &[&rows])
        };
        self.derivatives.get_or_init(|| self.programs().map(differentiate))
    }
}
