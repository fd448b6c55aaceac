//! The columns that were read from a file.

use physweep_compute::Schema;
use physweep_compute::rows::Matrix;

use super::{Fault, FileError, number};

pub struct Table {
    pub values: Matrix,
    pub labels: Vec<Labels>,
    pub dropped: usize,
    /// Each row's number in the file, and what that counts.
    pub(super) numbers: Vec<u32>,
    pub(super) unit: &'static str,
}

impl Table {
    pub fn check_prior(&self, row: usize, schema: &Schema, prior: &[f64]) -> Result<(), FileError> {
        let Some(output) = prior.iter().position(|value| !value.is_finite()) else { return Ok(()) };
        let cause = format!("its prior is {}, not a finite number", prior[output]);
        Err(self.bad_row(row, &schema.outputs[output].name, &cause))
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

    /// Whether most cells that are filled hold numbers.
    pub fn is_numeric(&self) -> bool {
        let filled = (0..self.codes.len()).map(|row| self.text(row)).filter(|text| !text.is_empty());
        filled.map(|text| if number::is_number(text) { 1 } else { -1 }).sum::<i64>() > 0
    }
}
