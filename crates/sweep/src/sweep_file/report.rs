//! `[report]`: how the tables and figures are laid out, and what they call things.

use std::collections::BTreeMap;

use physweep_records::{Axis, Estimator, ReportOptions};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::SweepText;
use super::grid::{self, METHOD, MISMATCH};
use super::node::Node;
use crate::Error;
use crate::diagnostic::SweepFileError;

const METRIC: &str = "metric";
/// Each unit's length in millimetres. The point is TeX's, in which LaTeX gives `\columnwidth`.
const UNITS: [(&str, f64); 4] = [("mm", 1.0), ("cm", 10.0), ("in", 25.4), ("pt", 25.4 / 72.27)];
const WIDTHS: std::ops::RangeInclusive<f64> = 70.0..=400.0;

impl SweepText {
    /// Its `[report]` table alone, checked against the axes of some results. It opens no data file.
    pub fn report_options(&self, axes: &[Axis]) -> Result<ReportOptions, Error> {
        let parse = || {
            let document =
                DeTable::parse(&self.text).map_err(|error| SweepFileError::of_syntax(error, &self.text))?;
            let document = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
            let table = Node::root(&document).get("report");
            read(
                &table
                    .ok_or_else(|| SweepFileError::anywhere("there is no [report] to take options from"))?,
                axes,
            )
        };
        parse().map_err(|error| error.render(&self.path, &self.text))
    }
}

pub(super) fn options(table: &Node, axes: &[grid::Axis]) -> Result<ReportOptions, SweepFileError> {
    let plain = |axis: &grid::Axis| Axis {
        name: axis.name.into(),
        values: axis.levels.iter().map(|level| level.value.clone()).collect(),
    };
    read(table, &axes.iter().map(plain).collect::<Vec<_>>())
}

fn read(table: &Node, axes: &[Axis]) -> Result<ReportOptions, SweepFileError> {
    let [estimator, baseline, rows, columns, names, column_names, width] =
        table.fields(["estimator", "baseline", "rows", "columns", "names", "column_names", "width"])?;
    let estimator = estimator.map_or(Ok(0), |node| node.choice("estimator", &["median", "mean"]))?;
    let [methods, levels] = [METHOD, MISMATCH].map(|name| -> Vec<String> {
        axes.iter()
            .filter(|axis| axis.name == name)
            .flat_map(|axis| &axis.values)
            .map(ToString::to_string)
            .collect()
    });
    let [methods, levels] = [&methods, &levels].map(|it| it.iter().map(String::as_str).collect::<Vec<_>>());

    let known: Vec<_> = axes.iter().map(|axis| axis.name.as_str()).collect();
    let mut placed = Vec::new();
    let mut axis_names = |list: Node| {
        let mut names = Vec::new();
        for item in list.items()? {
            let name = known[item.choice("axis", &known)?];
            if placed.contains(&name) {
                return Err(item.error(format!("`{name}` is named twice among the rows and columns")));
            }
            placed.push(name);
            names.push(name.to_string());
        }
        Ok(names)
    };
    Ok(ReportOptions {
        estimator: [Estimator::Median, Estimator::Mean][estimator],
        baseline: baseline
            .map(|node| node.choice("method label", &methods).map(|at| methods[at].into()))
            .transpose()?,
        rows: rows.map(&mut axis_names).transpose()?,
        columns: columns.map(&mut axis_names).transpose()?,
        names: names
            .map(|node| checked_names(&node, [&methods, &levels, &known, &[METRIC]]))
            .transpose()?
            .unwrap_or_default(),
        column_names: column_names.map(|node| display_names(&node)).transpose()?.unwrap_or_default(),
        width: width.map(|node| millimetres(&node)).transpose()?,
    })
}

fn display_names(table: &Node) -> Result<BTreeMap<String, String>, SweepFileError> {
    let name = |entry: &Node| match entry.text()? {
        name if name.trim().is_empty() || name.chars().any(char::is_control) => {
            Err(entry.error("a name must be one line of text, and not blank"))
        }
        name => Ok((entry.key.into(), name.into())),
    };
    table.entries()?.iter().map(name).collect()
}

/// Each key must be in one of the `kinds`, and no two things of a kind may end up with one name.
fn checked_names(table: &Node, kinds: [&[&str]; 4]) -> Result<BTreeMap<String, String>, SweepFileError> {
    let names = display_names(table)?;
    let shown = |key: &str| names.get(key).map_or(key, String::as_str).to_owned();
    for entry in table.entries()? {
        let mut own = kinds.into_iter().filter(|kind| kind.contains(&entry.key)).flatten().peekable();
        if own.peek().is_none() {
            return Err(SweepFileError::unknown(&entry.key_span, "label or axis", entry.key, kinds.concat()));
        }
        if let Some(other) = own.find(|&&other| other != entry.key && shown(other) == shown(entry.key)) {
            return Err(entry.error(format!("`{other}` is shown under this name too; each needs its own")));
        }
    }
    Ok(names)
}

fn millimetres(node: &Node) -> Result<f64, SweepFileError> {
    let length = |text: &str| {
        UNITS
            .iter()
            .find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size))
    };
    let width = match node.text().unwrap_or_default().trim() {
        "one-column" => Some(ReportOptions::ONE_COLUMN),
        "two-column" => Some(ReportOptions::TWO_COLUMNS),
        text => length(text),
    };
    width.filter(|width| WIDTHS.contains(width)).ok_or_else(|| {
        node.error(format!(
            "`width` must be \"one-column\", \"two-column\", or a length from {} to {} mm in quotes, such as \
             \"89mm\", \"8.9cm\", \"3.5in\" or \"252pt\"",
            WIDTHS.start(),
            WIDTHS.end()
        ))
    })
}
