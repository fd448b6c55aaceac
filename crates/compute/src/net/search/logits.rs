//! The architecture's own parameters: logits over each node's edges and each edge's operations.

use std::ops::Range;

use physweep_records::Probabilities;

use super::space::{GateSample, Space};
use crate::kernel::adam::{Moments, Rule};
use crate::net::architecture::Link;
use crate::net::optimiser::StepCounter;
use crate::seed::Stream;

const START_DEVIATION: f64 = 0.1;
/// The L2 penalty on the logits: this times a logit is added to its gradient.
const DECAY: f32 = 1e-3;

/// Each of its vectors has an entry for every edge, then one for every candidate, then padding.
pub struct Logits {
    pub(in crate::net) values: Vec<f32>,
    softmax: Vec<f32>,
    pub(in crate::net) gradient: Vec<f32>,
    moments: Moments,
    counter: StepCounter,
}

impl Logits {
    pub fn new(space: &Space, stream: &mut Stream) -> Self {
        Self::from_fn(space, |_| stream.normal(0.0, START_DEVIATION) as f32)
    }

    pub fn from_fn(space: &Space, value: impl FnMut(usize) -> f32) -> Self {
        let mut values: Vec<f32> =
            (0..space.edges.len() + space.candidates.links().len()).map(value).collect();
        values.resize(values.len().next_multiple_of(8), 0.0);
        let (zeros, moments) = (vec![0.0; values.len()], Moments::new(values.len()));
        let mut logits = Self {
            values,
            softmax: zeros.clone(),
            gradient: zeros,
            moments,
            counter: StepCounter::new(Rule::Adam),
        };
        logits.refresh(space);
        logits
    }

    /// Every architecture is as likely as any other.
    pub fn even(space: &Space) -> Self {
        Self::from_fn(space, |_| 0.0)
    }

    pub fn is_finite(&self) -> bool {
        self.values.iter().fold(true, |finite, value| finite & value.is_finite())
    }

    /// Two edges a node, without replacement, and one operation an edge.
    pub fn sample(&self, space: &Space, stream: &mut Stream, sample: &mut GateSample) {
        self.choose(space, sample, |odds, taken| draw(odds, taken, stream));
    }

    pub fn draw(&self, space: &Space, stream: &mut Stream) -> GateSample {
        let mut sample = space.blank_sample();
        self.sample(space, stream, &mut sample);
        sample
    }

    /// Each node's two likeliest edges, each with its likeliest operation.
    pub fn likeliest(&self, space: &Space) -> GateSample {
        let mut sample = space.blank_sample();
        self.choose(space, &mut sample, |odds, taken| {
            let free = (0..odds.len()).filter(|&at| Some(at) != taken);
            free.reduce(|best, at| if odds[at] > odds[best] { at } else { best }).unwrap_or(0)
        });
        sample
    }

    /// The likeliest architecture that has these links, one a node.
    pub fn likeliest_with(&self, space: &Space, links: &[Link]) -> GateSample {
        let mut forced = Self::from_fn(space, |at| self.values[at]);
        for (edge, candidates) in space.edges.iter().enumerate() {
            for candidate in candidates.clone().filter(|&at| links.contains(&space.candidates.links()[at])) {
                forced.softmax[edge] = f32::INFINITY;
                forced.softmax[space.edges.len() + candidate] = f32::INFINITY;
            }
        }
        forced.likeliest(space)
    }

    fn choose(
        &self,
        space: &Space,
        sample: &mut GateSample,
        mut pick: impl FnMut(&[f32], Option<usize>) -> usize,
    ) {
        sample.picked.fill(false);
        let (of_edges, of_candidates) = self.softmax.split_at(space.edges.len());
        for edges in &space.nodes {
            let first = pick(&of_edges[edges.clone()], None);
            let second = pick(&of_edges[edges.clone()], Some(first));
            sample.picked[edges.start + first] = true;
            sample.picked[edges.start + second] = true;
        }
        for (chosen, candidates) in sample.chosen.iter_mut().zip(&space.edges) {
            *chosen = candidates.start
                + if candidates.len() > 1 { pick(&of_candidates[candidates.clone()], None) } else { 0 };
        }
    }

