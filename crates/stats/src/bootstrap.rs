//! 95% percentile bootstrap intervals.
//!
//! A resample's median is the midpoint of two of the sorted values, and the chance of each pair of
//! ranks depends only on their count. So the median's interval is exact and needs no resampling.

use std::collections::HashMap;

use physweep_records::Estimator;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::{ln_choose, sorted};

const TAIL: f64 = 0.025;
const RESAMPLES: usize = 2000;
const NEGLIGIBLE: f64 = 1e-13;

/// The chance that a resample's two middle values have these ranks, from 0.
struct MedianRanks {
    ranks: (usize, usize),
    chance: f64,
}

/// Keeps what samples of one size share.
#[derive(Default)]
pub struct Bootstrap {
    middles: HashMap<usize, Vec<MedianRanks>>,
}

impl Bootstrap {
    /// One value has no interval.
    pub fn interval(&mut self, estimator: Estimator, sorted: &[f64]) -> Option<(f64, f64)> {
        (sorted.len() > 1).then(|| match estimator {
            Estimator::Median => self.of_median(sorted),
            Estimator::Mean => of_mean(sorted),
        })
    }

    fn of_median(&mut self, sorted: &[f64]) -> (f64, f64) {
        let middles = self.middles.entry(sorted.len()).or_insert_with(|| middles(sorted.len()));
        let mut medians: Vec<(f64, f64)> =
            middles.iter().map(|it| (sorted[it.ranks.0].midpoint(sorted[it.ranks.1]), it.chance)).collect();
        medians.sort_by(|a, b| a.0.total_cmp(&b.0));
        let quantile = |level: f64| {
            let mut below = 0.0;
            let reached = medians.iter().find(|(_, chance)| {
                below += chance;
                below >= level
            });
            reached.expect("the chances sum to 1").0
        };
        (quantile(TAIL), quantile(1.0 - TAIL))
    }
}

fn of_mean(values: &[f64]) -> (f64, f64) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let n = values.len();
    let mut draw = || values[((u64::from(random.next_u32()) * n as u64) >> 32) as usize];
    let means = sorted((0..RESAMPLES).map(|_| (0..n).map(|_| draw()).sum::<f64>() / n as f64));
    let tail = (TAIL * RESAMPLES as f64) as usize;
    (means[tail - 1], means[RESAMPLES - tail])
}

fn middles(n: usize) -> Vec<MedianRanks> {
    let half = n.div_ceil(2);
    let share = |ranks: usize| ranks as f64 / n as f64;
    // For even n: half the draws come from the `low` lowest ranks, and half from `high` upwards.
    let apart = |low: usize, high: usize| {
        libm::exp(ln_choose(n, half) + half as f64 * libm::log(share(low) * share(n - high)))
    };
    // Eight standard deviations of the middle rank hold all its chance.
    let reach = 4 * n.isqrt() + 4;
    let mut middles = Vec::new();
    for low in half.saturating_sub(reach)..n.min(half + reach) {
        let mut alone = at_least(half, n, share(low + 1)) - at_least(half, n, share(low));
        if n.is_multiple_of(2) {
            let upper_from = |high| apart(low + 1, high) - apart(low, high);
            alone -= upper_from(low + 1);
            let pairs = (low + 1..n).map(|high| MedianRanks {
                ranks: (low, high),
                chance: upper_from(high) - upper_from(high + 1),
            });
            middles.extend(pairs.take_while(|pair| pair.chance > NEGLIGIBLE));
        }
        middles.push(MedianRanks { ranks: (low, low), chance: alone });
    }
    middles
}

/// The chance of `k` or more successes in `n` draws, summed over the tail that falls away from `k`.
fn at_least(k: usize, n: usize, p: f64) -> f64 {
    if p * n as f64 > k as f64 || p == 1.0 {
        return 1.0 - at_least(n - k + 1, n, 1.0 - p);
    }
    let mut term = libm::exp(ln_choose(n, k) + k as f64 * libm::log(p) + (n - k) as f64 * libm::log1p(-p));
    let mut sum = 0.0;
    for successes in k..=n {
        sum += term;
        term *= (n - successes) as f64 / (successes + 1) as f64 * p / (1.0 - p);
        if term < NEGLIGIBLE * NEGLIGIBLE {
            break;
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chances_are_those_of_all_resamples() {
        for n in 2..=6_usize {
            let resamples = n.pow(n as u32);
            let mut counts: HashMap<(usize, usize), usize> = HashMap::new();
            for code in 0..resamples {
                let mut ranks: Vec<usize> = (0..n).map(|draw| code / n.pow(draw as u32) % n).collect();
                ranks.sort();
                *counts.entry((ranks[(n - 1) / 2], ranks[n / 2])).or_default() += 1;
            }
            assert_eq!(middles(n).len(), counts.len());
            for MedianRanks { ranks, chance } in middles(n) {
                assert!((chance - counts[&ranks] as f64 / resamples as f64).abs() < 1e-12, "{n}: {ranks:?}");
            }
        }
    }

    #[test]
    fn many_seeds_give_the_normal_interval() {
        for n in [10_000, 10_001] {
            assert!((middles(n).iter().map(|it| it.chance).sum::<f64>() - 1.0).abs() < 1e-6);
            let values: Vec<f64> = (0..n).map(|rank| rank as f64).collect();
            let width = |estimator| Bootstrap::default().interval(estimator, &values).map(|(a, b)| b - a);
            assert!((width(Estimator::Median).unwrap() - 196.0).abs() < 1.5);
            assert!((width(Estimator::Mean).unwrap() - 113.2).abs() < 8.0);
        }
    }

    #[test]
    fn diverged_seeds_open_the_interval_upwards() {
        let values = [1.0, 2.0, 3.0, f64::INFINITY, f64::INFINITY];
        assert_eq!(Bootstrap::default().interval(Estimator::Median, &values), Some((1.0, f64::INFINITY)));
    }
}
