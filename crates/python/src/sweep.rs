//! Sweeps, and their results folders.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use physweep::{Cancel, Context, Error, Event, RunOptions, SweepText};
use pyo3::prelude::*;
use serde_json::json;

use crate::call::{InputError, REGISTRY, detached, interruptible};

/// A sweep with the options of its run.
#[pyclass(frozen, module = "physweep._core")]
pub struct Sweep {
    text: SweepText,
    options: RunOptions,
}

/// A sweep file, or else a name, a text, and the file that stands for each path in the text.
#[derive(FromPyObject)]
enum Source {
    Text(String, String, BTreeMap<String, PathBuf>),
    File(PathBuf),
}

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        py: Python,
        source: Source,
        import_path: Vec<PathBuf>,
        out: Option<PathBuf>,
        threads: Option<usize>,
        shard: Option<&str>,
        report: bool,
    ) -> PyResult<Self> {
        let text = match source {
            Source::Text(name, text, copies) => SweepText { copies, ..SweepText::new(&name, &text) },
            Source::File(path) => detached(py, || SweepText::read(&path))?,
        };
        let shard =
            shard.map(str::parse).transpose().map_err(|it| InputError::new_err(format!("shard: {it}")))?;
        let options = RunOptions { out, threads, no_report: !report, shard };
        Ok(Self { text: SweepText { import_path, ..text }, options })
    }

    /// Gives the results folder. `show` gets a line of text, and with one of progress, the share that is done.
    fn run(&self, show: &Bound<PyAny>) -> PyResult<PathBuf> {
        let (text, options, cancel) = (self.text.clone(), self.options.clone(), Cancel::default());
        let token = cancel.clone();
        let run = move |tell: &dyn Fn((String, Option<f64>))| {
            let mut start = Instant::now();
            let listener = |event: Event| match event {
                Event::Starting(_) => start = Instant::now(),
                Event::Progress(it) => tell((it.line(start.elapsed()), Some(it.fraction()))),
                Event::Waiting(folder) => {
                    tell((format!("Waiting for another run in {} to end.", folder.display()), None));
                }
                Event::Note(note) => tell((note.into(), None)),
                _ => {}
            };
            physweep::run(
                [text],
                &options,
                &mut Context::new(&REGISTRY).with_cancel(token).on_event(listener),
            )
        };
        Ok(interruptible(show.py(), &cancel, run, |line| show.call1(line).map(drop))?.remove(0))
    }

    /// As JSON.
    fn plan(&self, py: Python) -> PyResult<String> {
        let (text, options) = (self.text.clone(), self.options.clone());
        let plan = move |_: &dyn Fn(())| -> Result<_, Error> { physweep::plan([text], &options, &REGISTRY) };
        let plan = interruptible(py, &Cancel::default(), plan, Ok)?.remove(0);
        let json = json!({
            "sweep": plan.sweep,
            "task": plan.task,
            "folder": plan.folder.to_string_lossy(),
            "grid_points": plan.grid_points,
            "seeds": plan.seeds,
            "trials": plan.trials.total,
            "done": plan.trials.done(),
            "failed": plan.trials.failed,
            "pending": plan.trials.pending,
            "threads": plan.threads,
            "seconds": plan.seconds_left,
            "cpu_seconds": plan.cpu_seconds_left,
            "notes": plan.notes,
        });
        Ok(json.to_string())
    }
}

/// The methods' errors as plain text.
#[pyfunction]
pub fn summary_table(py: Python, folder: PathBuf) -> PyResult<String> {
    detached(py, || physweep::summary_table(&folder))
}
