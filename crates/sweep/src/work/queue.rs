//! The order of work: seed by seed, so that a partial sweep is balanced, and longest first
//! near the end, so that no core is left idle.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// The order turns to longest-first once each worker has this many times the longest job left. It is
/// well over one, since counted costs are only estimates.
const TAIL_LENGTH: u128 = 4;

/// What the order depends on, for one job.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueuedJob {
    pub seed: u64,
    pub nanoseconds: u64,
    /// The position in the list of a search that must finish first.
    pub after: Option<u32>,
    /// Jobs that failed before go last, so that they cannot stop every run before it reaches the others.
    pub failed_before: bool,
}

/// Hands out positions in a list of jobs.
pub struct Queue {
    order: Vec<u32>,
    /// The positions in `order` of the jobs that can start now.
    ready: BinaryHeap<Reverse<u32>>,
    /// For each unfinished search, the places of its retrainings.
    held: HashMap<u32, Vec<u32>>,
}

impl Queue {
    pub fn new(jobs: &[QueuedJob], workers: usize) -> Self {
        let order: Vec<_> = order(jobs, workers).into_iter().map(|job| job as u32).collect();
        let (mut ready, mut held) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (place, &job) in (0..).zip(&order) {
            match jobs[job as usize].after {
                Some(search) => held.entry(search).or_default().push(place),
                None => ready.push(Reverse(place)),
            }
        }
        Self { order, ready: ready.into(), held }
    }

    /// `None` when no job can start now.
    pub fn take(&mut self) -> Option<usize> {
        self.ready.pop().map(|Reverse(place)| self.order[place as usize] as usize)
    }

    /// Releases the jobs that waited for this one, and counts them.
    pub fn finish(&mut self, job: usize) -> usize {
        let waiting = self.held.remove(&(job as u32)).unwrap_or_default();
        self.ready.extend(waiting.iter().copied().map(Reverse));
        waiting.len()
    }

    /// Plays the queue through, and gives the time at which its last job ends.
    pub fn simulate(mut self, workers: usize, nanoseconds: impl Fn(usize) -> u64) -> u64 {
        let (mut now, mut running) = (0u64, BinaryHeap::new());
        loop {
            while running.len() < workers
                && let Some(job) = self.take()
            {
                running.push(Reverse((now.saturating_add(nanoseconds(job)), job)));
            }
            let Some(Reverse((end, job))) = running.pop() else { return now };
            now = end;
            self.finish(job);
        }
    }
}

fn order(jobs: &[QueuedJob], workers: usize) -> Vec<usize> {
    // A search is as urgent as itself and its longest retraining together.
    let mut lengths: Vec<_> = jobs.iter().map(|job| job.nanoseconds).collect();
    for job in jobs {
        if let Some(search) = job.after.map(|search| search as usize) {
            let chain = jobs[search].nanoseconds.saturating_add(job.nanoseconds);
            lengths[search] = lengths[search].max(chain);
        }
    }
    let (retries, mut order): (Vec<_>, Vec<_>) = (0..jobs.len()).partition(|&at| jobs[at].failed_before);
    order.sort_by_key(|&at| (jobs[at].seed, Reverse(lengths[at])));

    let longest = order.iter().map(|&at| lengths[at]).max().unwrap_or(0);
    let mut left = TAIL_LENGTH * (workers as u128 - 1) * u128::from(longest);
    let mut end = order.len();
    while end > 0 && left > 0 {
        end -= 1;
        left = left.saturating_sub(jobs[order[end]].nanoseconds.into());
    }
    order[end..].sort_by_key(|&at| Reverse(lengths[at]));
    [order, retries].concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// At each seed: a search with two retrainings, and jobs of the given lengths.
    fn jobs(seeds: u64, lengths: &[u64]) -> Vec<QueuedJob> {
        let mut jobs = Vec::new();
        for seed in 0..seeds {
            let job = |nanoseconds, after| QueuedJob { seed, nanoseconds, after, failed_before: false };
            let search = Some(jobs.len() as u32);
            jobs.extend([job(30, None), job(50, search), job(50, search)]);
            jobs.extend(lengths.iter().map(|&length| job(length, None)));
        }
        jobs
    }

    fn one_by_one(jobs: &[QueuedJob], workers: usize) -> Vec<usize> {
        let mut queue = Queue::new(jobs, workers);
        std::iter::from_fn(|| queue.take().inspect(|&job| _ = queue.finish(job))).collect()
    }

    #[test]
    fn work_goes_seed_by_seed_until_the_end() {
        let jobs = jobs(20, &[5, 100, 20, 70]);
        let seeds: Vec<_> = one_by_one(&jobs, 2).iter().map(|&at| jobs[at].seed).collect();
        assert!(seeds[..7 * 18].is_sorted());
        assert_eq!(seeds[7 * 18 - 1], 17);
    }

    #[test]
    fn no_worker_idles_at_the_end() {
        let jobs = jobs(20, &[5, 10, 20, 40, 80, 160, 5, 10, 20, 40]);
        let total: u64 = jobs.iter().map(|job| job.nanoseconds).sum();
        let end = Queue::new(&jobs, 32).simulate(32, |at| jobs[at].nanoseconds);
        assert_eq!(end, total / 32);
    }

    #[test]
    fn what_failed_before_goes_last() {
        let mut jobs = jobs(2, &[500]);
        jobs[3].failed_before = true;
        assert_eq!(one_by_one(&jobs, 1).last(), Some(&3));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), ..Config::default() })]

        #[test]
        fn each_job_comes_once_and_after_its_search(
            seeds in 1..9u64,
            lengths in prop::collection::vec(1..300u64, 0..9),
            workers in 1..20usize,
        ) {
            let jobs = jobs(seeds, &lengths);
            let mut done = vec![false; jobs.len()];
            for at in one_by_one(&jobs, workers) {
                prop_assert!(!done[at] && jobs[at].after.is_none_or(|search| done[search as usize]));
                done[at] = true;
            }
            prop_assert!(done.iter().all(|&done| done));
        }
    }
}
