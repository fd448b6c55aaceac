//! Steps a graph's weights.
//!
//! In a search most layers sit out most steps, moving by momentum alone. That is a straight line,
//! so their steps are only added up, and made in one go when the layer is next needed.

use super::Graph;
use super::edge_pass::Gate;
use super::pass::Pass;
use crate::kernel::adam::{BETA1, BETA2, EPSILON, Moments, Pace, Rule, STEPS_TO_REST};
use crate::kernel::gradient_norm::squared_norm;
use crate::kernel::rest::Rest;
use crate::kernel::update::{self, Layer};
use crate::kernel::{Aligned, slices, zeros};

/// Counts Adam's steps, for its bias corrections.
#[derive(Clone, Copy)]
pub struct StepCounter {
    rule: Rule,
    powers: [f64; 2],
}

impl StepCounter {
    pub fn new(rule: Rule) -> Self {
        Self { rule, powers: [1.0; 2] }
    }

    pub fn next_step(&mut self, rate: f64, weight_decay: f64) -> Pace {
        self.powers = [self.powers[0] * BETA1, self.powers[1] * BETA2].map(|power| power.max(1e-30));
        let root = ((1.0 - self.powers[1]) / (1.0 - BETA2)).sqrt();
        let correction =
            if self.rule == Rule::Adam { root * (1.0 - BETA1) / (1.0 - self.powers[0]) } else { 1.0 };
        Pace {
            rule: self.rule,
            size: (rate * correction) as f32,
            epsilon: (EPSILON * root) as f32,
            first_decay: BETA1 as f32,
            second_decay: BETA2 as f32,
            keep: (1.0 - rate * weight_decay).max(0.0) as f32,
        }
    }
}

pub struct Optimiser {
    layers: Vec<LayerState>,
    scratch: update::Scratch,
}

struct LayerState {
    rest: Vec<Rest>,
    weights: Tensor,
    norm: Tensor,
    deferred: DeferredSteps,
}

struct Tensor {
    moments: Moments,
    heading: Aligned,
}

/// The steps that a layer has skipped since its last gradient, summed up to be applied at once.
struct DeferredSteps {
    steps: u32,
    /// The factor by which each of Adam's moments has decayed over those steps.
    decays: [f32; 2],
    /// The update that is still to be applied: `weights = keep × weights − distance × heading`.
    keep: f32,
    distance: f32,
    /// Adam's ε at the last gradient, until the heading has been worked out with it.
    epsilon: Option<f32>,
}

impl Optimiser {
    pub fn new(graph: &Graph, pass: &Pass, capacity: usize, searching: bool) -> Self {
        let tensor = |length| Tensor {
            moments: Moments::new(length),
            heading: zeros(if searching { length } else { 0 }),
        };
        let layers = graph.edges.iter().zip(&pass.edges).map(|(edge, work)| {
            let weights = edge.operation.weights();
            LayerState {
                rest: vec![Rest::default(); weights.map_or(0, |weights| weights.outputs())],
                weights: tensor(weights.map_or(0, |weights| weights.values.len())),
                norm: tensor(work.norm.as_ref().map_or(0, |norm| norm.parameters.len())),
                deferred: DeferredSteps { steps: STEPS_TO_REST, ..DeferredSteps::new(None) },
            }
        });
        Self { layers: layers.collect(), scratch: update::Scratch::new(graph.widest(), capacity) }
    }

    /// Brings the layers whose gates are not closed up to date.
    pub fn catch_up(&mut self, graph: &mut Graph, pass: &mut Pass) {
        for ((edge, work), layer) in graph.edges.iter_mut().zip(&mut pass.edges).zip(&mut self.layers) {
            let DeferredSteps { keep, distance, .. } = layer.deferred;
            if work.gate == Gate::Closed || (keep == 1.0 && distance == 0.0) {
                continue;
            }
            let epsilon = layer.deferred.epsilon.take();
            if let Some(weights) = edge.operation.weights_mut() {
                layer.weights.apply_deferred(&mut weights.values, keep, distance, epsilon);
            }
            if let Some(norm) = &mut work.norm {
                layer.norm.apply_deferred(&mut norm.parameters, keep, distance, epsilon);
            }
            (layer.deferred.keep, layer.deferred.distance) = (1.0, 0.0);
        }
    }

    /// One step, after a backward pass for the weights.
    pub fn step(&mut self, graph: &mut Graph, pass: &mut Pass, pace: &Pace) {
        for (edge, layer) in self.layers.iter_mut().enumerate() {
            let gradient = pass.gradient_of(graph, edge);
            let Some(weights) = graph.edges[edge].operation.weights_mut() else { continue };
            let Some((input, work)) = gradient else {
                layer.deferred.defer(pace);
                continue;
            };
            let [first, second] = layer.deferred.decays;
            let pace = Pace {
                first_decay: pace.first_decay * first,
                second_decay: pace.second_decay * second,
                ..*pace
            };
            let state = Layer { weights, moments: &mut layer.weights.moments, rest: &mut layer.rest };
            update::update(state, input, &work.delta, &pace, &mut self.scratch);
            if let Some(norm) = &mut work.norm {
                layer.norm.moments.step(&mut norm.parameters, &norm.gradient, &pace);
            }
            layer.deferred = DeferredSteps::new(Some(pace.epsilon));
        }
    }
}

/// Scales the weight gradients down to a joint norm of at most `limit`. Returns the norm they had.
pub fn clip(graph: &Graph, pass: &mut Pass, limit: f32) -> f32 {
    let layers = (0..graph.edges.len()).filter(|&edge| graph.edges[edge].operation.weights().is_some());
    let mut total = 0.0;
    for edge in layers.clone() {
        if let Some((input, work)) = pass.gradient_of(graph, edge) {
            total += squared_norm(input, &work.delta);
            total += work.norm.as_ref().map_or(0.0, |norm| slices::dot(&norm.gradient, &norm.gradient));
        }
    }
    let gain = limit / (total.sqrt() + 1e-6);
    for edge in layers.filter(|_| gain < 1.0) {
        if let Some((_, work)) = pass.gradient_of(graph, edge) {
            slices::scale(work.delta.values_mut(), gain);
            work.norm.iter_mut().for_each(|norm| slices::scale(&mut norm.gradient, gain));
        }
    }
    total.sqrt()
}

impl Tensor {
    fn apply_deferred(&mut self, values: &mut [f32], keep: f32, distance: f32, epsilon: Option<f32>) {
        if let Some(epsilon) = epsilon {
            self.moments.heading(epsilon, &mut self.heading);
        }
        slices::advance(values, keep, -distance, &self.heading);
    }
}

impl DeferredSteps {
    fn new(epsilon: Option<f32>) -> Self {
        Self { steps: 0, decays: [1.0; 2], keep: 1.0, distance: 0.0, epsilon }
    }

    fn defer(&mut self, pace: &Pace) {
        self.steps = self.steps.saturating_add(1);
        let moving = self.steps < STEPS_TO_REST;
        let first = if moving { self.decays[0] * pace.first_decay } else { 0.0 };
        self.decays = [first, (self.decays[1] * pace.second_decay).max(1e-7)];
        self.keep *= pace.keep;
        self.distance = self.distance * pace.keep + pace.size * first / self.decays[1].sqrt();
    }
}
