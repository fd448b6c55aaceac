//! The two-sided Wilcoxon signed-rank test, paired by seed.

use std::collections::HashMap;

use super::Score;
use super::pairwise::{Comparison, paired};

/// Past this many differing pairs the normal approximation takes over, as counting is cubic.
const MOST_EXACT: usize = 200;

/// Keeps the null distribution of each set of ranks.
#[derive(Default)]
pub struct Wilcoxon {
    cumulative: HashMap<Vec<usize>, Vec<f64>>,
}

impl Wilcoxon {
    /// Both sides are sorted by seed. Equal pairs are dropped, and equal differences share a rank.
    pub fn compare(&mut self, first: &[Score], second: &[Score]) -> Comparison {
        let pairs = paired(first, second);
        let mut differences: Vec<f64> = pairs.iter().filter(|(a, b)| a != b).map(|(a, b)| a - b).collect();
        differences.sort_by(|a, b| a.abs().total_cmp(&b.abs()));

        // Ranks are doubled, so that shared ones stay whole.
        let mut ranks = Vec::with_capacity(differences.len());
        for tied in differences.chunk_by(|a, b| a.abs() == b.abs()) {
            ranks.extend(std::iter::repeat_n(2 * ranks.len() + tied.len() + 1, tied.len()));
        }
        let total: usize = ranks.iter().sum();
        let above: usize = ranks.iter().zip(&differences).filter(|(_, d)| **d > 0.0).map(|(r, _)| r).sum();
        let p = 2.0 * self.at_most(above.min(total - above), ranks);
        Comparison { pairs: pairs.len(), p: p.min(1.0), worse: 2 * above > total }
    }

    /// The chance that ranks picked by coin tosses sum to `sum` or less.
    fn at_most(&mut self, sum: usize, ranks: Vec<usize>) -> f64 {
        if ranks.len() <= MOST_EXACT {
            return self.cumulative.entry(ranks).or_insert_with_key(|ranks| cumulative(ranks))[sum];
        }
        let mean = ranks.iter().sum::<usize>() as f64 / 2.0;
        let variance = ranks.iter().map(|&rank| (rank * rank) as f64).sum::<f64>() / 4.0;
        libm::erfc((mean - sum as f64) / (2.0 * variance).sqrt()) / 2.0
    }
}

/// The lower half of the distribution; the upper one mirrors it.
fn cumulative(ranks: &[usize]) -> Vec<f64> {
    let mut chances = vec![0.0; ranks.iter().sum::<usize>() / 2 + 1];
    chances[0] = 1.0;
    for &rank in ranks {
        for sum in (0..chances.len()).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    for sum in 1..chances.len() {
        chances[sum] += chances[sum - 1];
    }
    chances
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub fn scores(errors: impl IntoIterator<Item = f64>) -> Vec<Score> {
        (0..).zip(errors).map(|(seed, error)| Score { seed, error }).collect()
    }

    #[test]
    fn only_shared_seeds_pair_and_two_divergences_tie() {
        let first = scores([f64::INFINITY, f64::INFINITY, 5.0, 6.0, 0.0]);
        let second = scores([f64::INFINITY, 1.0, 1.0, 1.0]);
        assert_eq!(
            Wilcoxon::default().compare(&first, &second),
            Comparison { pairs: 4, p: 0.25, worse: true }
        );
    }

    #[test]
    fn the_approximation_joins_the_exact_test() {
        let p = |n: usize| {
            let differences = (1..=n).map(|rank| if rank % 7 < 3 { -(rank as f64) } else { rank as f64 });
            Wilcoxon::default().compare(&scores(differences), &scores(vec![0.0; n])).p
        };
        // From scipy.stats.wilcoxon, with method="exact".
        assert!((p(200) - 0.0796244981).abs() < 1e-9);
        assert!((p(201) - 0.06258786).abs() < 5e-4);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), cases: 64, ..Default::default() })]
        #[test]
        fn p_counts_the_sign_flips(differences in prop::collection::vec(-4..=4_i32, 0..9)) {
            let kept: Vec<i32> = differences.iter().copied().filter(|&d| d != 0).collect();
            let rank = |d: i32| kept.iter().map(|e| 1 + (d.abs() - e.abs()).signum()).sum::<i32>() + 1;
            let lean = |flips: u32| -> i32 {
                (0..).zip(&kept).map(|(i, &d)| rank(d) * d.signum() * (1 - 2 * (flips >> i & 1) as i32)).sum()
            };
            let all = 1 << kept.len();
            let extreme = (0..all).filter(|&flips| lean(flips).abs() >= lean(0).abs()).count();
            let first = scores(differences.iter().map(|&d| f64::from(d)));
            let found = Wilcoxon::default().compare(&first, &scores(vec![0.0; first.len()]));
            prop_assert_eq!((found.p, found.worse), (extreme as f64 / f64::from(all), lean(0) > 0));
        }
    }
}
