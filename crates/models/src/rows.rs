//! A task's rows as the columns of a table, and the checks that a table's rows must pass.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array};
use physweep_compute::rows::{Matrix, Rows};
use physweep_compute::task::{ColumnKind, Task};
use physweep_records::{Column, Schema};
use physweep_tables::{Batch, Fault, FileError, Format, Table, write};

/// A long table is worked through in pieces of this many rows, so that it needs no second copy.
pub(crate) const ROWS_AT_ONCE: usize = 4096;

/// The rows of `table` that pass a check. Others are refused, or else dropped. `faults` is handed
/// some rows at a time, and gives each one's fault, if it has any.
pub(crate) fn usable_rows(
    table: &Table,
    drop_bad_rows: bool,
    faults: impl Fn(&[u32]) -> Result<Vec<Option<FileError>>, FileError>,
) -> Result<Vec<u32>, FileError> {
    let all: Vec<u32> = (0..table.height() as u32).collect();
    let (mut usable, mut first_dropped) = (Vec::with_capacity(all.len()), None);
    for rows in all.chunks(ROWS_AT_ONCE) {
        for (&row, fault) in rows.iter().zip(faults(rows)?) {
            match fault {
                None => usable.push(row),
                Some(error) if drop_bad_rows => _ = first_dropped.get_or_insert(error),
                Some(error) => return Err(error),
            }
        }
    }
    first_dropped.filter(|_| usable.is_empty()).map_or(Ok(usable), |first| Err(first.in_every_row()))
}

/// For each row of `x`, the column and the cause if a `needed` column or the prior is not finite.
pub(crate) fn input_faults<'a>(
    task: &'a dyn Task,
    x: Matrix,
    needed: &[bool],
    needs_prior: bool,
) -> Result<Vec<Option<(&'a str, String)>>, FileError> {
    let inputs =
        task.inputs(x).map_err(|error| FileError::new(Fault::File, format!("its prior failed: {error}")))?;
    let logarithms = task.logarithmic().and_then(|task| task.inputs(inputs.x.clone()).ok());
    let (schema, kinds) = (task.schema(), task.column_kinds());
    let fault = |row: usize| {
        let (x, prior) = (inputs.x.row(row), inputs.prior.row(row));
        let is_bad =
            |&at: &usize| needed[at] && !x[at].is_finite() && kinds.get(at) != Some(&ColumnKind::MayBeEmpty);
        if let Some(at) = (0..x.len()).find(is_bad) {
            return Some((
                &*schema.columns[at].name,
                format!("its formula gives {}, not a finite number", x[at]),
            ));
        }
        let scaled = logarithms.as_ref().map_or(prior, |logarithms| logarithms.prior.row(row));
        let at = scaled.iter().position(|value| needs_prior && !value.is_finite())?;
        let wanted =
            if prior[at].is_finite() { "and `log_rmse` needs a positive one" } else { "not a finite number" };
        Some((&*schema.outputs[at].name, format!("its prior is {}, {wanted}", prior[at])))
    };
    Ok((0..inputs.x.height()).map(fault).collect())
}

/// What is not finite is left empty.
pub(crate) fn doubles(values: impl Iterator<Item = f64>) -> ArrayRef {
    Arc::new(values.map(|value| value.is_finite().then_some(value)).collect::<Float64Array>())
}

/// The columns of `values` under their prefixed names.
pub(crate) fn numbers(prefix: &str, columns: &[Column], values: &Matrix) -> Batch {
    columns
        .iter()
        .enumerate()
        .map(|(at, column)| (format!("{prefix}{}", column.name), doubles(values.column(at))))
        .collect()
}

/// The schema's columns, followed by its outputs and their priors.
pub fn batch_of(task: &dyn Task, rows @ Rows { inputs, y, .. }: &Rows) -> Batch {
    if let Some(ode) = task.dynamics() {
        return crate::runs::batch(ode, rows);
    }
    let Schema { columns, outputs, .. } = task.schema();
    [numbers("", columns, &inputs.x), numbers("", outputs, y), numbers("prior_", outputs, &inputs.prior)]
        .concat()
}

pub fn write_rows(
    out: &mut (dyn Write + Send),
    format: Format,
    task: &dyn Task,
    rows: &Rows,
) -> io::Result<()> {
    write(out, format, rows.len(), |range| Ok(batch_of(task, &rows.select(&range.collect::<Vec<_>>()))))
}
