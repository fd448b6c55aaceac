//! Estimates, 95% intervals and significance tests over a sweep's seeds. A diverged run counts as an
//! infinite error, so it ranks worst.
//!
//! ```
//! use physweep_records::Estimator;
//! use physweep_stats::{Bootstrap, median, sorted};
//!
//! let errors = sorted([0.3, 0.1, f64::INFINITY, 0.2, 0.4]);
//! assert_eq!(median(&errors), Some(0.3));
//! assert_eq!(Bootstrap::default().interval(Estimator::Median, &errors), Some((0.1, f64::INFINITY)));
//! ```

mod blocks;
mod bootstrap;
mod corrected;
mod pairwise;
#[cfg(test)]
mod simulation;
mod student;
mod wilcoxon;

pub use blocks::{Influence, influences};
pub use bootstrap::Bootstrap;
pub use corrected::SharedRows;
pub use pairwise::{Comparison, LEVEL, Scored, Standing, compare, fewest_seeds, holm, standings};
use physweep_records::{Estimator, Status};
pub use wilcoxon::Wilcoxon;

/// One seed's error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub seed: u64,
    pub error: f64,
}

/// How many seeds have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub ok: usize,
    pub diverged: usize,
    pub failed: usize,
    pub pending: usize,
}

impl Counts {
    pub fn add(&mut self, status: Status) {
        *match status {
            Status::Ok => &mut self.ok,
            Status::Diverged => &mut self.diverged,
            Status::Failed => &mut self.failed,
            Status::Pending => &mut self.pending,
        } += 1;
    }

    pub fn total(self) -> usize {
        self.ok + self.diverged + self.failed + self.pending
    }
}

pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

pub fn median(sorted: &[f64]) -> Option<f64> {
    let last = sorted.len().checked_sub(1)?;
    Some(sorted[last / 2].midpoint(sorted[sorted.len() / 2]))
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub fn estimate(estimator: Estimator, sorted: &[f64]) -> Option<f64> {
    match estimator {
        Estimator::Median => median(sorted),
        Estimator::Mean => mean(sorted),
    }
}

pub fn name(estimator: Estimator) -> &'static str {
    match estimator {
        Estimator::Median => "median",
        Estimator::Mean => "mean",
    }
}

fn ln_choose(n: usize, k: usize) -> f64 {
    let ln_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}
