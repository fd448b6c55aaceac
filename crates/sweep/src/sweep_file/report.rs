//! `[report]`: how the tables are laid out.

use physweep_records::{Estimator, ReportOptions};

use super::exclude::label_on;
use super::grid::{Axis, METHOD};
use super::node::Node;
use crate::diagnostic::SweepFileError;

pub(super) fn options(table: &Node, axes: &[Axis]) -> Result<ReportOptions, SweepFileError> {
    let [estimator, baseline, rows, columns] = table.fields(["estimator", "baseline", "rows", "columns"])?;
    let estimator = estimator.map_or(Ok(0), |node| node.choice("estimator", &["median", "mean"]))?;
    let methods = axes.iter().find(|axis| axis.name == METHOD).expect("every grid has methods");

    let known: Vec<_> = axes.iter().map(|axis| axis.name).collect();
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
        baseline: baseline.map(|node| label_on(methods, &node)).transpose()?,
        rows: rows.map(&mut axis_names).transpose()?,
        columns: columns.map(&mut axis_names).transpose()?,
        ..ReportOptions::default()
    })
}
