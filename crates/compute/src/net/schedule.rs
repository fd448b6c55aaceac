//! How long a training lasts, how its learning rate falls, and when it is logged.

use std::f64::consts::PI;

const PATIENCE: u32 = 40;
const LEAST_GAIN: f64 = 1e-3;
const PLATEAU_FACTOR: f64 = 0.95;
/// The share of the rate at which a cosine ends.
const COSINE_FLOOR: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Schedule {
    /// The paper's: the rate is cut on each plateau of the loss, until it is under `min_rate`.
    Plateau {
        epochs: u64,
        min_rate: f64,
    },
    Constant {
        steps: u64,
    },
}

impl Schedule {
    /// The length of the training in its own unit (epochs or steps), and the steps in one such unit.
    pub fn budget(self, steps_an_epoch: u64) -> (u64, u64) {
        match self {
            Self::Plateau { epochs, .. } => (epochs, steps_an_epoch),
            Self::Constant { steps } => (steps, 1),
        }
    }

    /// The steps that a training is expected to take.
    pub fn expected_steps(self, rate: f64, steps_an_epoch: u64) -> f64 {
        let (budget, unit) = self.budget(steps_an_epoch);
        let Self::Plateau { min_rate, .. } = self else { return budget as f64 };
        // A cut comes about every 70 epochs on the paper's tasks.
        let cuts = libm::log(min_rate / rate) / libm::log(PLATEAU_FACTOR);
        (70.0 * cuts).clamp(1.0, budget as f64) * unit as f64
    }
}

/// The learning rate over one training.
pub struct Rate {
    schedule: Schedule,
    rate: f64,
    best_loss: f64,
    stale_epochs: u32,
}

impl Rate {
    pub fn new(schedule: Schedule, rate: f64) -> Self {
        Self { schedule, rate, best_loss: f64::INFINITY, stale_epochs: 0 }
    }

    pub fn current(&self) -> f64 {
        self.rate
    }

    /// Takes an epoch's loss, and says whether training goes on.
    pub fn end_epoch(&mut self, loss: f64) -> bool {
        let Schedule::Plateau { min_rate, .. } = self.schedule else { return true };
        if loss < self.best_loss * (1.0 - LEAST_GAIN) {
            (self.best_loss, self.stale_epochs) = (loss, 0);
        } else if self.stale_epochs == PATIENCE {
            (self.rate, self.stale_epochs) = (self.rate * PLATEAU_FACTOR, 0);
        } else {
            self.stale_epochs += 1;
        }
        self.rate >= min_rate
    }
}

/// Falls from 1 at the start to 1/1000 at `end`.
pub fn cosine(now: u64, end: u64) -> f64 {
    COSINE_FLOOR + (1.0 - COSINE_FLOOR) * (1.0 + libm::cos(PI * now as f64 / end as f64)) / 2.0
}

/// Up to `points` whole numbers that end at `last`, as evenly spaced in logarithm as they can be.
pub fn ticks(last: u64, points: usize) -> Vec<u64> {
    let mut ticks: Vec<u64> = Vec::new();
    for left in (1..=(points as u64).min(last)).rev() {
        ticks.push(match ticks.last() {
            _ if left == 1 => last,
            None => 1,
            Some(&before) => {
                let ratio = libm::pow(last as f64 / before as f64, 1.0 / left as f64);
                ((before as f64 * ratio).round() as u64).clamp(before + 1, last + 1 - left)
            }
        });
    }
    ticks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_is_cut_after_more_than_forty_stale_epochs() {
        let mut rate = Rate::new(Schedule::Plateau { epochs: 1000, min_rate: 0.92 }, 1.0);
        assert!(rate.end_epoch(1.0));
        (0..40).for_each(|_| assert!(rate.end_epoch(0.9991)));
        assert_eq!(rate.current(), 1.0);
        assert!(rate.end_epoch(0.9991));
        assert_eq!(rate.current(), 0.95);
        (0..40).for_each(|_| assert!(rate.end_epoch(1.0)));
        assert!(!rate.end_epoch(1.0));
    }

    #[test]
    fn ticks_rise_to_the_last() {
        assert_eq!(ticks(1000, 4), [1, 10, 100, 1000]);
        for last in 1..60 {
            for points in 0..30 {
                let ticks = ticks(last, points);
                assert_eq!(ticks.len(), points.min(last as usize));
                assert!(ticks.is_sorted_by(|a, b| a < b) && ticks.last().is_none_or(|&end| end == last));
            }
        }
    }
}
