//! The jobs of one run. Several sweeps share it, so that none waits for another's last job.

use std::collections::HashMap;
use std::sync::Arc;

use physweep_records::{Phase, Status};

use super::{Queue, Shard, Ticket};
use crate::journal::{Journal, Ledger, is_done};
use crate::plan::Job;
use crate::{Error, Sweep};

/// One sweep's part of a run.
pub struct Assignment {
    pub sweep: Arc<Sweep>,
    pub journal: Journal,
    pub ledger: Ledger,
    /// Positions among the sweep's jobs, in ascending order.
    pub jobs: Vec<usize>,
}

impl Assignment {
    /// What the journal lacks of the sweep, or of one shard of it.
    pub fn missing(sweep: Sweep, journal: Journal, shard: Option<Shard>) -> Result<Self, Error> {
        let ledger = Ledger::read(&journal, &sweep)?;
        let mut jobs = shard.map_or_else(|| (0..sweep.jobs.len()).collect(), |shard| shard.jobs(&sweep.jobs));
        jobs.retain(|&job| !is_done(ledger.statuses[job]));
        Ok(Self { sweep: sweep.into(), journal, ledger, jobs })
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().map(|&job| &self.sweep.jobs[job])
    }

    pub fn count(&self, phase: Phase) -> usize {
        self.jobs().filter(|job| job.phase == phase).count()
    }

    /// The seconds that its jobs should take, on one thread and on `threads`.
    pub fn estimate(&self, threads: usize) -> (f64, f64) {
        let pace = self.ledger.pace(&self.sweep) * 1e-9;
        let tickets = Agenda::of(std::slice::from_ref(self)).tickets;
        let total: f64 = tickets.iter().map(|ticket| ticket.nanoseconds as f64).sum();
        let end = Queue::new(&tickets, threads).simulate(threads, |ticket| tickets[ticket].nanoseconds);
        (total * pace, end as f64 * pace)
    }
}

pub struct Agenda {
    pub tickets: Vec<Ticket>,
    /// For each ticket: its assignment, and its position among that sweep's jobs.
    pub places: Vec<(u32, u32)>,
}

impl Agenda {
    pub fn of(assignments: &[Assignment]) -> Self {
        let (mut tickets, mut places) = (Vec::new(), Vec::new());
        for (assignment, Assignment { sweep, ledger, jobs, .. }) in (0..).zip(assignments) {
            let mut searches = HashMap::new();
            for &at in jobs {
                let job = &sweep.jobs[at];
                if job.phase == Phase::Search {
                    searches.insert(at as u32, tickets.len() as u32);
                }
                tickets.push(Ticket {
                    seed: job.seed,
                    nanoseconds: job.nanoseconds,
                    after: job.after.and_then(|search| searches.get(&search).copied()),
                    failed_before: ledger.statuses[at] == Status::Failed,
                });
                places.push((assignment, at as u32));
            }
        }
        Self { tickets, places }
    }
}
