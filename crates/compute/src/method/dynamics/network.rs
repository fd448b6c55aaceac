//! A small network as part of the formula for the derivatives.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::layers::{learnt_states, reads_physics, shape, starts_at_physics, weight_count};
use super::levenberg::Prior;
use super::model::variables;
use crate::formula::Binary::{Add, Divide, Max, Min, Multiply, Subtract};
use crate::formula::{Graph, Term, Unary};
use crate::net::architecture::{Architecture, Link, Op, State};
use crate::seed::Stream;
use crate::task::ode::{Instant, Ode};

/// Without physics, each state is drawn toward its mean at this share of its typical rate, so that
/// an untrained network's runs stay bounded.
const LEAK: f64 = 0.1;
/// The spread of a unit's sum, for inputs and weights of size 1. At 1, the units would start out nearly linear.
const GAIN: f64 = 2.0;
/// Where the factors start, and the spread of those on the states and inputs.
const FACTOR: f64 = 0.5;
const RELEVANCE_SPREAD: f64 = 0.3;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Network {
    pub architecture: String,
    pub hidden: usize,
    /// The mean and the spread of each state, and then of each input.
    pub units: Vec<[f64; 2]>,
    /// The typical size of each state's derivative.
    pub rates: Vec<f64>,
    /// The change of each of the equations' parameters for a unit of its operand.
    pub sizes: Vec<f64>,
}

impl Network {
    fn parsed(&self) -> Architecture {
        self.architecture.parse().expect("it was written from an architecture")
    }

    pub fn reads_physics(&self) -> bool {
        reads_physics(&self.parsed())
    }

    /// The weights begin with a factor on each state and input, and one on each unit of the last layers.
    fn factors(&self, ode: &Ode, architecture: &Architecture) -> usize {
        let last = architecture.links().iter().filter(|link| link.node == State::Output);
        self.units.len() + last.map(|link| shape(ode, architecture, link, self.hidden)[1]).sum::<usize>()
    }

    /// The factors, and then each unit's weights and its bias. Beside physics, the last layers start at 0.
    ///
    /// Weights decay to their starts. Beside physics the factors decay to 0, which is automatic relevance
    /// determination: the network comes to ignore a variable, or to leave an equation alone,
    /// unless the data speak for it.
    pub fn initial_weights(&self, ode: &Ode, stream: &mut Stream) -> (Vec<f64>, Prior) {
        let architecture = self.parsed();
        let factors = self.factors(ode, &architecture);
        let (mut weights, is_residual) =
            (vec![FACTOR; factors], starts_at_physics(&architecture) && ode.has_physics);
        for link in architecture.links() {
            let [inputs, outputs] = shape(ode, &architecture, link, self.hidden);
            let deviation = if link.node != State::Output {
                1.0
            } else if is_residual {
                0.0
            } else {
                0.1
            };
            weights.extend((0..(inputs + 1) * outputs).map(|_| stream.normal(0.0, deviation)));
        }
        let mut prior = Prior { centres: weights.clone(), spreads: vec![1.0; weights.len()] };
        if is_residual {
            prior.centres[..factors].fill(0.0);
            prior.spreads[..self.units.len()].fill(RELEVANCE_SPREAD);
        }
        (weights, prior)
    }

    /// Where a link's layer is among the weights.
    pub fn weights_of(&self, ode: &Ode, link: &Link) -> Range<usize> {
        let architecture = self.parsed();
        let count = |link| weight_count(ode, &architecture, link, self.hidden);
        let earlier = architecture.links().iter().take_while(|it| *it != link).map(count);
        let first = self.factors(ode, &architecture) + earlier.sum::<usize>();
        first..first + count(link)
    }

