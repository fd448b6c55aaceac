//! `[[exclude]]`: grid points to leave out.

use physweep_records::Value;

use super::grid::{self, Axis, METHOD, MISMATCH, Names};
use super::node::Node;
use crate::diagnostic::{Span, SweepFileError};

/// It matches a point that meets all its conditions.
pub(crate) struct Exclusion {
    pub span: Span,
    /// An axis or a setting, and the labels or values of which it must have one.
    pub conditions: Vec<(&'static str, Vec<Value>)>,
}

pub(super) fn exclusion(table: &Node, axes: &[Axis], names: &Names) -> Result<Exclusion, SweepFileError> {
    let mut conditions = Vec::new();
    for entry in table.entries()? {
        let name = if entry.key == "label" { METHOD } else { entry.key };
        conditions.push(match axes.iter().find(|axis| axis.is_labelled() && axis.name == name) {
            Some(axis) => (axis.name, labels(&entry, axis)?),
            None => {
                let setting = names.setting(&entry, &[METHOD, MISMATCH])?;
                (setting.name, grid::values(&entry, &setting)?)
            }
        });
    }
    if conditions.is_empty() {
        return Err(table.error("this `exclude` is empty, so it would leave out everything"));
    }
    Ok(Exclusion { span: table.span(), conditions })
}

fn labels(entry: &Node, axis: &Axis) -> Result<Vec<Value>, SweepFileError> {
    let label = |item: &Node| {
        let found = label_on(axis, item).map_err(|error| SweepFileError {
            message: format!("this `exclude` matches nothing: {}", error.message),
            ..error
        });
        Ok(Value::Text(found?))
    };
    entry.items()?.iter().map(label).collect()
}

/// The label of `axis` that `node` names.
pub(super) fn label_on(axis: &Axis, node: &Node) -> Result<String, SweepFileError> {
    let labels = axis.labels();
    let known: Vec<_> = labels.iter().map(String::as_str).collect();
    Ok(known[node.choice(&format!("{} label", axis.name), &known)?].into())
}
