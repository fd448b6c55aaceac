//! Training in stages, each a cosine cycle with its own weight decay, as in SGDR's warm restarts.

use super::optimiser::StepCounter;
use super::pass::GradientOf;
use super::schedule::cosine;
use super::state::TrainingState;
use super::{Network, Objective};
use crate::Cancel;
use crate::kernel::adam::Rule;
use crate::learner::{Job, Progress};
use crate::seed::Stream;

/// The learning rate changes once in this many steps, since a cosine is dear beside a small step.
const PERIOD: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub steps: u64,
    pub learning_rate: f64,
    /// AdamW's weight decay is this over the number of rows.
    pub weight_decay: f64,
}

/// A network that trains on some of a data set's rows.
pub struct StagedTraining<'a> {
    state: TrainingState<'a>,
    counter: StepCounter,
    shuffler: Stream,
    order: Vec<u32>,
    batch_size: usize,
    /// How many rows of `order` this epoch has used.
    used: usize,
    pub progress: Progress,
}

impl<'a> StagedTraining<'a> {
    pub fn new(
        network: Network,
        job: Job<'a>,
        kept: &[usize],
        objective: Objective,
        batch_size: usize,
        shuffler: Stream,
    ) -> Self {
        let batch_size = batch_size.min(kept.len());
        Self {
            state: TrainingState::new(network, job.task, job.train, objective, batch_size, false),
            counter: StepCounter::new(Rule::Adam),
            shuffler,
            order: kept.iter().map(|&row| row as u32).collect(),
            batch_size,
            used: kept.len(),
            progress: Progress { epoch: 0, step: 0, train_loss: 0.0 },
        }
    }

    pub fn network(&self) -> &Network {
        &self.state.network
    }

    /// Calls `after_step` after each step. Returns whether the stage reached its end with a finite loss.
    pub fn train(&mut self, stage: Stage, cancel: &Cancel, mut after_step: impl FnMut(&Self)) -> bool {
        let decay = stage.weight_decay / self.order.len() as f64;
        let mut rate = 0.0;
        for step in 0..stage.steps {
            if step % PERIOD == 0 {
                rate = stage.learning_rate * cosine(step, stage.steps);
            }
            // A short last batch would give its rows too much weight, so the next epoch begins instead.
            if self.used + self.batch_size > self.order.len() {
                self.shuffler.shuffle(&mut self.order);
                (self.used, self.progress.epoch) = (0, self.progress.epoch + 1);
            }
            let rows = &self.order[self.used..][..self.batch_size];
            let loss = f64::from(self.state.differentiate(rows, GradientOf::Weights));
            if !loss.is_finite() || cancel.is_cancelled() {
                return false;
            }
            self.state.step(&self.counter.next_step(rate, decay));
            self.used += self.batch_size;
            self.progress.step += 1;
            let batches = (self.used / self.batch_size) as f64;
            self.progress.train_loss += (loss - self.progress.train_loss) / batches;
            after_step(self);
        }
        self.network().graph.layers().all(|weights| weights.values.iter().all(|value| value.is_finite()))
    }

    /// Appends the weighted errors of these rows in the network's units, row by row.
    pub fn errors(&mut self, rows: &[usize], errors: &mut Vec<f64>) {
        let rows: Vec<u32> = rows.iter().map(|&row| row as u32).collect();
        rows.chunks(self.batch_size).for_each(|rows| self.state.errors(rows, errors));
    }
}