    /// The derivatives, where `physics` gives those of the equations alone.
    pub fn slopes(
        &self,
        graph: &mut Graph,
        ode: &Ode,
        at: Instant,
        mut weights: &[Term],
        physics: impl Fn(&mut Graph, Instant) -> Vec<Term>,
    ) -> Vec<Term> {
        let (architecture, prior) = (self.parsed(), physics(graph, at));
        let standardise = |(variable, &[mean, spread]): (Term, &[f64; 2])| {
            let centred = graph.with(Subtract, variable, mean);
            graph.with(Multiply, centred, 1.0 / spread)
        };
        let x: Vec<Term> = variables(ode, at).into_iter().zip(&self.units).map(standardise).collect();
        let of_prior: Vec<Term> =
            prior.iter().zip(&self.rates).map(|(&it, rate)| graph.with(Multiply, it, 1.0 / rate)).collect();
        let mut slopes = prior.clone();
        if !(starts_at_physics(&architecture) && ode.has_physics) {
            slopes =
                x.iter().zip(&self.rates).map(|(&it, rate)| graph.with(Multiply, it, -LEAK * rate)).collect();
        }
        let factors = weights.split_off(..self.factors(ode, &architecture)).expect("the factors come first");
        let mut factors = factors.iter();
        let mut scaled = |graph: &mut Graph, terms: Vec<Term>| -> Vec<Term> {
            terms
                .into_iter()
                .zip(&mut factors)
                .map(|(it, &factor)| graph.binary(Multiply, it, factor))
                .collect()
        };
        let x = scaled(graph, x);
        let mut nodes = vec![(State::Both, [&x[..], &of_prior].concat()), (State::Prior, of_prior)];
        nodes.extend([(State::X2, x.clone()), (State::X, x)]);
        for link in architecture.links() {
            let source = nodes.iter().find(|it| it.0 == link.source).expect("a source comes first").1.clone();
            let [inputs, outputs] = shape(ode, &architecture, link, self.hidden);
            let own = weights.split_off(..(inputs + 1) * outputs).expect("each layer has its weights");
            let layer: Vec<Term> = own.chunks(inputs + 1).map(|unit| affine(graph, &source, unit)).collect();
            let layer = if link.node == State::Output { scaled(graph, layer) } else { layer };
            match (link.node, link.op) {
                (State::Output, Op::Skip) => {}
                (State::Output, Op::Physics) => {
                    let values = self.moved_parameters(graph, ode, at.values, &layer);
                    for (state, moved) in
                        physics(graph, Instant { values: &values, ..at }).into_iter().enumerate()
                    {
                        let change = graph.binary(Subtract, moved, prior[state]);
                        slopes[state] = graph.binary(Add, slopes[state], change);
                    }
                }
                (State::Output, _) => {
                    for (state, unit) in learnt_states(ode, &architecture).into_iter().zip(layer) {
                        let change = graph.with(Multiply, unit, self.rates[state]);
                        slopes[state] = graph.binary(Add, slopes[state], change);
                    }
                }
                (node, op) => {
                    let units = if op == Op::Skip {
                        source
                    } else {
                        layer.iter().map(|&it| squash(graph, it)).collect()
                    };
                    match nodes.iter_mut().find(|it| it.0 == node) {
                        Some((_, sums)) => sums
                            .iter_mut()
                            .zip(units)
                            .for_each(|(sum, it)| *sum = graph.binary(Add, *sum, it)),
                        None => nodes.push((node, units)),
                    }
                }
            }
        }
        slopes
    }

    /// The values, with each of the equations' parameters moved by its operand and kept within its bounds.
    fn moved_parameters(
        &self,
        graph: &mut Graph,
        ode: &Ode,
        values: &[Term],
        operands: &[Term],
    ) -> Vec<Term> {
        let mut values = values.to_vec();
        for (at, parameter) in ode.free.iter().enumerate() {
            let change = graph.with(Multiply, operands[at], self.sizes[at]);
            values[at] = graph.binary(Add, values[at], change);
            for (limit, bound) in [(Max, parameter.min), (Min, parameter.max)] {
                values[at] = bound.map_or(values[at], |bound| graph.with(limit, values[at], bound));
            }
        }
        values
    }
}

/// The sum is scaled so that weights of size 1 suit every layer, and one weight decay suits them all.
fn affine(graph: &mut Graph, inputs: &[Term], weights: &[Term]) -> Term {
    let products: Vec<Term> =
        inputs.iter().zip(weights).map(|(&it, &weight)| graph.binary(Multiply, it, weight)).collect();
    let sum =
        products.into_iter().fold(weights[inputs.len()], |sum, product| graph.binary(Add, sum, product));
    graph.with(Multiply, sum, GAIN / (weights.len() as f64).sqrt())
}

/// The inverse square root unit, x / √(1 + x²). It is smooth, as the integrator needs, and far cheaper than tanh.
fn squash(graph: &mut Graph, x: Term) -> Term {
    let square = graph.binary(Multiply, x, x);
    let sum = graph.with(Add, square, 1.0);
    let root = graph.unary(Unary::Sqrt, sum);
    graph.binary(Divide, x, root)
}
