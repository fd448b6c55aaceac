//! The gated search of PhysicsNAS: weights and logits take turns, each on half the training rows.

mod ablation;
pub(crate) mod logits;
mod space;
pub(super) mod supernet;

use physweep_records::Probabilities;

pub use space::Space;

use self::logits::Logits;
use self::supernet::Supernet;
use super::schedule::cosine;
use super::{Network, Objective};
use crate::learner::Job;
use crate::seed::Stream;

#[derive(Clone, Copy, Debug)]
pub struct GatedSearch {
    pub objective: Objective,
    pub length: Length,
    /// The share of the search in which only the weights move.
    pub warm_up: f64,
    pub batch_size: usize,
    pub learning_rate: f64,
    pub arch_learning_rate: f64,
    /// AdamW's weight decay is this over the number of training rows.
    pub weight_decay: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Length {
    /// The rates fall once an epoch.
    Epochs(u64),
    Steps(u64),
}

pub struct Searched<'a> {
    pub supernet: Supernet<'a>,
    pub history: Vec<Probabilities>,
    pub diverged: bool,
}

impl GatedSearch {
    /// Batch norm needs two rows in each half.
    pub const LEAST_ROWS: usize = 4;

    pub fn expected_steps(&self, rows: usize) -> f64 {
        match self.length {
            Length::Epochs(epochs) => epochs as f64 * batch_count(rows / 2, self.batch_size) as f64,
            Length::Steps(steps) => steps as f64,
        }
    }

    /// `network` has an edge for each of the space's candidates.
    pub fn run<'a>(
        &self,
        space: &'a Space,
        network: Network,
        halves: [Vec<u32>; 2],
        job: Job<'a>,
    ) -> Searched<'a> {
        let [mut for_weights, mut for_logits] = halves;
        let mut gates = Stream::new(job.seed, "gates", 0);
        let mut shuffler = Stream::new(job.seed, "search batches", 0);
        let logits = Logits::new(space, &mut gates);
        let capacity = (self.batch_size + 1).min(job.train.len());
        let mut supernet = Supernet::new(space, network, logits, job, self.objective, capacity);
        let mut sample = space.blank_sample();

        let batches = batch_count(for_weights.len().min(for_logits.len()), self.batch_size);
        let (budget, unit) = match self.length {
            Length::Epochs(epochs) => (epochs, batches as u64),
            Length::Steps(steps) => (steps, 1),
        };
        let epochs = (budget * unit).div_ceil(batches as u64);
        let mut history = Vec::new();
        let gaps = job.curve_points.saturating_sub(1) as u64;
        if gaps > 0 {
            history.push(supernet.logits.probabilities(space, 0));
        }
        let mut step = 0;
        for epoch in (1..=epochs).take_while(|_| !job.cancel.is_cancelled()) {
            shuffler.shuffle(&mut for_weights);
            shuffler.shuffle(&mut for_logits);
            for index in 0..batches.min((budget * unit - step) as usize) {
                let decay = cosine(step / unit, budget);
                let mut logit_loss = 0.0;
                if step as f64 >= self.warm_up * (budget * unit) as f64 {
                    supernet.logits.sample(space, &mut gates, &mut sample);
                    let rows = batch(&for_logits, index, self.batch_size);
                    logit_loss = supernet.step_logits(&sample, rows, self.arch_learning_rate * decay);
                }
                supernet.logits.sample(space, &mut gates, &mut sample);
                let rows = batch(&for_weights, index, self.batch_size);
                let (loss, _) = supernet.step_weights(
                    &sample,
                    rows,
                    self.learning_rate * decay,
                    self.weight_decay / job.train.len() as f64,
                );
                if !(logit_loss.is_finite() && loss.is_finite() && supernet.logits.is_finite()) {
                    return Searched { supernet, history, diverged: true };
                }
                step += 1;
            }
            if epoch * gaps / epochs > (epoch - 1) * gaps / epochs
                || (epoch == epochs && job.curve_points == 1)
            {
                history.push(supernet.logits.probabilities(space, epoch));
            }
        }
        Searched { supernet, history, diverged: false }
    }
}

/// A last batch of one row joins the batch before it, since batch norm needs two.
fn batch_count(rows: usize, size: usize) -> usize {
    rows.saturating_sub(1).div_ceil(size)
}

fn batch(rows: &[u32], index: usize, size: usize) -> &[u32] {
    let rest = &rows[index * size..];
    if rest.len() > size + 1 { &rest[..size] } else { rest }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_last_row_joins_the_batch_before_it() {
        for (count, sizes) in [(2, vec![2]), (16, vec![8, 8]), (17, vec![8, 9]), (18, vec![8, 8, 2])] {
            let rows = vec![0; count];
            let found: Vec<_> =
                (0..batch_count(count, 8)).map(|index| batch(&rows, index, 8).len()).collect();
            assert_eq!(found, sizes);
        }
    }
}
