//! A table's rows as runs of a dynamical system.

use physweep_compute::rows::{Matrix, Rows};
use physweep_compute::task::Task;
use physweep_compute::task::ode::{Ode, TIME};
use physweep_tables::{Batch, Fault, FileError};

use crate::columns::{Need, SourceColumns};
use crate::rows::{doubles, numbers};

/// The time and the inputs must be on every row. Measurements may have gaps.
pub(crate) fn needs(ode: &Ode) -> Vec<Need> {
    let need = |at| if at <= ode.input_columns().len() { Need::Required } else { Need::Optional };
    (0..ode.sources().len()).map(need).collect()
}

/// Brings each run's rows together, in the order of the file. It refuses a run whose time goes
/// backwards, or whose first row lacks a starting value.
pub(crate) fn sort_into_runs(
    ode: &Ode,
    columns: &SourceColumns,
    rows: &mut [u32],
    run_of: impl Fn(u32) -> u32,
) -> Result<(), FileError> {
    rows.sort_by_key(|&row| run_of(row));
    let values = |row: u32| columns.values.row(row as usize);
    // Leaving out one row would not mend these faults, so they are the file's.
    let refuse = |row: u32, column: &str, cause: &str| {
        let mut error = columns.table.bad_row(row as usize, column, cause);
        error.fault = Fault::File;
        Err(error)
    };
    for run in rows.chunk_by(|&a, &b| run_of(a) == run_of(b)) {
        if let Some(pair) = run.windows(2).find(|pair| values(pair[1])[0] < values(pair[0])[0]) {
            let (before, after) = (values(pair[0])[0], values(pair[1])[0]);
            let remedy = match ode.definition().run {
                Some(_) => "Sort each run by time",
                None => {
                    "Sort the rows by time or, if they are several runs, name their column with `run` in [data]"
                }
            };
            let cause = format!("the time goes backwards, from {before} to {after}. {remedy}");
            return refuse(pair[1], &ode.definition().time, &cause);
        }
        let mut first = ode.sources().iter().zip(values(run[0]));
        if let Some((name, _)) = first.find(|(name, value)| value.is_nan() && ode.is_needed_at_start(name)) {
            let cause = "a run starts from its first row, which has no value here. Fill it in, or give the state \
                         another start under [initial]";
            return refuse(run[0], name, cause);
        }
    }
    Ok(())
}

/// The task's rows for these rows of the table, in which each run stands together.
pub(crate) fn select(
    ode: &Ode,
    columns: &SourceColumns,
    rows: &[u32],
    run_of: impl Fn(u32) -> u32,
    restart: Option<usize>,
) -> Rows {
    let samples: Vec<u32> =
        rows.chunk_by(|&a, &b| run_of(a) == run_of(b)).flat_map(|run| 0..run.len() as u32).collect();
    let values = columns.values.select(&rows.iter().map(|&row| row as usize).collect::<Vec<_>>());
    ode.rows(&values, &samples, restart)
}

/// Simulated runs as a file would have them, followed by their priors.
pub(crate) fn batch(ode: &Ode, rows: &Rows) -> Batch {
    let (x, outputs) = (&rows.inputs.x, ode.start_columns());
    let value = |row, at: usize| match x.row(row)[TIME + at] {
        start if start.is_nan() && outputs.contains(&(TIME + at)) => {
            rows.y.row(row)[TIME + at - outputs.start]
        }
        known => known,
    };
    let values = Matrix::from_fn(rows.len(), ode.sources().len(), value);
    let runs = ode.definition().run.iter().zip(&rows.groups);
    let mut batch: Batch =
        runs.map(|(name, runs)| (name.clone(), doubles(runs.iter().map(|&run| run.into())))).collect();
    batch.extend(
        ode.sources().iter().enumerate().map(|(at, name)| (name.clone(), doubles(values.column(at)))),
    );
    batch.extend(numbers("prior_", &ode.schema().outputs, &rows.inputs.prior));
    batch
}
