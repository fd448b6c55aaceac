//! `[grid]`: its axes, and what each position on an axis sets.

use std::collections::HashSet;

use physweep_compute::Registry;
use physweep_compute::method::Method;
use physweep_compute::setting::Setting;
use physweep_records::Value;

use super::node::Node;
use super::python::set_estimator;
use super::{mismatch, range};
use crate::diagnostic::{Span, SweepFileError};
use crate::{data, python, settings};

pub(crate) const METHOD: &str = "method";
pub(crate) const MISMATCH: &str = "mismatch";

pub(crate) struct Axis {
    pub name: &'static str,
    pub levels: Vec<Level>,
}

/// A position on an axis.
pub(crate) struct Level {
    /// A label on the `method` and `mismatch` axes; otherwise the setting's value.
    pub value: Value,
    pub span: Span,
    pub settings: Vec<Given>,
    /// The method, for a level of the `method` axis.
    pub method: Option<Method>,
    /// The files and parameters that a level of the `mismatch` axis changes.
    pub data: data::Level,
}

/// A setting's value, as the file gives it.
pub(crate) struct Given {
    pub name: &'static str,
    pub value: Value,
    /// Where its key stands, which all values of one list or range share.
    pub key: Span,
}

impl Axis {
    pub fn is_labelled(&self) -> bool {
        [METHOD, MISMATCH].contains(&self.name)
    }

    pub fn labels(&self) -> Vec<String> {
        self.levels.iter().map(|level| level.value.to_string()).collect()
    }
}

impl Level {
    pub(super) fn new(value: Value, span: Span) -> Self {
        Self { value, span, settings: Vec::new(), method: None, data: data::Level::default() }
    }

    pub(super) fn set(&mut self, setting: &Setting, value: Value, node: &Node) {
        self.settings.push(Given { name: setting.name, value, key: node.key_span.clone() });
    }
}

/// The names that a sweep file may use.
pub(super) struct Names<'a> {
    pub registry: &'a Registry,
    /// A user's own parameters. `None` where the rows are simulated.
    pub parameters: Option<Vec<&'a str>>,
    /// Whether the task is a user's own, whose prior a mismatch level can replace.
    pub has_formulas: bool,
}

impl Names<'_> {
    /// The setting that `entry`'s key names. `others` are the further keys allowed in its place.
    pub fn setting(&self, entry: &Node, others: &[&str]) -> Result<Setting, SweepFileError> {
        let known = settings::all(self.registry);
        let found = known.iter().copied().find(|setting| setting.name == entry.key);
        // A user's `drag` is their own, and not the built-in tasks' setting of that name.
        let of_a_task =
            self.registry.tasks.iter().flat_map(|task| &*task.settings).any(|it| it.name == entry.key);
        let is_parameter = self.parameters.iter().flatten().any(|&name| name == entry.key);
        let misplaced =
            |place: &str| Err(SweepFileError::at(&entry.key_span, format!("`{}` {place}", entry.key)));
        match found {
            Some(setting) if !(is_parameter && of_a_task) => Ok(setting),
            _ if is_parameter => misplaced("is a parameter, which only a `mismatch` level can set"),
            _ if ["task", "seeds"].contains(&entry.key) => misplaced("belongs at the top, before [grid]"),
            _ => {
                let names = known.iter().map(|setting| setting.name).chain(others.iter().copied());
                Err(SweepFileError::unknown(&entry.key_span, "setting", entry.key, names))
            }
        }
    }
}

/// The axes in the file's order. `method` and `mismatch` are always among them.
pub(super) fn axes(grid: &Node, names: &Names) -> Result<Vec<Axis>, SweepFileError> {
    let mut axes = Vec::new();
    for entry in grid.entries()? {
        axes.push(match entry.key {
            METHOD => {
                let levels = entry.items()?.iter().map(|item| method(item, names)).collect::<Result<_, _>>();
                labelled(METHOD, levels?)?
            }
            MISMATCH => labelled(MISMATCH, mismatch::levels(&entry, names)?)?,
            _ => setting_axis(&entry, names.setting(&entry, &[METHOD, MISMATCH])?)?,
        });
    }
    if grid.get(METHOD).is_none() {
        return Err(
            grid.error("the grid has no `method`, so it is empty; add one, such as method = \"prior\"")
        );
    }
    if grid.get(MISMATCH).is_none() {
        axes.push(Axis {
            name: MISMATCH,
            levels: vec![Level::new(Value::Text("default".into()), grid.span())],
        });
    }
    Ok(axes)
}

fn setting_axis(entry: &Node, setting: Setting) -> Result<Axis, SweepFileError> {
    let mut seen = HashSet::new();
    let level = |value: Value| {
        let mut level = Level::new(value.clone(), entry.span());
        level.set(&setting, value, entry);
        level
    };
    let distinct = values(entry, &setting)?.into_iter().filter(|value| seen.insert(value.to_string()));
    Ok(Axis { name: setting.name, levels: distinct.map(level).collect() })
}

/// One value, a range, or a list of either.
pub(super) fn values(entry: &Node, setting: &Setting) -> Result<Vec<Value>, SweepFileError> {
    let mut values = Vec::new();
    for item in entry.items()? {
        if item.is_table() {
            for number in range::numbers(&item, None)? {
                values.push(range::value_of(setting, number, &item)?);
            }
        } else {
            values.push(item.value_of(setting)?);
        }
    }
    Ok(values)
}

fn method(item: &Node, names: &Names) -> Result<Level, SweepFileError> {
    let entries = if item.is_table() { item.entries()? } else { Vec::new() };
    let mut level = Level::new(Value::Text(String::new()), item.span());
    let is_python = item.get(METHOD).is_some_and(|name| name.text().is_ok_and(|name| name == python::NAME));
    for entry in entries.iter().filter(|entry| !["label", METHOD].contains(&entry.key)) {
        if is_python && set_estimator(&mut level, entry)? {
            continue;
        }
        let setting = names.setting(entry, &["label", METHOD])?;
        level.set(&setting, entry.value_of(&setting)?, entry);
    }
    let name = if item.is_table() { item.get(METHOD) } else { Some(item.clone()) };
    let name = name.ok_or_else(|| item.error("this table needs a `method`"))?;
    let known: Vec<_> = names.registry.methods.iter().map(|method| method.name).collect();
    let method = &names.registry.methods[name.choice(METHOD, &known)?];
    level.method = Some(method.clone());
    level.value = Value::Text(label(item)?.unwrap_or(method.name).into());
    Ok(level)
}

pub(super) fn label<'a>(table: &Node<'a>) -> Result<Option<&'a str>, SweepFileError> {
    let Some(node) = table.get("label") else { return Ok(None) };
    let label = node.text()?;
    if label.trim().is_empty() || label.chars().any(char::is_control) {
        return Err(node.error("a label must be one line of text, and not blank"));
    }
    Ok(Some(label))
}

fn labelled(name: &'static str, levels: Vec<Level>) -> Result<Axis, SweepFileError> {
    let mut seen = HashSet::new();
    match levels.iter().find(|level| !seen.insert(level.value.to_string())) {
        Some(Level { value, span, .. }) => Err(SweepFileError::at(
            span,
            format!("the label `{value}` is repeated in `{name}`; each needs its own"),
        )),
        None => Ok(Axis { name, levels }),
    }
}
