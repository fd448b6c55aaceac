//! The order of work: seed by seed, so that a partial sweep is balanced, and longest first
//! near the end, so that no core is left idle.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// The end begins when each worker has this many of the longest jobs' worth of work left. It is
/// well over one, since counted costs are only estimates.
const END_GAME: u128 = 4;

/// What the order depends on, for one job.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ticket {
    pub seed: u64,
    pub nanoseconds: u64,
    /// The ticket of a search that must finish first.
    pub after: Option<u32>,
    /// Such jobs go last, so that they cannot stop each run before it reaches the others.
    pub failed_before: bool,
}

/// Hands out positions in a list of tickets.
pub struct Queue {
    order: Vec<u32>,
    /// Places in `order`.
    ready: BinaryHeap<Reverse<u32>>,
    /// For each unfinished search, the places of its retrainings.
    held: HashMap<u32, Vec<u32>>,
}

impl Queue {
    pub fn new(tickets: &[Ticket], workers: usize) -> Self {
        let order: Vec<_> = order(tickets, workers).into_iter().map(|ticket| ticket as u32).collect();
        let (mut ready, mut held) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for (place, &ticket) in (0..).zip(&order) {
            match tickets[ticket as usize].after {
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
    pub fn finish(&mut self, ticket: usize) -> usize {
        let waiting = self.held.remove(&(ticket as u32)).unwrap_or_default();
        self.ready.extend(waiting.iter().copied().map(Reverse));
        waiting.len()
    }

    /// Plays the queue through, and gives the time at which its last job ends.
    pub fn simulate(mut self, workers: usize, nanoseconds: impl Fn(usize) -> u64) -> u64 {
        let (mut now, mut running) = (0u64, BinaryHeap::new());
        loop {
            while running.len() < workers
                && let Some(ticket) = self.take()
            {
                running.push(Reverse((now.saturating_add(nanoseconds(ticket)), ticket)));
            }
            let Some(Reverse((end, ticket))) = running.pop() else { return now };
            now = end;
            self.finish(ticket);
        }
    }
}

fn order(tickets: &[Ticket], workers: usize) -> Vec<usize> {
    // A search is as urgent as itself and its longest retraining together.
    let mut lengths: Vec<_> = tickets.iter().map(|ticket| ticket.nanoseconds).collect();
    for ticket in tickets {
        if let Some(search) = ticket.after.map(|search| search as usize) {
            let chain = tickets[search].nanoseconds.saturating_add(ticket.nanoseconds);
            lengths[search] = lengths[search].max(chain);
        }
    }
    let (retries, mut order): (Vec<_>, Vec<_>) =
        (0..tickets.len()).partition(|&at| tickets[at].failed_before);
    order.sort_by_key(|&at| (tickets[at].seed, Reverse(lengths[at])));

    let longest = order.iter().map(|&at| lengths[at]).max().unwrap_or(0);
    let mut left = END_GAME * (workers as u128 - 1) * u128::from(longest);
    let mut end = order.len();
    while end > 0 && left > 0 {
        end -= 1;
        left = left.saturating_sub(tickets[order[end]].nanoseconds.into());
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
    fn tickets(seeds: u64, lengths: &[u64]) -> Vec<Ticket> {
        let mut tickets = Vec::new();
        for seed in 0..seeds {
            let ticket = |nanoseconds, after| Ticket { seed, nanoseconds, after, failed_before: false };
            let search = Some(tickets.len() as u32);
            tickets.extend([ticket(30, None), ticket(50, search), ticket(50, search)]);
            tickets.extend(lengths.iter().map(|&length| ticket(length, None)));
        }
        tickets
    }

    fn one_by_one(tickets: &[Ticket], workers: usize) -> Vec<usize> {
        let mut queue = Queue::new(tickets, workers);
        std::iter::from_fn(|| queue.take().inspect(|&ticket| _ = queue.finish(ticket))).collect()
    }

    #[test]
    fn work_goes_seed_by_seed_until_the_end() {
        let tickets = tickets(20, &[5, 100, 20, 70]);
        let seeds: Vec<_> = one_by_one(&tickets, 2).iter().map(|&at| tickets[at].seed).collect();
        assert!(seeds[..7 * 18].is_sorted());
        assert_eq!(seeds[7 * 18 - 1], 17);
    }

    #[test]
    fn no_worker_idles_at_the_end() {
        let tickets = tickets(20, &[5, 10, 20, 40, 80, 160, 5, 10, 20, 40]);
        let total: u64 = tickets.iter().map(|ticket| ticket.nanoseconds).sum();
        let end = Queue::new(&tickets, 32).simulate(32, |at| tickets[at].nanoseconds);
        assert_eq!(end, total / 32);
    }

    #[test]
    fn what_failed_before_goes_last() {
        let mut tickets = tickets(2, &[500]);
        tickets[3].failed_before = true;
        assert_eq!(one_by_one(&tickets, 1).last(), Some(&3));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), ..Config::default() })]

        #[test]
        fn each_job_comes_once_and_after_its_search(
            seeds in 1..9u64,
            lengths in prop::collection::vec(1..300u64, 0..9),
            workers in 1..20usize,
        ) {
            let tickets = tickets(seeds, &lengths);
            let mut done = vec![false; tickets.len()];
            for at in one_by_one(&tickets, workers) {
                prop_assert!(!done[at] && tickets[at].after.is_none_or(|search| done[search as usize]));
                done[at] = true;
            }
            prop_assert!(done.iter().all(|&done| done));
        }
    }
}
