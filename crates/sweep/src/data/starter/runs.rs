//! The sweep file that `physweep init --time` writes.

use std::path::Path;

use physweep_compute::formula::quote;
use physweep_tables::nearest;

use super::{COUNTERS, key, list, previewed, text};
use crate::Error;

/// What the user said of a table's columns.
pub struct RunColumns<'a> {
    pub time: &'a str,
    /// Without it, a column called `run` is taken, if there is one.
    pub run: Option<&'a str>,
    pub outputs: &'a [String],
}

/// Returns a sweep file for the runs in the table at `path`, which it calls `written`. Its equations
/// are a first-order lag for each output, for the user to replace.
pub fn for_runs(
    path: &Path,
    written: &str,
    named: RunColumns,
    sheet: Option<String>,
) -> Result<String, Error> {
    let refuse = |cause: String| Error::Input(format!("{}: {cause}", path.display()));
    let (columns, _) = previewed(path, sheet.clone())?;
    let all: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let run =
        named.run.or_else(|| all.iter().map(String::as_str).find(|name| name.eq_ignore_ascii_case("run")));
    if let Some(name) = run.filter(|run| all.iter().all(|name| name != run)) {
        return Err(refuse(format!("it has no column called `{name}`{}", nearest(name, &all))));
    }
    let numeric = columns.iter().filter(|it| it.flaw.is_none() && it.is_numeric() && Some(&*it.name) != run);
    let mut inputs: Vec<String> = numeric.map(|column| column.name.clone()).collect();
    let mut wanted = named.outputs.iter().map(String::as_str).chain([named.time]);
    if let Some(name) = wanted.find(|name| inputs.iter().all(|it| it != name)) {
        return Err(refuse(format!("it has no column of numbers called `{name}`{}", nearest(name, &inputs))));
    }
    inputs.retain(|name| name != named.time && !COUNTERS.contains(&&*name.to_lowercase()));
    let outputs: Vec<String> =
        if named.outputs.is_empty() { inputs.pop().into_iter().collect() } else { named.outputs.into() };
    if outputs.is_empty() {
        return Err(refuse("beside the time, it needs a column of numbers for a measured state".into()));
    }
    // An input must be known on every row.
    let has_gaps = |name: &String| {
        columns.iter().any(|it| it.name == *name && it.distinct().iter().any(String::is_empty))
    };
    // `physweep data` writes each output's prior beside it.
    let is_output =
        |name: &String| outputs.iter().any(|it| it == name || name.strip_prefix("prior_") == Some(it));
    inputs.retain(|name| !is_output(name) && !has_gaps(name));

    let times = columns.iter().filter(|it| it.name == named.time).flat_map(|it| it.numbers()).flatten();
    let (first, last) = times.fold((f64::MAX, f64::MIN), |(low, high), time| (low.min(time), high.max(time)));
    let rate = if last > first { 10.0 / (last - first) } else { 1.0 };
    let (mut equations, mut parameters) = (String::new(), String::new());
    for output in &outputs {
        let mut parameter = |suffix: &str, value: String| {
            parameters += &format!("{} = {value}\n", key(&format!("{output}_{suffix}")));
            quote(&format!("{output}_{suffix}"))
        };
        let mut formula = parameter("offset", "0".into());
        formula += &format!(" - {} * {}", parameter("rate", format!("{rate:.0e}")), quote(output));
        for input in &inputs {
            formula += &format!(" + {} * {}", parameter(&format!("per_{input}"), "0".into()), quote(input));
        }
        equations += &format!("{} = {}\n", key(output), text(&formula));
    }
    Ok(format!(
        include_str!("runs.toml.in"),
        path = text(written),
        sheet = sheet.map(|sheet| format!("sheet = {}\n", text(&sheet))).unwrap_or_default(),
        run = run.map_or("# run = \"run\"".into(), |run| format!("run = {}", text(run))),
        time = text(named.time),
        inputs = list(&inputs),
        outputs = list(&outputs),
        equations = equations,
        parameters = parameters,
    ))
}
