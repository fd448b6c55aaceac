//! A table's rows as a task's inputs.

use physweep_compute::rows::Inputs;
use physweep_compute::task::Task;

use super::{FileError, Table};

const CHECKED_AT_ONCE: usize = 4096;

impl Table {
    /// For a table whose first columns are the task's.
    pub fn inputs(&self, task: &dyn Task, rows: &[u32]) -> Inputs {
        task.inputs(self.select(rows, 0..task.schema().columns.len()))
    }

    /// The rows that have a finite prior and pass `check`. Others are refused, or else dropped.
    pub fn usable_rows(
        &self,
        task: &dyn Task,
        drop_bad_rows: bool,
        check: impl Fn(usize) -> Result<(), FileError>,
    ) -> Result<Vec<u32>, FileError> {
        let all: Vec<u32> = (0..self.values.height() as u32).collect();
        let (mut usable, mut first_dropped) = (Vec::with_capacity(all.len()), None);
        for rows in all.chunks(CHECKED_AT_ONCE) {
            for (&row, prior) in rows.iter().zip(self.inputs(task, rows).prior.rows()) {
                match check(row as usize).and_then(|()| self.check_prior(row as usize, task, prior)) {
                    Ok(()) => usable.push(row),
                    Err(error) if drop_bad_rows => _ = first_dropped.get_or_insert(error),
                    Err(error) => return Err(error),
                }
            }
        }
        first_dropped.filter(|_| usable.is_empty()).map_or(Ok(usable), |first| Err(first.in_every_row()))
    }

    fn check_prior(&self, row: usize, task: &dyn Task, prior: &[f64]) -> Result<(), FileError> {
        let Some(output) = prior.iter().position(|value| !value.is_finite()) else { return Ok(()) };
        let cause = format!("its prior is {}, not a finite number", prior[output]);
        Err(self.bad_row(row, &task.schema().outputs[output].name, &cause))
    }
}
