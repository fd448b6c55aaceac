//! The sweep files that `physweep init` writes.

use std::path::Path;

use physweep_compute::formula::quote;

use super::file::{self, Fault, Labels, nearest};
use crate::Error;

pub const SIMULATED: &str = include_str!("simulated.toml");

/// Enough rows to tell numbers from text, and to know that the sizes below are there.
const PREVIEWED: usize = 1000;
const TRAIN_SIZES: [usize; 2] = [32, 128];
/// Names of columns that count rows, and measure nothing.
const COUNTERS: [&str; 5] = ["id", "index", "row", "#", "unnamed: 0"];

/// For the table at `path`, which the sweep file calls `written`.
pub fn for_table(
    path: &Path,
    written: &str,
    outputs: &[String],
    sheet: Option<String>,
) -> Result<String, Error> {
    let refuse = |cause: String| Error::Input(format!("{}: {cause}", path.display()));
    let table = file::preview(path, sheet.clone(), PREVIEWED).map_err(|error| {
        let remedy = if error.fault == Fault::Sheet { ". Name one with --sheet" } else { "" };
        Error::Input(format!("{}{remedy}", error.in_file(path.display())))
    })?;
    let is_measured =
        |column: &&Labels| column.is_numeric() && !COUNTERS.contains(&&*column.name.to_lowercase());
    let names = |columns: Vec<&Labels>| columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>();
    let (measured, others) = table.labels.iter().partition(is_measured);
    let (mut inputs, others) = (names(measured), names(others));
    if let Some(name) = outputs.iter().find(|name| !inputs.contains(name)) {
        return Err(refuse(format!("it has no column of numbers called `{name}`{}", nearest(name, &inputs))));
    }
    let outputs: Vec<String> =
        if outputs.is_empty() { inputs.last().cloned().into_iter().collect() } else { outputs.into() };
    inputs.retain(|name| !outputs.contains(name));
    let Some(first_input) = inputs.first() else {
        return Err(refuse(
            "it needs a header, and under it columns of numbers for an input and an output".into(),
        ));
    };

    let train_rows = (table.values.height() * 3 / 4).max(1);
    let mut sizes = TRAIN_SIZES.map(|size| size.min(train_rows)).to_vec();
    sizes.dedup();
    Ok(format!(
        include_str!("table.toml.in"),
        path = text(written),
        sheet = sheet.map(|sheet| format!("sheet = {}\n", text(&sheet))).unwrap_or_default(),
        inputs = list(&inputs),
        outputs = list(&outputs),
        group = text(others.first().map_or("batch", String::as_str)),
        constraint = text(&format!("{} >= 0", quote(&outputs[0]))),
        formula = text(&format!("a * {}^b", quote(first_input))),
        priors = outputs.iter().map(|name| format!("{} = \"0\"\n", key(name))).collect::<String>(),
        sizes = sizes,
    ))
}

/// A TOML string on one line, so that it can stand in a comment too.
fn text(text: &str) -> String {
    toml_writer::ToTomlValue::to_toml_value(&toml_writer::TomlStringBuilder::new(text).as_basic())
}

fn key(name: &str) -> String {
    toml_writer::ToTomlKey::to_toml_key(name)
}

fn list(names: &[String]) -> String {
    let texts: Vec<String> = names.iter().map(|name| text(name)).collect();
    match texts.join(", ") {
        line if line.len() <= 88 => format!("[{line}]"),
        _ => format!("[\n  {},\n]", texts.join(",\n  ")),
    }
}
