//! Splits a sweep into parts of equal counted cost, from the whole plan alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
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
    /// The positions of this shard's jobs. A search and its retrainings stay together.
    pub fn jobs(self, jobs: &[Job]) -> Vec<usize> {
        let leader = |job: usize| jobs[job].after.map_or(job, |search| search as usize);
        let mut costs = vec![0u128; jobs.len()];
        for (at, job) in jobs.iter().enumerate() {
            costs[leader(at)] += u128::from(job.nanoseconds);
        }
        let mut leaders: Vec<_> = (0..jobs.len()).filter(|&job| leader(job) == job).collect();
        leaders.sort_unstable_by_key(|&job| (Reverse(costs[job]), jobs[job].seed, jobs[job].id));

        let mut loads: BinaryHeap<_> = (0..self.count).map(|shard| Reverse((0, shard))).collect();
        let mut is_ours = vec![false; jobs.len()];
        for job in leaders {
            let mut lightest = loads.peek_mut().expect("there is at least one shard");
            let Reverse((load, shard)) = &mut *lightest;
            *load += costs[job];
            is_ours[job] = *shard == self.index;
        }
        (0..jobs.len()).filter(|&job| is_ours[leader(job)]).collect()
    }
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

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
