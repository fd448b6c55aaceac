//! The sweep file: from its text to checked axes, each value with its place in the file.

mod exclude;
mod grid;
mod mismatch;
mod node;
mod python;
mod range;
mod report;
mod text;

use std::collections::HashSet;

use physweep_compute::Registry;
use physweep_compute::setting::Setting;
use physweep_compute::task::TaskKind;
use physweep_records::ReportOptions;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) use exclude::Exclusion;
pub(crate) use grid::{Axis, Given, Level, METHOD, MISMATCH};

pub use text::SweepText;

use self::grid::Names;
use self::node::Node;
use self::python::PythonCode;
use crate::data::{Loader, ODE_TASK, Sections, TABLE_TASK, UnfiledProblem};
use crate::diagnostic::SweepFileError;
use crate::limits::MAX_TRIALS;
use crate::python::NAME as PYTHON_TASK;
use crate::settings;
use crate::signature::Provenance;

pub(crate) struct SweepFile {
    /// `None` for a user's own table.
    pub task: Option<TaskKind>,
    /// `None` where the rows are simulated.
    pub loader: Option<Loader>,
    pub python: Option<PythonCode>,
    pub seeds: Vec<u64>,
    /// Every setting that it could name.
    pub settings: Vec<Setting>,
    pub axes: Vec<Axis>,
    pub exclusions: Vec<Exclusion>,
    pub report: ReportOptions,
}

impl SweepFile {
    pub fn parse(source: &SweepText, registry: &Registry) -> Result<Self, SweepFileError> {
        let document =
            DeTable::parse(&source.text).map_err(|error| SweepFileError::of_syntax(error, &source.text))?;
        let document = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
        let root = Node::root(&document);
        refuse_settings_at_top(&root, registry)?;
        let [
            task,
            _simulator,
            seeds,
            grid,
            exclude,
            report,
            data,
            prior,
            parameters,
            columns,
            equations,
            initial,
        ] = root.fields([
            "task",
            "simulator",
            "seeds",
            "grid",
            "exclude",
            "report",
            "data",
            "prior",
            "parameters",
            "columns",
            "equations",
            "initial",
        ])?;

        let Some(task) = task else {
            return Err(SweepFileError::anywhere(
                "`task` is missing; begin with a line such as task = \"tossing\"",
            ));
        };
        let mut python = PythonCode::of(&root, source, registry)?;
        let extended = python.as_ref().map(|it| it.registry.clone());
        let registry = extended.as_ref().unwrap_or(registry);
        let tasks: Vec<_> =
            registry.tasks.iter().map(|task| task.name).chain([TABLE_TASK, ODE_TASK, PYTHON_TASK]).collect();
        let chosen = task.choice("task", &tasks)?;
        let task = registry.tasks.get(chosen).cloned();

        let mut sections = Sections {
            data: data.map(|node| node.deserialize()).transpose()?,
            prior: prior.map(|node| node.deserialize()).transpose()?,
            equations: equations.map(|node| node.deserialize()).transpose()?,
            initial: initial.map(|node| node.deserialize()).transpose()?,
            is_ode: tasks[chosen] == ODE_TASK,
            columns: columns.map(|node| node.deserialize()).transpose()?,
            parameters: parameters.map(|node| node.deserialize()).transpose()?,
        };
        if matches!(source.provenance, Provenance::Format1) {
            sections.read_as_format_1();
        }
        let files = source.clone();
        let (loader, simulated) = if python.as_ref().is_some_and(|it| it.simulator.is_some()) {
            (None, Some(UnfiledProblem::new(&sections)?))
        } else {
            (Loader::new(task.clone(), sections, move |written| files.locate(written))?, None)
        };

        let names = Names {
            registry,
            has_formulas: task.is_none(),
            parameters: loader
                .as_ref()
                .map(Loader::parameter_names)
                .or(simulated.as_ref().map(UnfiledProblem::parameter_names)),
        };
        let grid =
            grid.ok_or_else(|| SweepFileError::anywhere("[grid] is missing; it needs at least a `method`"))?;
        let axes = grid::axes(&grid, &names)?;
        if let Some((python, problem)) = python.as_mut().zip(simulated.as_ref()) {
            python.simulate(problem, &axes)?;
        }
        let exclusions = exclude.map_or(Ok(Vec::new()), |node| node.items())?;
        let exclusions = exclusions.iter().map(|table| exclude::exclusion(table, &axes, &names));
        Ok(Self {
            task,
            seeds: seeds.map_or(Ok(vec![0]), |node| seed_list(&node))?,
            exclusions: exclusions.collect::<Result<_, _>>()?,
            report: report.map(|node| report::options(&node, &axes)).transpose()?.unwrap_or_default(),
            settings: settings::all(registry),
            python,
            axes,
            loader,
        })
    }

    pub fn task_name(&self) -> &'static str {
        let own = self.loader.as_ref().map_or(PYTHON_TASK, Loader::task_name);
        self.task.as_ref().map_or(own, |kind| kind.name)
    }

    /// The position of `method` or `mismatch` among the axes.
    pub fn axis(&self, name: &str) -> usize {
        self.axes.iter().position(|axis| axis.name == name).expect("every grid has the labelled axes")
    }
}

fn refuse_settings_at_top(root: &Node, registry: &Registry) -> Result<(), SweepFileError> {
    let mut names = settings::all(registry).into_iter().map(|setting| setting.name).chain([METHOD, MISMATCH]);
    match names.find_map(|name| root.get(name)) {
        Some(entry) => {
            Err(SweepFileError::at(&entry.key_span, format!("`{}` belongs under [grid]", entry.key)))
        }
        None => Ok(()),
    }
}

/// A count, a list, or `{ from, to }` with both ends.
fn seed_list(node: &Node) -> Result<Vec<u64>, SweepFileError> {
    if node.is_table() {
        let [Some(from), Some(to)] = node.fields(["from", "to"])? else {
            return Err(node.error("a range of seeds needs `from` and `to`"));
        };
        let from = from.whole(0, i64::MAX)? as i64;
        return Ok((from as u64..=to.whole(from, from.saturating_add(MAX_TRIALS as i64 - 1))?).collect());
    }
    if !node.is_list() {
        return Ok((0..node.whole(1, MAX_TRIALS as i64)?).collect());
    }
    let mut seen = HashSet::new();
    let seed = |item: &Node| match item.whole(0, i64::MAX)? {
        seed if seen.insert(seed) => Ok(seed),
        seed => Err(item.error(format!("the seed {seed} is repeated"))),
    };
    node.items()?.iter().map(seed).collect()
}
