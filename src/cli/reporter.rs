//! Shows the library's events. Progress is a bar on a terminal, and elsewhere a plain line now and then.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use physweep_compute::Registry;

use super::signals;
use super::terminal::{counted, note, say};
use crate::{Context, Displaced, Error, Event, Progress, Report, Start, summary_table};

const BAR_STEPS: u64 = 1000;
/// The pauses between plain lines double, from the first of these to the second.
const LINE_PAUSES: [Duration; 2] = [Duration::from_secs(5), Duration::from_secs(60)];

/// Makes a call of the library that a signal can cancel, and prints its events.
pub fn with_terminal<T>(
    registry: &Registry,
    call: impl FnOnce(&mut Context) -> Result<T, Error>,
) -> Result<T, Error> {
    let (mut bar, mut unprinted) = (None, None);
    let listener = |event: Event| {
        if !matches!(event, Event::Progress(_)) {
            bar = None;
        }
        match event {
            Event::Progress(progress) => bar.get_or_insert_with(Bar::new).show(progress),
            Event::Waiting(folder) => {
                note(format!("Waiting for another run in {} to end.", folder.display()))
            }
            Event::Starting(start) => announce_start(start),
            Event::TablesReady(folder) => {
                unprinted = summary_table(folder).and_then(say).err().or(unprinted.take())
            }
            Event::ReportWritten(report) => announce_report(report),
            Event::Note(text) => note(text),
        }
    };
    let outcome = call(&mut Context::new(registry).with_cancel(signals::CANCEL.clone()).on_event(listener))?;
    unprinted.map_or(Ok(outcome), Err)
}

fn announce_start(start: Start) {
    let Start { sweep, trials, .. } = start;
    for (file, rows) in start.rows_read {
        note(format!("{sweep}: read {} of {file}", counted(rows, "row")));
    }
    if start.damaged_records > 0 {
        note(format!(
            "{sweep}: passing over {} in the journal",
            counted(start.damaged_records, "damaged record")
        ));
    }
    let (new, threads) = (counted(start.trials_to_run, "trial"), counted(start.threads, "thread"));
    let work = match (start.trials_to_run, start.searches_to_run) {
        (0, 0) => "nothing to run".into(),
        (_, 0) => format!("running {new} on {threads}"),
        (_, searches) => format!("running {new} and {} on {threads}", counted(searches, "search")),
    };
    note(format!("{sweep}: {} of {} done; {work}", trials.done(), counted(trials.total, "trial")));
}

fn announce_report(report: &Report) {
    for Displaced { theirs, ours } in &report.displaced {
        let instead = ours.as_ref().map_or("is left out".into(), |path| format!("is {}", path.display()));
        note(format!(
            "{} is not as physweep wrote it, so it is kept. The new one {instead}",
            theirs.display()
        ));
    }
    report.page.iter().for_each(|page| note(format!("The report is {}", page.display())));
}

/// It clears itself from the terminal when it is dropped.
struct Bar {
    bar: ProgressBar,
    start: Instant,
    next_line: Duration,
}

impl Bar {
    fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, start: Instant::now(), next_line: LINE_PAUSES[0] }
    }

    fn show(&mut self, progress: Progress) {
        let elapsed = self.start.elapsed();
        if !self.bar.is_hidden() {
            self.bar.set_position((progress.fraction() * BAR_STEPS as f64) as u64);
            self.bar.set_message(progress.line(elapsed));
        } else if elapsed >= self.next_line {
            self.next_line = elapsed + elapsed.min(LINE_PAUSES[1]);
            note(progress.line(elapsed));
        }
    }
}
