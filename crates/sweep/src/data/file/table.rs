//! The columns that were read from a file.

use std::ops::Range;

use physweep_compute::rows::{Inputs, Matrix};
use physweep_compute::task::Task;

use super::{Fault, FileError, number};

const CHECKED_AT_ONCE: usize = 4096;

pub struct Table {
    pub values: Matrix,
    pub labels: Vec<Labels>,
    pub(super) dropped: usize,
    /// Each row's number in the file, and what that counts.
    pub(super) numbers: Vec<u32>,
    pub(super) unit: &'static str,
}

impl Table {
    pub fn rows_in_file(&self) -> usize {
        self.values.height() + self.dropped
    }

    pub fn select(&self, rows: &[u32], columns: Range<usize>) -> Matrix {
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        rows.iter().for_each(|&row| values.extend(&self.values.row(row as usize)[columns.clone()]));
        Matrix::new(rows.len(), columns.len(), values)
    }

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

    pub(in crate::data) fn bad_row(&self, row: usize, column: &str, cause: &str) -> FileError {
        FileError::new(
            Fault::Row,
            format!("{}: {cause}", place(self.unit, self.numbers[row] as usize, column)),
        )
    }
}

pub(super) fn place(unit: &str, number: usize, column: &str) -> String {
    format!("{unit} {number}, column `{column}`")
}

/// A column of text, in which each distinct text is held once.
#[derive(Default)]
pub struct Labels {
    pub name: String,
    pub(super) texts: Vec<String>,
    pub(super) codes: Vec<u32>,
}

impl Labels {
    pub fn text(&self, row: usize) -> &str {
        &self.texts[self.codes[row] as usize]
    }

    /// The same for cells that agree, as 7 and 7.0 do.
    pub(in crate::data) fn key(&self, row: usize) -> String {
        let text = self.text(row);
        let whole = text.parse::<i128>().ok().map(|whole| whole.to_string());
        whole
            .or_else(|| number::value(text).map(|number| (number + 0.0).to_string()))
            .unwrap_or_else(|| text.into())
    }

    /// Not so for words, or for serial numbers like 007 or of more than 15 digits.
    pub fn loses_nothing_as_numbers(&self) -> bool {
        self.texts.iter().filter(|text| !text.is_empty()).all(|text| {
            let is_kept =
                |number: f64| text.contains('.') || number.to_string() == *text && number.abs() < 1e15;
            text.parse().is_ok_and(is_kept)
        })
    }

    /// Whether most cells that are filled hold numbers.
    pub fn is_numeric(&self) -> bool {
        let filled = (0..self.codes.len()).map(|row| self.text(row)).filter(|text| !text.is_empty());
        filled.map(|text| if number::is_number(text) { 1 } else { -1 }).sum::<i64>() > 0
    }
}
