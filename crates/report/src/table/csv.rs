//! A measure as CSV: a line for each cell, with every digit.

use physweep_tables::escape_formula;

use super::{Measure, Table};
use crate::error::Cause;
use crate::number::exact;
use crate::study::Study;

const OF_ERRORS: [&str; 8] =
    ["interval_low", "interval_high", "best", "tested", "ok", "diverged", "failed", "missing"];

pub fn csv<'a>(study: &'a Study, measure: &Measure<'a>) -> Result<Vec<u8>, Cause> {
    // The sweep file's own names let a reader join these lines to the Parquet tables.
    let grid = &study.about.axes;
    let axes: Vec<usize> = (0..grid.0.len()).filter(|&axis| Some(axis) != measure.spans).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    for (index, entry) in
        measure.cells.iter().filter_map(|it| Some((it.place, measure.entry(it)?))).enumerate()
    {
        let (place, entry) = entry;
        if index == 0 {
            let last = if entry.cell.is_some() { &OF_ERRORS[..] } else { &["text"] };
            writer.write_record(
                axes.iter().map(|&axis| grid.name(axis)).chain(["value"]).chain(last.iter().copied()),
            )?;
        }
        let number = |value: Option<f64>| value.map_or(String::new(), exact);
        let mut fields: Vec<String> =
            axes.iter().map(|&axis| escape_formula(&grid.value(place, axis))).collect();
        fields.push(number(entry.value));
        if let Some(cell) = entry.cell {
            let counts = cell.counts;
            fields.extend(<[_; 2]>::from(entry.interval.unzip()).map(number));
            fields.extend([cell.standing.best, !cell.standing.untested].map(|flag| flag.to_string()));
            fields
                .extend([counts.ok, counts.diverged, counts.failed, counts.pending].map(|it| it.to_string()));
        } else {
            fields.push(escape_formula(&entry.text));
        }
        writer.write_record(fields)?;
    }
    Ok(writer.into_inner()?)
}

/// A line for each entry of a table that is not laid out from the grid.
pub fn of_table(table: &Table) -> Result<Vec<u8>, Cause> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let columns = table.column_axes.iter().map(|&axis| if axis.is_empty() { "column" } else { axis });
    writer.write_record(
        table.row_axes.iter().copied().chain(columns).chain(["value", "text"]).map(escape_formula),
    )?;
    for row in &table.rows {
        for (column, entry) in table.columns.iter().zip(&row.entries) {
            let Some(entry) = entry else { continue };
            let place = row.heads.iter().chain(column).map(|head| escape_formula(head));
            writer.write_record(
                place.chain([entry.value.map_or(String::new(), exact), escape_formula(&entry.text)]),
            )?;
        }
    }
    Ok(writer.into_inner()?)
}
