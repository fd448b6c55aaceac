//! The training loop of the paper's protocol and of the classifiers.

use super::optimiser::StepCounter;
use super::pass::GradientOf;
use super::schedule::{Rate, Schedule, ticks};
use super::state::TrainingState;
use super::{Network, Objective};
use crate::kernel::adam::Rule;
use crate::learner::{Job, Observer, Progress};
use crate::seed::Stream;

#[derive(Clone, Copy, Debug)]
pub struct Training {
    pub objective: Objective,
    pub rule: Rule,
    pub learning_rate: f64,
    pub batch_size: usize,
    pub schedule: Schedule,
}

pub struct Trained {
    pub network: Network,
    pub epochs: u64,
    pub diverged: bool,
}

impl Training {
    pub fn expected_steps(&self, rows: usize) -> f64 {
        self.schedule.expected_steps(self.learning_rate, rows.div_ceil(self.batch_size) as u64)
    }

    pub fn run(&self, network: Network, job: Job, observer: &mut dyn Observer) -> Trained {
        let batch_size = self.batch_size.min(job.train.len());
        let mut state = TrainingState::new(network, job.task, job.train, self.objective, batch_size, false);
        let (mut counter, mut rate) =
            (StepCounter::new(self.rule), Rate::new(self.schedule, self.learning_rate));
        let mut shuffler = Stream::new(job.seed, "batches", 0);
        let mut order: Vec<u32> = (0..job.train.len() as u32).collect();

        let batches = order.len().div_ceil(batch_size);
        let (budget, unit) = self.schedule.budget(batches as u64);
        let mut ticks = ticks(budget, job.curve_points).into_iter().map(|tick| tick * unit).peekable();
        let (mut epoch, mut step) = (0, 0);
        loop {
            epoch += 1;
            shuffler.shuffle(&mut order);
            let mut total = 0.0;
            for (done, rows) in (1..).zip(order.chunks(batch_size)) {
                total += f64::from(state.differentiate(rows, GradientOf::Weights));
                if !total.is_finite() {
                    return Trained {
                        network: without_nan_payloads(state.network),
                        epochs: epoch,
                        diverged: true,
                    };
                }
                state.step(&counter.next_step(rate.current(), 0.0));
                step += 1;

                let train_loss = total / done as f64;
                let last = step == budget * unit
                    || job.cancel.is_cancelled()
                    || (done == batches && !rate.end_epoch(train_loss));
                if ticks.next_if(|&tick| tick == step || last).is_some() {
                    observer.observe(Progress { epoch, step, train_loss }, &state.network);
                }
                if last {
                    return Trained {
                        network: without_nan_payloads(state.network),
                        epochs: epoch,
                        diverged: false,
                    };
                }
            }
        }
    }
}

/// CPUs differ in the bits that they give a NaN, and a model's hash must not.
fn without_nan_payloads(mut network: Network) -> Network {
    for weights in network.graph.edges.iter_mut().filter_map(|edge| edge.operation.weights_mut()) {
        weights.values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = f32::NAN);
    }
    network
}
