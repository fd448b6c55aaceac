//! The order of work: seed by seed, so that a partial sweep is balanced, and longest first
//! near the end, so that no core is left idle.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::plan::Job;

/// The end begins when each worker has this many of the longest jobs' worth of work left. It is
/// well over one, since counted costs are only estimates.
const END_GAME: u128 = 4;

/// Hands out positions in a list of jobs. A retraining is held back until its search has finished.
pub struct Queue {
    order: Vec<u32>,
    /// Places in `order`.
    ready: BinaryHeap<Reverse<u32>>,
    held: HashMap<u32, Vec<u32>>,
}

impl Queue {
    /// Jobs that `failed_before` go last, so that they cannot stop each run before it reaches the others.
    pub fn new(
        jobs: &[Job],
        wanted: &[usize],
        workers: usize,
        failed_before: impl Fn(usize) -> bool,
    ) -> Self {
        // A search is as urgent as itself and its longest retraining together.
        let mut lengths: Vec<_> = jobs.iter().map(|job| job.nanoseconds).collect();
        let mut held = HashMap::new();
        for job in wanted.iter().map(|&job| &jobs[job]) {
            if let Some(search) = job.after.map(|search| search as usize) {
                lengths[search] =
                    lengths[search].max(jobs[search].nanoseconds.saturating_add(job.nanoseconds));
            }
        }

        let (retries, mut order): (Vec<usize>, Vec<usize>) =
            wanted.iter().partition(|&&job| failed_before(job));
        order.sort_unstable_by_key(|&job| (jobs[job].seed, Reverse(lengths[job]), job));
        let longest = order.iter().map(|&job| lengths[job]).max().unwrap_or(0);
        let mut left = if workers > 1 { END_GAME * workers as u128 * u128::from(longest) } else { 0 };
        let mut end = order.len();
        while end > 0 && left > 0 {
            end -= 1;
            left = left.saturating_sub(jobs[order[end]].nanoseconds.into());
        }
        order[end..].sort_by_key(|&job| Reverse(lengths[job]));

        let order: Vec<_> = order.into_iter().chain(retries).map(|job| job as u32).collect();
        for &job in order.iter().filter(|&&job| jobs[job as usize].phase == physweep_records::Phase::Search) {
            held.insert(job, Vec::new());
        }
        let mut ready = Vec::new();
        for (place, &job) in (0..).zip(&order) {
            match jobs[job as usize].after.and_then(|search| held.get_mut(&search)) {
                Some(waiting) => waiting.push(place),
                None => ready.push(Reverse(place)),
            }
        }
        Self { order, ready: ready.into(), held }
    }

    /// `None` when no job can start now.
    pub fn take(&mut self) -> Option<usize> {
        self.ready.pop().map(|Reverse(place)| self.order[place as usize] as usize)
    }

    /// Releases the jobs that waited for `job`, and counts them.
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
