//! The sweep files that `physweep init` writes.

mod copies;
mod runs;

use std::path::Path;

use physweep_compute::formula::quote;
use physweep_tables::{Fault, Labels, nearest, preview};

pub use runs::{RunColumns, for_runs};

use crate::Error;

pub const SIMULATED: &str = include_str!("simulated.toml");

/// Enough rows to tell numbers from text, and to know that the sizes below are there.
const PREVIEWED: usize = 1000;
const TRAIN_SIZES: [usize; 2] = [32, 128];
/// A column of text is taken for a category if it has this many labels at most, and enough rows for each.
const MOST_LEVELS: usize = 30;
const ROWS_A_LEVEL: usize = 5;
/// Names of columns that count rows, and measure nothing.
const COUNTERS: [&str; 5] = ["id", "index", "row", "#", "unnamed: 0"];

/// Returns a sweep file for the table at `path`, which it calls `written`, and a sentence on
/// each column that it leaves out.
pub fn for_table(
    path: &Path,
    written: &str,
    outputs: &[String],
    sheet: Option<String>,
) -> Result<(String, Vec<String>), Error> {
    let refuse = |cause: String| Error::Input(format!("{}: {cause}", path.display()));
    let (columns, shared_names) = previewed(path, sheet.clone())?;
    let is_category = |column: &&Labels| {
        let (levels, rows) =
            (column.distinct().iter().filter(|text| !text.is_empty()).count(), column.numbers().len());
        column.flaw.is_none()
            && !column.is_numeric()
            && (2..=MOST_LEVELS.min(rows / ROWS_A_LEVEL)).contains(&levels)
    };
    let (categories, columns): (Vec<&Labels>, Vec<_>) = columns.iter().partition(is_category);
    let why_unfit = |column: &Labels| match column.flaw {
        Some((_, flaw)) => Some(format!("it holds {flaw}")),
        None if !column.is_numeric() => {
            Some("it is not a column of numbers, or of a few labels that repeat".into())
        }
        None => COUNTERS.contains(&&*column.name.to_lowercase()).then(|| "it counts the rows".into()),
    };
    let (measured, others): (Vec<_>, Vec<_>) =
        columns.into_iter().partition(|column| why_unfit(column).is_none());
    let mut left_out: Vec<(&str, String)> =
        others.iter().filter_map(|column| Some((&*column.name, why_unfit(column)?))).collect();
    left_out.extend(shared_names.iter().map(|name| (&**name, "another column has the same name".into())));
    left_out.dedup();
    let mut inputs: Vec<String> = measured.iter().map(|column| column.name.clone()).collect();
    if let Some(name) = outputs.iter().find(|name| !inputs.contains(name)) {
        let flaw = others.iter().find(|column| column.name == *name).and_then(|column| column.flaw);
        let remark =
            flaw.map_or_else(|| nearest(name, &inputs), |(_, flaw)| format!(": that one holds {flaw}"));
        return Err(refuse(format!("it has no column of numbers called `{name}`{remark}")));
    }
    let outputs: Vec<String> =
        if outputs.is_empty() { inputs.last().cloned().into_iter().collect() } else { outputs.into() };
    inputs.retain(|name| !outputs.contains(name));
    let (targets, candidates): (Vec<&Labels>, Vec<_>) =
        measured.iter().partition(|column| outputs.contains(&column.name));
    let copied = candidates.iter().filter_map(|column| {
        let numbers = column.numbers();
        let target = targets.iter().find(|target| copies::is_copy(&numbers, &target.numbers()))?;
        Some((&*column.name, format!("it copies the output {}, perhaps in other units", text(&target.name))))
    });
    let copied: Vec<_> = copied.collect();
    // If no input would be left, the table holds a linear law and no copy.
    if copied.len() < inputs.len() {
        inputs.retain(|name| copied.iter().all(|(copy, _)| copy != name));
        left_out.extend(copied);
    }
    let notes: Vec<String> =
        left_out.iter().map(|(name, why)| format!("Left out {}: {why}.", text(name))).collect();
    let Some(first_input) = inputs.first() else {
        let need =
            "it needs a header, and under it columns of numbers for an input and an output.".to_owned();
        return Err(refuse([&[need], &notes[..]].concat().join(" ")));
    };

    let names = |columns: Vec<&&Labels>| columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>();
    let used = measured.iter().filter(|column| inputs.contains(&column.name)).chain(&categories);
    let gaps = names(used.filter(|column| column.distinct().iter().any(String::is_empty)).collect());
    let line = |key: &str, names: &[String]| {
        if names.is_empty() { String::new() } else { format!("{key} = {}\n", list(names)) }
    };
    let train_rows = (measured[0].numbers().len() * 3 / 4).max(1);
    let mut sizes = TRAIN_SIZES.map(|size| size.min(train_rows)).to_vec();
    sizes.dedup();
    let sweep = format!(
        include_str!("table.toml.in"),
        path = text(written),
        sheet = sheet.map(|sheet| format!("sheet = {}\n", text(&sheet))).unwrap_or_default(),
        inputs = list(&inputs),
        categories = line("categories", &names(categories.iter().collect())),
        gaps = line("may_be_empty", &gaps),
        test_where = text(&format!("{} > 1", quote(first_input))),
        sigma = key(&outputs[0]),
        outputs = list(&outputs),
        group = text(others.first().map_or("batch", |column| &column.name)),
        constraint = text(&format!("{} >= 0", quote(&outputs[0]))),
        formula = text(&format!("a * {}^b", quote(first_input))),
        root = text(&format!("sqrt({})", quote(first_input))),
        priors = outputs.iter().map(|name| format!("{} = \"0\"\n", key(name))).collect::<String>(),
        sizes = sizes,
        left_out = notes.iter().map(|note| format!("# {note}\n")).collect::<String>(),
    );
    Ok((sweep, notes))
}

/// The first rows of each column, and the names that several columns share.
fn previewed(path: &Path, sheet: Option<String>) -> Result<(Vec<Labels>, Vec<String>), Error> {
    preview(path, sheet, PREVIEWED).map_err(|error| {
        let remedy = if error.fault == Fault::Sheet { ". Name one with --sheet" } else { "" };
        Error::Input(format!("{}{remedy}", error.in_file(path.display())))
    })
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
