//! The rayon workers. Each takes the next job, does it, and sends its record down a crossbeam channel.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded};
use physweep_compute::Cancel;
use physweep_compute::kernel::level_name;
use physweep_records::Id;

use super::job::{Finding, perform};
use super::{Agenda, Assignment, Queue};
use crate::journal::{Outcome, Record};
use crate::plan::Job;
use crate::{Error, Sweep};

/// Workers wait once this many records are unwritten, so a slow disk cannot fill the memory.
const BACKLOG: usize = 1024;
const HEARTBEAT: Duration = Duration::from_millis(100);
/// A pause after each batch of records, so that tiny jobs do not each pay for waking their reader.
const REST: Duration = Duration::from_millis(2);

pub(super) struct Finished {
    pub assignment: usize,
    pub job: Job,
    pub record: Record,
}

/// Nothing waits for them: once this is dropped, each gives up the job that it is in.
pub(super) struct Workers(Receiver<Finished>, Cancel);

impl Drop for Workers {
    fn drop(&mut self) {
        self.1.cancel();
    }
}

impl Workers {
    /// A retraining whose search is not among the jobs takes its architecture from the ledger.
    pub fn start(assignments: &[Assignment], threads: usize) -> Result<Self, Error> {
        let Agenda { tickets, places } = Agenda::of(assignments);
        let threads = threads.min(tickets.len()).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Failed(format!("{threads} threads cannot start: {error}")))?;

        let mut findings = HashMap::new();
        for (at, assignment) in assignments.iter().enumerate() {
            findings.extend(
                assignment.ledger.searches.iter().map(|(&id, search)| ((at, id), Finding::of(search))),
            );
        }
        let (finished, receiver) = bounded(BACKLOG);
        let cancel = Cancel::default();
        let crew = Crew {
            cancel: cancel.clone(),
            sweeps: assignments.iter().map(|assignment| assignment.sweep.clone()).collect(),
            places,
            queue: Queue::new(&tickets, threads).into(),
            findings: findings.into(),
            finished,
            threads,
        };
        for crew in std::iter::repeat_n(Arc::new(crew), threads) {
            pool.spawn(|| crew.work());
        }
        Ok(Self(receiver, cancel))
    }

    /// Hands over what has arrived, or nothing at each heartbeat, until all is done or `stop` is set.
    pub fn each_batch(
        self,
        stop: &Cancel,
        mut take: impl FnMut(Vec<Finished>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        loop {
            let first = match self.0.recv_timeout(HEARTBEAT) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                first => first.ok(),
            };
            let stopping = stop.is_cancelled();
            take(first.into_iter().chain(self.0.try_iter().take(self.0.len())).collect())?;
            if stopping {
                return Err(Error::Interrupted);
            }
            std::thread::sleep(REST);
        }
    }
}

struct Crew {
    cancel: Cancel,
    sweeps: Vec<Arc<Sweep>>,
    places: Vec<(u32, u32)>,
    queue: Mutex<Queue>,
    /// By assignment and search.
    findings: Mutex<HashMap<(usize, Id), Finding>>,
    /// The channel closes when the last worker has left.
    finished: Sender<Finished>,
    threads: usize,
}

impl Crew {
    fn work(self: Arc<Self>) {
        let host: Arc<str> = gethostname::gethostname().to_string_lossy().into();
        let simd: Arc<str> = level_name().into();
        while let Some(ticket) = self.take() {
            let (assignment, job) = self.places[ticket];
            let (assignment, job) =
                (assignment as usize, self.sweeps[assignment as usize].jobs[job as usize]);
            let start = Instant::now();
            let outcome = self.perform(assignment, &job);
            let seconds = start.elapsed().as_secs_f64();
            let record = Record { id: job.id, seconds, host: host.clone(), simd: simd.clone(), outcome };
            if self.finished.send(Finished { assignment, job, record }).is_err() {
                return;
            }
            // Workers that found nothing to start have left, so released retrainings call them back.
            let released = lock(&self.queue).finish(ticket);
            for _ in 0..released.min(self.threads - 1) {
                let crew = self.clone();
                rayon::spawn(|| crew.work());
            }
        }
    }

    fn take(&self) -> Option<usize> {
        lock(&self.queue).take()
    }

    fn perform(&self, assignment: usize, job: &Job) -> Outcome {
        let sweep = &self.sweeps[assignment];
        let finding =
            |search: u32| lock(&self.findings)[&(assignment, sweep.jobs[search as usize].id)].clone();
        let outcome = perform(sweep, job, job.after.map(finding), &self.cancel);
        if let Outcome::Search(search) = &outcome {
            lock(&self.findings).insert((assignment, job.id), Finding::of(search));
        }
        outcome
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("jobs run outside the locks, so none is poisoned")
}
