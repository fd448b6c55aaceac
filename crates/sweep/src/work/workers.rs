//! The rayon workers. Each takes the next job, does it, and sends its record down a crossbeam channel.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded};
use physweep_compute::Cancel;
use physweep_compute::kernel::level_name;
use physweep_records::Id;

use super::job::{SearchSummary, perform};
use super::{JobList, Queue, Workload};
use crate::journal::{Outcome, Record};
use crate::plan::Job;
use crate::{Error, Sweep, python};

/// Workers wait once this many records are unwritten, so a slow disk cannot fill the memory.
const BACKLOG: usize = 1024;
const HEARTBEAT: Duration = Duration::from_millis(100);
/// A pause after each batch of records, so that tiny jobs do not each pay for waking their reader.
const REST: Duration = Duration::from_millis(2);

pub(super) struct Finished {
    pub workload: usize,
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
    /// A retraining whose search is not among the jobs takes its architecture from the recorded search.
    pub fn start(workloads: &[Workload], threads: usize) -> Result<Self, Error> {
        let JobList { jobs, places } = JobList::of(workloads);
        let threads = threads.min(jobs.len()).max(1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| Error::Failed(format!("{threads} threads cannot start: {error}")))?;

        let mut summaries = HashMap::new();
        for (at, workload) in workloads.iter().enumerate() {
            summaries.extend(
                workload.recorded.searches.iter().map(|(&id, search)| ((at, id), SearchSummary::of(search))),
            );
        }
        let (finished, receiver) = bounded(BACKLOG);
        let cancel = Cancel::default();
        let workers = WorkerPool {
            cancel: cancel.clone(),
            sweeps: workloads.iter().map(|workload| workload.sweep.clone()).collect(),
            places,
            queue: Queue::new(&jobs, threads).into(),
            summaries: summaries.into(),
            finished,
            threads,
        };
        for workers in std::iter::repeat_n(Arc::new(workers), threads) {
            pool.spawn(|| workers.work());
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

/// The state that the worker threads share.
struct WorkerPool {
    cancel: Cancel,
    sweeps: Vec<Arc<Sweep>>,
    places: Vec<(u32, u32)>,
    queue: Mutex<Queue>,
    /// The summary of each finished search, by its workload and its ID.
    summaries: Mutex<HashMap<(usize, Id), SearchSummary>>,
    /// The channel closes when the last worker has left.
    finished: Sender<Finished>,
    threads: usize,
}

impl WorkerPool {
    fn work(self: Arc<Self>) {
        python::CANCEL.set(self.cancel.clone());
        let host: Arc<str> = gethostname::gethostname().to_string_lossy().into();
        let simd: Arc<str> = level_name().into();
        while let Some(position) = self.take() {
            let (workload, job) = self.places[position];
            let (workload, job) = (workload as usize, self.sweeps[workload as usize].jobs[job as usize]);
            let start = Instant::now();
            let outcome = self.perform(workload, &job);
            let seconds = start.elapsed().as_secs_f64();
            let record = Record { id: job.id, seconds, host: host.clone(), simd: simd.clone(), outcome };
            if self.finished.send(Finished { workload, job, record }).is_err() {
                return;
            }
            // Workers that found nothing to start have left, so released retrainings call them back.
            let released = lock(&self.queue).finish(position);
            for _ in 0..released.min(self.threads - 1) {
                let workers = self.clone();
                rayon::spawn(|| workers.work());
            }
        }
    }

    fn take(&self) -> Option<usize> {
        lock(&self.queue).take()
    }

    fn perform(&self, workload: usize, job: &Job) -> Outcome {
        let sweep = &self.sweeps[workload];
        let summary =
            |search: u32| lock(&self.summaries)[&(workload, sweep.jobs[search as usize].id)].clone();
        let outcome = perform(sweep, job, job.after.map(summary), &self.cancel);
        if let Outcome::Search(search) = &outcome {
            lock(&self.summaries).insert((workload, job.id), SearchSummary::of(search));
        }
        outcome
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("jobs run outside the locks, so none is poisoned")
}
