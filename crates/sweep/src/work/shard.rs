//! Splits a sweep into parts of equal counted cost, from the whole plan alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::str::FromStr;

use crate::plan::Job;

pub const MAX_SHARDS: usize = 1_000_000;

/// Part `index` of `count`, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The positions of this shard's jobs.
    pub fn jobs(self, jobs: &[Job]) -> Vec<usize> {
        let owners = owners(jobs, self.count);
        (0..jobs.len()).filter(|&job| owners[job] == self.index).collect()
    }
}

/// Each job's shard. The longest go first, each to the lightest shard; a search takes its retrainings along.
pub(crate) fn owners(jobs: &[Job], shards: usize) -> Vec<usize> {
    let leader = |job: usize| jobs[job].after.map_or(job, |search| search as usize);
    let mut costs = vec![0u128; jobs.len()];
    for (at, job) in jobs.iter().enumerate() {
        costs[leader(at)] += u128::from(job.nanoseconds);
    }
    let mut leaders: Vec<_> = (0..jobs.len()).filter(|&job| leader(job) == job).collect();
    leaders.sort_unstable_by_key(|&job| (Reverse(costs[job]), jobs[job].seed, jobs[job].id));

    let mut loads: BinaryHeap<_> = (0..shards).map(|shard| Reverse((0, shard))).collect();
    let mut owners = vec![0; jobs.len()];
    for job in leaders {
        let mut lightest = loads.peek_mut().expect("there is at least one shard");
        let Reverse((load, shard)) = &mut *lightest;
        *load += costs[job];
        owners[job] = *shard;
    }
    (0..jobs.len()).map(|job| owners[leader(job)]).collect()
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if index < count && count <= MAX_SHARDS => Ok(Self { index, count }),
            _ => {
                Err(format!("a shard is I/N, such as 0/4, with I from 0 to N − 1 and N at most {MAX_SHARDS}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use physweep_records::Phase;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::hash;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), ..Config::default() })]

        #[test]
        fn shards_are_balanced_and_keep_a_search_with_its_retrainings(
            groups in prop::collection::vec((1..100u64, 0..4usize), 1..80),
            count in 1..12usize,
        ) {
            let mut jobs = Vec::new();
            for &(nanoseconds, retrains) in &groups {
                let (id, after) = (hash(&jobs.len().to_le_bytes()), Some(jobs.len() as u32));
                let search = Job { id, phase: Phase::Search, trial: 0, after: None, seed: 0, nanoseconds };
                jobs.push(search);
                jobs.extend(std::iter::repeat_n(Job { phase: Phase::Train, after, ..search }, retrains));
            }
            let shards: Vec<_> = (0..count).map(|index| Shard { index, count }.jobs(&jobs)).collect();
            let mut all = shards.concat();
            all.sort_unstable();
            prop_assert!(all.into_iter().eq(0..jobs.len()));
            for shard in &shards {
                prop_assert!(shard.iter().filter_map(|&job| jobs[job].after).all(|at| shard.contains(&(at as usize))));
            }
            let loads = shards.iter().map(|shard| shard.iter().map(|&job| jobs[job].nanoseconds).sum::<u64>());
            let largest = groups.iter().map(|&(cost, retrains)| cost * (1 + retrains as u64)).max().unwrap();
            prop_assert!(loads.clone().max().unwrap() - loads.min().unwrap() <= largest);
        }
    }
}
