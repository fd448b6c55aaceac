//! The rayon workers. Each takes the next job, does it, and sends its record down a channel.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use crossbeam::channel::{Receiver, Sender, bounded};
use physweep_compute::kernel::level_name;
use physweep_records::Id;

use super::Queue;
use super::job::{Finding, perform};
use crate::journal::{Outcome, Record};
use crate::{Error, Sweep};

/// Workers wait once this many records are unwritten, so a slow disk cannot fill the memory.
const BACKLOG: usize = 4096;

struct Crew {
    sweep: Arc<Sweep>,
    queue: Mutex<Queue>,
    findings: Mutex<HashMap<Id, Finding>>,
    records: Sender<Record>,
    threads: usize,
}

/// The channel closes after the last job. Nothing waits for the workers: dropping the receiver
/// makes each stop after the job it is in.
pub(super) fn start(
    sweep: Arc<Sweep>,
    queue: Queue,
    findings: HashMap<Id, Finding>,
    threads: usize,
) -> Result<Receiver<Record>, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool =
        pool.map_err(|error| Error::Failed(format!("{threads} threads cannot be started: {error}")))?;
    let (records, receiver) = bounded(BACKLOG);
    let crew = Arc::new(Crew { sweep, queue: queue.into(), findings: findings.into(), records, threads });
    for crew in std::iter::repeat_n(crew, threads) {
        pool.spawn(|| crew.work());
    }
    Ok(receiver)
}

impl Crew {
    fn work(self: Arc<Self>) {
        let host: Arc<str> = gethostname::gethostname().to_string_lossy().into();
        let simd: Arc<str> = level_name().into();
        while let Some(at) = self.take() {
            let job = &self.sweep.jobs[at];
            let finding =
                job.after.map(|search| lock(&self.findings)[&self.sweep.jobs[search as usize].id].clone());
            let start = Instant::now();
            let outcome = perform(&self.sweep, job, finding);
            let seconds = start.elapsed().as_secs_f64();
            if let Outcome::Search(search) = &outcome {
                lock(&self.findings).insert(job.id, Finding::of(search));
            }
            let record = Record { id: job.id, seconds, host: host.clone(), simd: simd.clone(), outcome };
            if self.records.send(record).is_err() {
                return;
            }
            // Workers that found nothing to start have left, so released retrainings call them back.
            let released = lock(&self.queue).finish(at);
            for _ in 0..released.min(self.threads - 1) {
                let crew = self.clone();
                rayon::spawn(|| crew.work());
            }
        }
    }

    fn take(&self) -> Option<usize> {
        lock(&self.queue).take()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("jobs run outside the locks, so none is poisoned")
}
