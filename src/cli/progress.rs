//! Shows how far a run is: a bar on a terminal, and elsewhere a plain line now and then.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use physweep_records::Status;
use physweep_sweep::work::{Assignment, Event};

use crate::cli::terminal::{duration, note};

const BAR_STEPS: u64 = 1000;

pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    next_line: Duration,
    threads: usize,
    jobs: usize,
    finished: usize,
    diverged: usize,
    failed: usize,
    /// Counted seconds, of all jobs and of the finished ones; and the measured seconds of those.
    total: f64,
    done: f64,
    measured: f64,
}

impl Progress {
    pub fn new(assignments: &[Assignment], threads: usize) -> Self {
        let jobs = || assignments.iter().flat_map(Assignment::jobs);
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
        Self {
            bar: ProgressBar::new(BAR_STEPS)
                .with_style(style)
                .with_finish(indicatif::ProgressFinish::AndClear),
            start: Instant::now(),
            next_line: Duration::from_secs(5),
            threads,
            jobs: jobs().count(),
            finished: 0,
            diverged: 0,
            failed: 0,
            total: jobs().map(|job| job.nanoseconds as f64 * 1e-9).sum(),
            done: 0.0,
            measured: 0.0,
        }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Finished(job, record) => {
                self.finished += 1;
                self.diverged += usize::from(record.outcome.status() == Status::Diverged);
                self.failed += usize::from(record.outcome.status() == Status::Failed);
                self.done += job.nanoseconds as f64 * 1e-9;
                self.measured += record.seconds;
            }
            Event::Tick if !self.bar.is_hidden() => {
                self.bar.set_position((self.done / self.total * BAR_STEPS as f64) as u64);
                self.bar.set_message(self.line());
            }
            Event::Tick if self.start.elapsed() >= self.next_line => {
                let elapsed = self.start.elapsed();
                self.next_line = elapsed + elapsed.min(Duration::from_secs(60));
                note(self.line());
            }
            Event::Tick => {}
        }
    }

    fn line(&self) -> String {
        // Counted costs weigh the jobs that are left; the finished ones tell this machine's pace.
        let pace = if self.done > 0.0 { self.measured / self.done } else { 1.0 };
        let threads = self.threads.min(self.jobs - self.finished).max(1);
        let left = (self.total - self.done).max(0.0) * pace / threads as f64;
        let mut line = format!("{}/{} jobs", self.finished, self.jobs);
        for (count, what) in [(self.diverged, "diverged"), (self.failed, "failed")] {
            if count > 0 {
                line += &format!(", {count} {what}");
            }
        }
        format!(
            "{line}, {} so far, about {} left",
            duration(self.start.elapsed().as_secs_f64()),
            duration(left)
        )
    }
}
