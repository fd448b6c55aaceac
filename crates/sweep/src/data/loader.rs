//! Reads the files of a sweep, each once, and makes a data set for each mismatch level.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use physweep_compute::task::{Task, TaskKind};
use physweep_tables::{Fault, FileError, Missing, Request, Wanted};
use toml::Spanned;

use super::TABLE_TASK;
use super::dataset::Dataset;
use super::define::{Problem, texts};
use super::file_rows::{FileContents, FileRows};
use super::partition::Partition;
use super::sections::{DataSection, Sections, entries};
use crate::diagnostic::SweepFileError;

/// The keys with which a mismatch level names other files.
pub const FILE_KEYS: [&str; 3] = ["path", "train", "test"];

const TEST_FRACTION: f64 = 0.25;

/// What a mismatch level changes.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// The data files that it names, each under one of [`FILE_KEYS`].
    pub files: Vec<(String, Spanned<String>)>,
    pub parameters: Vec<(String, Spanned<f64>)>,
}

enum TaskSource {
    BuiltIn(Arc<dyn Task>),
    Table(Problem),
}

pub(crate) struct Loader {
    kind: TaskSource,
    data: Spanned<DataSection>,
    locate: Box<dyn Fn(&str) -> PathBuf>,
    read: BTreeMap<String, Arc<FileContents>>,
}

impl Loader {
    /// `kind` is `None` for the table task. There is no loader where a simulator gives the rows.
    /// `locate` turns a path as it is written into the file to open.
    pub fn new(
        kind: Option<TaskKind>,
        sections: Sections,
        locate: impl Fn(&str) -> PathBuf + 'static,
    ) -> Result<Option<Self>, SweepFileError> {
        if let Some(kind) = &kind {
            refuse_own_problem(kind, &sections)?;
        }
        let (kind, data) = match (kind, &sections.data) {
            (Some(_), None) => return Ok(None),
            (Some(kind), Some(data)) => (TaskSource::BuiltIn(kind.task.clone()), data),
            (None, Some(data)) => (TaskSource::Table(Problem::new(data, &sections)?), data),
            (None, None) => {
                let message =
                    format!("task = \"{TABLE_TASK}\" needs [data], with `path`, `inputs` and `outputs`");
                return Err(SweepFileError::anywhere(message));
            }
        };
        Ok(Some(Self { kind, data: data.clone(), locate: Box::new(locate), read: BTreeMap::new() }))
    }

    pub fn parameter_names(&self) -> Vec<&str> {
        let TaskSource::Table(problem) = &self.kind else { return Vec::new() };
        problem.parameters.iter().map(|(name, _)| name.get_ref().as_str()).collect()
    }

    /// The paths, as written, of the files read so far.
    pub fn files(&self) -> Vec<&str> {
        self.read.keys().map(String::as_str).collect()
    }

    pub fn load(&mut self, level: &Level) -> Result<Arc<Dataset>, SweepFileError> {
        let (task, table): (Arc<dyn Task>, _) = match &self.kind {
            TaskSource::BuiltIn(task) => (task.clone(), None),
            TaskSource::Table(problem) => {
                let table = Arc::new(problem.task(&level.parameters)?);
                (table.clone(), Some(table))
            }
        };
        let DataSection { path, train, test, test_fraction, .. } = self.data.get_ref().clone();
        let changed = |key| level.files.iter().find(|(other, _)| other == key).map(|(_, file)| file.clone());
        let files = match FILE_KEYS.map(changed) {
            [None, None, None] => (path, train, test),
            [None, new_train, new_test] => (None, new_train.or(train), new_test.or(test)),
            [path, train, test] => (path, train, test),
        };
        let partition = match files {
            (Some(path), None, None) => {
                let fraction = test_fraction.unwrap_or(Spanned::new(path.span(), TEST_FRACTION));
                Partition::split(self.file_rows(&path, &*task)?, *fraction.get_ref())
                    .map_err(|cause| SweepFileError::about(&fraction, cause))?
            }
            (None, Some(train), Some(test)) => {
                if let (Some(fraction), None) = (test_fraction, &self.data.get_ref().path) {
                    return Err(SweepFileError::about(
                        &fraction,
                        "`test_fraction` splits a `path`, and there is none",
                    ));
                }
                Partition::separate(self.file_rows(&train, &*task)?, self.file_rows(&test, &*task)?)
                    .map_err(|cause| SweepFileError::about(&test, cause))?
            }
            _ => {
                return Err(SweepFileError::about(
                    &self.data,
                    "[data] needs either `path`, or both `train` and `test`",
                ));
            }
        };
        Ok(Arc::new(Dataset::new(task, table, partition)))
    }

