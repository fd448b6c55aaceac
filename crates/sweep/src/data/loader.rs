//! Reads the files of a sweep, each once, and makes a data set for each mismatch level.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use physweep_compute::task::ode::Ode;
use physweep_compute::task::table::DefinitionError;
use physweep_compute::task::{Task, TaskKind};
use physweep_models::{FileContents, FileRows, Layout};
use physweep_tables::{BadRow, Fault, FileError};
use toml::Spanned;

use super::dataset::Dataset;
use super::define::Problem;
use super::equations::Equations;
use super::partition::Partition;
use super::sections::{DataSection, Formulas, Sections, entries};
use super::{ODE_TASK, TABLE_TASK};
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
    /// Formulas that take the place of those under `[prior]`.
    pub priors: Option<Formulas>,
}

enum TaskSource {
    BuiltIn(Arc<dyn Task>),
    Table(Box<Problem>),
}

pub(crate) struct Loader {
    kind: TaskSource,
    data: Spanned<DataSection>,
    locate: Box<dyn Fn(&str) -> PathBuf>,
    /// By the file's name and the layout that it was read for.
    read: BTreeMap<(String, Vec<u8>), Arc<FileContents>>,
    /// The categories' levels, by the training file's name and the layout without them.
    levels: BTreeMap<(String, Vec<u8>), Vec<Vec<String>>>,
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
        Equations::new(sections.data.as_ref(), &sections)?;
        let (kind, data) = match (kind, &sections.data) {
            (Some(_), None) => return Ok(None),
            (Some(kind), Some(data)) => (TaskSource::BuiltIn(kind.task.clone()), data),
            (None, Some(data)) => (TaskSource::Table(Problem::new(data, &sections)?.into()), data),
            (None, None) => {
                let message =
                    format!("task = \"{TABLE_TASK}\" needs [data], with `path`, `inputs` and `outputs`");
                return Err(SweepFileError::anywhere(message));
            }
        };
        Ok(Some(Self {
            kind,
            data: data.clone(),
            locate: Box::new(locate),
            read: BTreeMap::new(),
            levels: BTreeMap::new(),
        }))
    }

    /// The name of the task, where it is a user's own.
    pub fn task_name(&self) -> &'static str {
        if matches!(&self.kind, TaskSource::Table(it) if it.equations.is_some()) {
            ODE_TASK
        } else {
            TABLE_TASK
        }
    }

    pub fn parameter_names(&self) -> Vec<&str> {
        let TaskSource::Table(problem) = &self.kind else { return Vec::new() };
        problem.parameters.iter().map(|(name, ..)| name.get_ref().as_str()).collect()
    }

    /// The paths, as written, of the files read so far.
    pub fn files(&self) -> BTreeSet<&str> {
        self.read.keys().map(|(name, _)| name.as_str()).collect()
    }

    /// A data set for each mismatch level.
    pub fn load(&mut self, levels: &[&Level]) -> Result<Vec<Arc<Dataset>>, SweepFileError> {
        let problems = match &self.kind {
            TaskSource::Table(problem) => problem.at_levels(levels)?,
            TaskSource::BuiltIn(_) => Vec::new(),
        };
        let keep_predictions = self.data.get_ref().keep_predictions;
        let load = |(at, level): (usize, &&Level)| {
            Ok(Arc::new(Dataset::new(self.partition(level, problems.get(at))?, keep_predictions)))
        };
        levels.iter().enumerate().map(load).collect()
    }

    fn partition(&mut self, level: &Level, problem: Option<&Problem>) -> Result<Partition, SweepFileError> {
        let DataSection { path, train, test, test_fraction, test_where, .. } = self.data.get_ref().clone();
        let changed = |key| level.files.iter().find(|(other, _)| other == key).map(|(_, file)| file.clone());
        let files = match FILE_KEYS.map(changed) {
            [None, None, None] => (path, train, test),
            [None, new_train, new_test] => (None, new_train.or(train), new_test.or(test)),
            [path, train, test] => (path, train, test),
        };
        match (files, test_where) {
            ((Some(path), None, None), None) => {
                let fraction = test_fraction.unwrap_or(Spanned::new(path.span(), TEST_FRACTION));
                Partition::split(self.training_file(&path, problem)?, *fraction.get_ref())
                    .map_err(|cause| SweepFileError::about(&fraction, cause))
            }
            ((Some(path), None, None), Some(formula)) => {
                if let Some(fraction) = test_fraction {
                    return Err(SweepFileError::about(
                        &fraction,
                        "`test_where` chooses the test rows, so `test_fraction` must go",
                    ));
                }
                Partition::by_formula(self.training_file(&path, problem)?)
                    .map_err(|cause| SweepFileError::about(&formula, cause))
            }
            ((None, Some(_), Some(_)), Some(formula)) => {
                Err(SweepFileError::about(&formula, "`test_where` splits a `path`, and there is none"))
            }
            ((None, Some(train), Some(test)), None) => {
                if let (Some(fraction), None) = (test_fraction, &self.data.get_ref().path) {
                    return Err(SweepFileError::about(
                        &fraction,
                        "`test_fraction` splits a `path`, and there is none",
                    ));
                }
                let known = self.training_file(&train, problem)?;
                let tested = self.file_rows(&test, known.layout.clone(), problem)?;
                Partition::separate(known, tested).map_err(|cause| SweepFileError::about(&test, cause))
            }
            _ => Err(SweepFileError::about(
                &self.data,
                "[data] needs either `path`, or both `train` and `test`",
            )),
        }
    }

    /// The file that is trained on settles the levels of the categories.
    fn training_file(
        &mut self,
        path: &Spanned<String>,
        problem: Option<&Problem>,
    ) -> Result<FileRows, SweepFileError> {
        let (options, whole) = (self.data.get_ref().options(), self.data.span());
        let locate = |error: DefinitionError| match problem {
            Some(problem) => problem.locate(error),
            None => SweepFileError::at(&whole, error.message),
        };
        let bare = match &self.kind {
            TaskSource::BuiltIn(task) => Layout::of_task(task.clone(), &options),
            TaskSource::Table(common) => {
                let problem = problem.unwrap_or(common);
                match &problem.equations {
                    Some(equations) => Ode::new(equations.definition(problem.definition()))
                        .and_then(|ode| Layout::of_task(Arc::new(ode), &options)),
                    None => Layout::of_table(problem.definition(), &options),
                }
            }
        };
        let (bare, name) = (bare.map_err(locate)?, path.get_ref());
        let key = (name.clone(), bare.key());
        let layout = match self.levels.get(&key) {
            Some(levels) => bare.with_levels(levels).map_err(locate)?,
            None => {
                let mut columns = bare
                    .read((&(self.locate)(name)).into())
                    .map_err(|error| self.explain(path, problem, error))?;
                let levels = bare.levels(&mut columns).map_err(locate)?;
                let layout = bare.with_levels(&levels).map_err(locate)?;
                self.levels.insert(key, levels);
                self.read
                    .insert((name.clone(), layout.key()), FileContents::new(name, columns, &layout).into());
                layout
            }
        };
        self.file_rows(path, layout, problem)
    }

    fn file_rows(
        &mut self,
        path: &Spanned<String>,
        layout: Layout,
        problem: Option<&Problem>,
    ) -> Result<FileRows, SweepFileError> {
        let key @ (name, _) = &(path.get_ref().clone(), layout.key());
        if !self.read.contains_key(key) {
            let columns = layout
                .read((&(self.locate)(name)).into())
                .map_err(|error| self.explain(path, problem, error))?;
            self.read.insert(key.clone(), FileContents::new(name, columns, &layout).into());
        }
        FileRows::new(self.read[key].clone(), layout).map_err(|error| self.explain(path, problem, error))
    }

    /// Adds to a data file's error its place in the sweep file, and the setting that would cure it.
    fn explain(&self, path: &Spanned<String>, problem: Option<&Problem>, error: FileError) -> SweepFileError {
        let (mut place, group) = (path, entries(&self.data.get_ref().group));
        let declare;
        let remedy = match &error.fault {
            Fault::Placeholder(value) => {
                declare = format!(
                    ". If it is one, list it in [data], as in `missing = [{value}]`; if it is real, set `missing = []`"
                );
                &declare
            }
            Fault::Row(BadRow::EmptyCell) if problem.is_none_or(|it| it.equations.is_none()) => {
                ". To leave such rows out, set `drop_bad_rows = true` in [data]; an input with gaps can be listed in `may_be_empty`"
            }
            Fault::Row(BadRow::NotANumber) => {
                ". To leave such rows out, set `drop_bad_rows = true` in [data]; a text that means \"empty\" can be listed in `missing`"
            }
            Fault::Row(_) => ". To leave such rows out, set `drop_bad_rows = true` in [data]",
            Fault::Decimal => ". Set `decimal = \".\"` or `decimal = \",\"` in [data]",
            Fault::Sheet => ". Name one with `sheet` in [data]",
            Fault::File if path.get_ref().contains(char::is_control) => {
                ". Write a path's backslashes as slashes"
            }
            Fault::File => "",
            Fault::Column(name) => {
                let reader = problem.and_then(|problem| problem.reader(name));
                let mut listed =
                    group.iter().chain(self.data.get_ref().sigma.iter().flat_map(|it| it.get_ref().values()));
                let listing = problem
                    .and_then(|problem| problem.listing(name))
                    .or(listed.find(|it| it.get_ref() == name));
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
        ("[columns]", sections.columns.as_ref().map(Spanned::span)),
        ("`categories`", data.categories.map(|list| list.span())),
        ("`may_be_empty`", data.may_be_empty.map(|list| list.span())),
        ("`group`", data.group.filter(|_| kind.task.dynamics().is_some()).map(|list| list.span())),
        ("`test_where`", data.test_where.filter(|_| kind.task.dynamics().is_some()).map(|text| text.span())),
        ("`sigma`", data.sigma.map(|table| table.span())),
        ("`metric`", data.metric.map(|name| name.span())),
        ("`inputs`", data.inputs.map(|list| list.span())),
        ("`outputs`", data.outputs.map(|list| list.span())),
        ("`constraints`", data.constraints.map(|list| list.span())),
    ];
    let Some((key, span)) = given.into_iter().find(|(_, span)| span.is_some()) else { return Ok(()) };
    let message =
        format!("{key} is for task = \"{TABLE_TASK}\"; {} has its own columns and physics", kind.name);
    Err(SweepFileError { message, span })
}
