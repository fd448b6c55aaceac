//! How wide intervals must be, judged by errors on held-out groups (conformal prediction).

use serde::{Deserialize, Serialize};

/// The same held-out errors chose the blend, so they are too small: by about this over the number of groups.
const OPTIMISM: f64 = 3.0;

#[derive(Serialize, Deserialize)]
pub struct Scores {
    /// The sizes of held-out errors in standard deviations, in rising order.
    sizes: Vec<f64>,
    /// How many independent groups they come from.
    groups: usize,
}

impl Scores {
    pub fn new(
        errors: impl Iterator<Item = f64>,
        variances: impl Iterator<Item = f64>,
        groups: usize,
    ) -> Self {
        let inflation = 1.0 + OPTIMISM / groups as f64;
        let size = |(error, variance): (f64, f64)| {
            if variance > 0.0 { inflation * error.abs() / variance.sqrt() } else { 0.0 }
        };
        let mut sizes: Vec<f64> = errors.zip(variances).map(size).collect();
        sizes.sort_by(f64::total_cmp);
        Self { sizes, groups }
    }

    /// The standard deviations within which this share of new errors should fall.
    pub fn quantile(&self, share: f64) -> f64 {
        let (count, groups) = (self.sizes.len(), self.groups as f64);
        let rank = share * (groups + 1.0) / groups * count as f64;
        if rank > count as f64 {
            // Too few groups to have seen so rare an error: the tail is taken to be exponential.
            return self.sizes[count - 1] * libm::log(1.0 - share) / -libm::log(groups + 1.0);
        }
        let below = (rank as usize).clamp(1, count) - 1;
        let (low, high) = (self.sizes[below], self.sizes[(below + 1).min(count - 1)]);
        low + (high - low) * (rank - (below + 1) as f64).max(0.0)
    }
}
