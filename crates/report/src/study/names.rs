//! What the report calls the methods, the metric and the task's columns.

use physweep_records::Column;

use super::{Cell, Study};

impl Study {
    /// A method's name for use in a sentence. One of several words stands in quotes.
    pub fn name(&self, cell: &Cell) -> String {
        let label = self.label(cell);
        if label.contains(' ') { format!("“{label}”") } else { label }
    }

    /// "mean_distance (m)", or its display name.
    pub fn metric(&self) -> String {
        self.about.report.names.get("metric").cloned().unwrap_or_else(|| with_unit(&self.about.schema.metric))
    }

    /// "test mean_distance (m)". A display name stands alone.
    pub fn error_name(&self) -> String {
        self.about.report.names.get("metric").cloned().unwrap_or_else(|| format!("test {}", self.metric()))
    }

    pub fn column_name(&self, column: &Column) -> String {
        self.about.report.column_names.get(&column.name).cloned().unwrap_or_else(|| with_unit(column))
    }

    /// A warning for each display name whose column the task lacks.
    pub(super) fn unknown_columns(&self) -> Vec<String> {
        let schema = &self.about.schema;
        let is_known =
            |name: &str| schema.columns.iter().chain(&schema.outputs).any(|column| column.name == name);
        let unknown = self.about.report.column_names.keys().filter(|name| !is_known(name));
        unknown
            .map(|name| format!("`column_names` in [report] has `{name}`, which is no input or output."))
            .collect()
    }
}

fn with_unit(Column { name, unit }: &Column) -> String {
    if unit.is_empty() { name.into() } else { format!("{name} ({unit})") }
}
