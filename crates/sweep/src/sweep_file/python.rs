//! What a sweep file says of Python code: `simulator`, and a method's `estimator` and `options`.

use std::sync::Arc;

use physweep_compute::Registry;
use physweep_compute::setting::Values;
use physweep_models::Layout;
use physweep_records::Value;

use super::node::Node;
use super::{Axis, Level, METHOD, MISMATCH, SweepText};
use crate::data::DataSource;
use crate::data::UnfiledProblem;
use crate::diagnostic::SweepFileError;
use crate::python::method::{ESTIMATOR, OPTIONS, method};
use crate::python::simulator::Simulator;
use crate::python::{NAME, Python};
use crate::settings;

pub(crate) struct PythonCode {
    pub python: Arc<Python>,
    /// The program's own, with the method `python` and the simulator's settings.
    pub registry: Registry,
    pub simulator: Option<Simulator>,
    /// How the simulator's table is read at each mismatch level.
    layouts: Vec<Layout>,
}

impl PythonCode {
    /// `None` if the sweep has none. Its tables then have no columns for it either.
    pub(super) fn of(root: &Node, text: &SweepText, own: &Registry) -> Result<Option<Self>, SweepFileError> {
        let is_python = |node: &Node| node.text().is_ok_and(|name| name == NAME);
        let name = match (root.get("task").filter(is_python), root.get("simulator")) {
            (Some(task), None) => {
                return Err(task.error("this task needs a line such as simulator = \"mine:simulate\""));
            }
            (None, Some(name)) => return Err(name.error("a `simulator` needs task = \"python\"")),
            (_, name) => name,
        };
        let methods = root.get("grid").and_then(|grid| grid.get(METHOD)?.items().ok()).unwrap_or_default();
        if name.is_none() && !methods.iter().any(|it| is_python(&it.get(METHOD).unwrap_or(it.clone()))) {
            return Ok(None);
        }
        let (python, mut registry) = (
            Arc::new(Python::new(
                [text.locate(".")].into_iter().chain(text.import_path.clone()),
                text.code.clone(),
            )),
            own.clone(),
        );
        registry.methods.push(method(python.clone()));
        let mut simulator = None;
        if let Some(name) = name {
            let found = Simulator::new(&python, name.text()?)
                .map_err(|error| name.error(format!("the simulator cannot run: {error}")))?;
            // The built-in tasks give up their settings' names, such as `drag` and `noise`.
            registry.tasks.clear();
            let keywords = found.settings();
            if let Some(taken) = keywords.iter().find(|it| settings::is_taken(it.name, &registry)) {
                let message = format!("physweep uses the name `{}` itself; rename that keyword", taken.name);
                return Err(name.error(message));
            }
            let declarer = registry.methods.last_mut().expect("it was just added");
            *declarer = declarer.clone().with_settings(&keywords.iter().collect::<Vec<_>>());
            simulator = Some(found);
        }
        Ok(Some(Self { python, registry, simulator, layouts: Vec::new() }))
    }

    pub(super) fn simulate(&mut self, problem: &UnfiledProblem, axes: &[Axis]) -> Result<(), SweepFileError> {
        let levels = axes.iter().filter(|axis| axis.name == MISMATCH).flat_map(|axis| &axis.levels);
        let levels: Vec<_> = levels.map(|level| &level.data).collect();
        let keywords: Vec<_> = self.simulator.iter().flat_map(Simulator::settings).collect();
        let mut parameters = levels.iter().flat_map(|level| &level.parameters);
        if let Some((name, value)) = parameters.find(|(name, _)| keywords.iter().any(|it| it.name == name)) {
            let message = format!("`{name}` is both a parameter and the simulator's keyword; rename one");
            return Err(SweepFileError::about(value, message));
        }
        self.layouts = problem.simulated_layouts(&levels)?;
        Ok(())
    }

    /// The rows at a mismatch level, where there is a simulator.
    pub fn source(&self, level: usize, given: &Values) -> Option<physweep_compute::Result<DataSource>> {
        self.simulator.as_ref().map(|simulator| simulator.source(&self.layouts[level], given))
    }
}

/// Takes an entry of a `python` method's table that no other method has. Returns whether it was one.
pub(super) fn set_estimator(level: &mut Level, entry: &Node) -> Result<bool, SweepFileError> {
    match entry.key {
        "estimator" => level.set(&ESTIMATOR, Value::Text(entry.text()?.trim().into()), entry),
        // Its keys come out sorted, so their order in the file is no part of a trial's ID.
        "options" => {
            let table = toml::Value::Table(entry.deserialize()?);
            level.set(&OPTIONS, Value::Text(table.to_string()), entry);
        }
        _ => return Ok(false),
    }
    Ok(true)
}