    /// The straight-through estimator: `effect` gives the loss's gradient by a candidate's gate, which is
    /// taken as the gradient by its probability.
    pub fn differentiate(&mut self, space: &Space, sample: &GateSample, effect: impl Fn(usize) -> f32) {
        let (of_edges, of_candidates) = self.gradient.split_at_mut(space.edges.len());
        for (edge, candidates) in space.edges.iter().enumerate() {
            let picked = sample.picked[edge];
            for candidate in candidates.clone() {
                of_candidates[candidate] = if picked { effect(candidate) } else { 0.0 };
            }
            of_edges[edge] =
                if picked { of_candidates[sample.chosen[edge]] } else { effect(sample.chosen[edge]) };
        }
        for group in groups(space) {
            let (softmax, gradient) = (&self.softmax[group.clone()], &mut self.gradient[group]);
            let mean: f32 = softmax.iter().zip(&*gradient).map(|(share, slope)| share * slope).sum();
            gradient.iter_mut().zip(softmax).for_each(|(slope, share)| *slope = share * (*slope - mean));
        }
    }

    pub fn step(&mut self, space: &Space, rate: f64) {
        for (slope, value) in self.gradient.iter_mut().zip(&self.values) {
            *slope += DECAY * value;
        }
        self.moments.step(&mut self.values, &self.gradient, &self.counter.next_step(rate, 0.0));
        // A logit that only decays would end up a denormal.
        self.values.iter_mut().for_each(|value| *value = if value.abs() < 1e-12 { 0.0 } else { *value });
        self.refresh(space);
    }

    pub fn probabilities(&self, space: &Space, epoch: u64) -> Probabilities {
        let (of_edges, of_candidates) = self.softmax.split_at(space.edges.len());
        let edge = space
            .edges
            .iter()
            .zip(of_edges)
            .flat_map(|(candidates, &share)| candidates.clone().map(move |_| share));
        Probabilities {
            epoch,
            edge: edge.collect(),
            operation: of_candidates[..space.candidates.links().len()].to_vec(),
        }
    }

    fn refresh(&mut self, space: &Space) {
        for group in groups(space) {
            let (values, softmax) = (&self.values[group.clone()], &mut self.softmax[group]);
            let highest = values.iter().copied().fold(f32::MIN, f32::max);
            softmax.iter_mut().zip(values).for_each(|(odds, value)| *odds = libm::expf(value - highest));
            let sum: f32 = softmax.iter().sum();
            softmax.iter_mut().for_each(|odds| *odds /= sum);
        }
    }
}

/// The range of logits that each softmax covers: one for each node, then one for each edge.
fn groups(space: &Space) -> impl Iterator<Item = Range<usize>> {
    let shift = space.edges.len();
    space
        .nodes
        .iter()
        .cloned()
        .chain(space.edges.iter().map(move |edge| edge.start + shift..edge.end + shift))
}

/// An index in proportion to its odds, other than `taken`.
fn draw(odds: &[f32], taken: Option<usize>, stream: &mut Stream) -> usize {
    let free = odds.iter().enumerate().filter(|&(at, _)| Some(at) != taken);
    let mut left = stream.unit() as f32 * free.clone().map(|(_, odds)| odds).sum::<f32>();
    let mut drawn = 0;
    for (at, odds) in free {
        (drawn, left) = (at, left - odds);
        if left < 0.0 {
            break;
        }
    }
    drawn
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_are_drawn_without_replacement() {
        let space = Space::new(1, None, true);
        let shares = [0.5f32, 0.3, 0.15, 0.05];
        let logits = Logits::from_fn(&space, |at| shares.get(at).map_or(0.0, |share| share.ln()));
        let (mut stream, mut sample) = (Stream::new(0, "test", 0), space.blank_sample());
        let mut first_two = 0;
        for _ in 0..20_000 {
            logits.sample(&space, &mut stream, &mut sample);
            assert_eq!(sample.picked.iter().filter(|&&picked| picked).count(), 2);
            first_two += i32::from(sample.picked[0] && sample.picked[1]);
        }
        let expected = 0.5 * 0.3 / 0.5 + 0.3 * 0.5 / 0.7;
        assert!((f64::from(first_two) / 20_000.0 - expected).abs() < 0.015);
        assert_eq!(logits.likeliest(&space).picked, [true, true, false, false]);
    }
}
