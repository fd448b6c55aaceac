//! Converts between a table's columns and a task's rows.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow::array::Float64Array;
use physweep_compute::ComputeError;
use physweep_compute::rows::{Inputs, Matrix, Rows};
use physweep_compute::task::Task;
use physweep_records::{Column, Schema};
use physweep_tables::{Batch, Fault, FileError, Format, Table, write};

const CHECKED_AT_ONCE: usize = 4096;

/// A copy of some rows and columns of a table's numbers.
pub fn select(table: &Table, rows: &[u32], columns: Range<usize>) -> Matrix {
    let mut values = Vec::with_capacity(rows.len() * columns.len());
    rows.iter().for_each(|&row| values.extend(&table.row(row as usize)[columns.clone()]));
    Matrix::new(rows.len(), columns.len(), values)
}

/// The task's inputs and priors for some rows of a table whose first columns are the task's.
pub fn inputs(table: &Table, task: &dyn Task, rows: &[u32]) -> Result<Inputs, ComputeError> {
    task.inputs(select(table, rows, 0..task.schema().columns.len()))
}

/// The rows that have a finite prior and pass `check`. Others are refused, or else dropped.
pub fn usable_rows(
    table: &Table,
    task: &dyn Task,
    drop_bad_rows: bool,
    check: impl Fn(usize) -> Result<(), FileError>,
) -> Result<Vec<u32>, FileError> {
    let all: Vec<u32> = (0..table.height() as u32).collect();
    let (mut usable, mut first_dropped) = (Vec::with_capacity(all.len()), None);
    for rows in all.chunks(CHECKED_AT_ONCE) {
        let inputs = inputs(table, task, rows)
            .map_err(|error| FileError::new(Fault::File, format!("its prior failed: {error}")))?;
        for (&row, prior) in rows.iter().zip(inputs.prior.rows()) {
            match check(row as usize).and_then(|()| check_prior(table, row as usize, task, prior)) {
                Ok(()) => usable.push(row),
                Err(error) if drop_bad_rows => _ = first_dropped.get_or_insert(error),
                Err(error) => return Err(error),
            }
        }
    }
    first_dropped.filter(|_| usable.is_empty()).map_or(Ok(usable), |first| Err(first.in_every_row()))
}

fn check_prior(table: &Table, row: usize, task: &dyn Task, prior: &[f64]) -> Result<(), FileError> {
    let Some(output) = prior.iter().position(|value| !value.is_finite()) else { return Ok(()) };
    let cause = format!("its prior is {}, not a finite number", prior[output]);
    Err(table.bad_row(row, &task.schema().outputs[output].name, &cause))
}

/// The columns of `values` under their prefixed names. What is not finite is left empty.
pub(crate) fn numbers(prefix: &str, columns: &[Column], values: &Matrix) -> Batch {
    let array =
        |at| values.column(at).map(|value| value.is_finite().then_some(value)).collect::<Float64Array>();
    columns
        .iter()
        .enumerate()
        .map(|(at, column)| (format!("{prefix}{}", column.name), Arc::new(array(at)) as _))
        .collect()
}

/// Writes the schema's columns, followed by its outputs and their priors.
pub fn write_rows(
    out: &mut (dyn Write + Send),
    format: Format,
    schema: &Schema,
    rows: &Rows,
) -> io::Result<()> {
    write(out, format, rows.len(), |range| {
        let Rows { inputs, y, .. } = rows.select(&range.collect::<Vec<_>>());
        let (columns, outputs) = (&schema.columns, &schema.outputs);
        Ok([
            numbers("", columns, &inputs.x),
            numbers("", outputs, &y),
            numbers("prior_", outputs, &inputs.prior),
        ]
        .concat())
    })
}