    fn file_rows(&mut self, path: &Spanned<String>, task: &dyn Task) -> Result<FileRows, SweepFileError> {
        let (name, data, schema) = (path.get_ref(), self.data.get_ref(), task.schema());
        if !self.read.contains_key(name) {
            let columns = schema.columns.iter().chain(&schema.outputs);
            let missing = data
                .missing
                .as_ref()
                .map(|cells| cells.iter().map(|cell| cell.0.clone()).collect::<Vec<_>>());
            let request = Request {
                numbers: columns.map(|column| Wanted::named(&column.name)).collect(),
                labels: texts(&entries(&data.group)).iter().map(|name| Wanted::named(name)).collect(),
                sheet: data.sheet.clone(),
                decimal: data.decimal,
                drop_bad_rows: data.drop_bad_rows,
                missing: missing.as_deref().map(Missing::declared).unwrap_or_default(),
                accepted_before: data.accepted_before,
            };
            let mut table = physweep_tables::read(&(self.locate)(name), &request)
                .map_err(|error| self.explain(path, error))?;
            table.clear_labels(&request.missing);
            self.read.insert(name.clone(), Arc::new(FileContents::new(name, table, data.repeats)));
        }
        FileRows::new(self.read[name].clone(), task, data.drop_bad_rows)
            .map_err(|error| self.explain(path, error))
    }

    /// Adds to a data file's error its place in the sweep file, and the setting that would cure it.
    fn explain(&self, path: &Spanned<String>, error: FileError) -> SweepFileError {
        let (mut place, group) = (path, entries(&self.data.get_ref().group));
        let declare;
        let remedy = match &error.fault {
            Fault::Placeholder(value) => {
                declare = format!(
                    ". If it is one, list it in [data], as in `missing = [{value}]`; if it is real, set `missing = []`"
                );
                &declare
            }
            Fault::Row => ". To leave such rows out, set `drop_bad_rows = true` in [data]",
            Fault::Decimal => ". Set `decimal = \".\"` or `decimal = \",\"` in [data]",
            Fault::Sheet => ". Name one with `sheet` in [data]",
            Fault::File if path.get_ref().contains(char::is_control) => {
                ". Write a path's backslashes as slashes"
            }
            Fault::File => "",
            Fault::Column(name) => {
                let (listing, reader) = match &self.kind {
                    TaskSource::Table(problem) => (problem.listing(name), problem.reader(name)),
                    TaskSource::BuiltIn(_) => (None, None),
                };
                let listing = listing.or(group.iter().find(|column| column.get_ref() == name));
                place = listing.or(reader).unwrap_or(path);
                if listing.is_none() && reader.is_some() { ". A constant goes in [parameters]" } else { "" }
            }
        };
        SweepFileError::about(place, format!("{}{remedy}", error.in_file(path.get_ref())))
    }
}

fn refuse_own_problem(kind: &TaskKind, sections: &Sections) -> Result<(), SweepFileError> {
    let data = sections.data.as_ref().map(Spanned::get_ref).cloned().unwrap_or_default();
    let given = [
        ("[prior]", sections.prior.as_ref().map(Spanned::span)),
        ("[parameters]", sections.parameters.as_ref().map(Spanned::span)),
        ("`inputs`", data.inputs.map(|list| list.span())),
        ("`outputs`", data.outputs.map(|list| list.span())),
        ("`constraints`", data.constraints.map(|list| list.span())),
    ];
    let Some((key, span)) = given.into_iter().find(|(_, span)| span.is_some()) else { return Ok(()) };
    let message =
        format!("{key} is for task = \"{TABLE_TASK}\"; {} has its own columns and physics", kind.name);
    Err(SweepFileError { message, span })
}
