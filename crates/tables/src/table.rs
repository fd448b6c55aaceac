//! The columns that were read from a file.

use super::{BadRow, Fault, FileError, Missing, number};

pub(super) const EMPTY: &str = "the cell is empty";

pub struct Table {
    /// The columns of numbers, row by row, in the order of the request.
    pub values: Vec<f64>,
    /// How many columns of numbers there are.
    pub width: usize,
    pub labels: Vec<Labels>,
    pub(super) dropped: usize,
    /// Each row's number in the file. `unit` is the word for it in messages, such as "line".
    pub(super) numbers: Vec<u32>,
    pub(super) unit: &'static str,
}

impl Table {
    pub fn rows_in_file(&self) -> usize {
        self.height() + self.dropped
    }

    /// How many rows were kept.
    pub fn height(&self) -> usize {
        self.numbers.len()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// A row's number as an editor or a spreadsheet counts it.
    pub fn number(&self, row: usize) -> u32 {
        self.numbers[row]
    }

    /// Refuses labels that were misread, and placeholders among the numbers. `name` gives a column's name.
    pub(super) fn check<'a>(
        &self,
        missing: &Missing,
        name: impl Fn(usize) -> &'a String,
    ) -> Result<(), FileError> {
        if let Some((name, (number, flaw))) =
            self.labels.iter().find_map(|labels| Some((&labels.name, labels.flaw?)))
        {
            return Err(FileError::new(
                Fault::File,
                format!("{}: it holds {flaw}", place(self.unit, number, name)),
            ));
        }
        let Some((row, column)) = missing.undeclared(&self.values, self.width) else { return Ok(()) };
        let value = ryu::Buffer::new().format(self.row(row)[column]).trim_end_matches(".0").to_owned();
        let cause = format!("{value} looks like a placeholder for a missing value");
        Err(FileError { fault: Fault::Placeholder(value), ..self.bad_row(row, name(column), &cause) })
    }

    pub fn empty_cell(&self, row: usize, column: &str) -> FileError {
        FileError { fault: Fault::Row(BadRow::EmptyCell), ..self.bad_row(row, column, EMPTY) }
    }

    pub fn bad_row(&self, row: usize, column: &str, cause: &str) -> FileError {
        FileError::new(
            Fault::Row(BadRow::Other),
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
    /// The number of the first row whose cell could not be read, and what that cell holds.
    pub flaw: Option<(usize, &'static str)>,
}

impl Labels {
    pub fn text(&self, row: usize) -> &str {
        &self.texts[self.codes[row] as usize]
    }

    /// Each text once, in order of appearance.
    pub fn distinct(&self) -> &[String] {
        &self.texts
    }

    /// Where a row's text is among [`Self::distinct`].
    pub fn position(&self, row: usize) -> usize {
        self.codes[row] as usize
    }

    /// A row's label in a form that is equal for cells that agree, as 7 and 7.0 do.
    pub fn key(&self, row: usize) -> String {
        let text = self.text(row);
        let whole = text.parse::<i128>().ok().map(|whole| whole.to_string());
        whole
            .or_else(|| number::value(text).map(|number| (number + 0.0).to_string()))
            .unwrap_or_else(|| text.into())
    }

    /// Whether each filled cell is a number that `accepts`, given its text too.
    pub fn all_numbers(&self, accepts: impl Fn(f64, &str) -> bool) -> bool {
        let mut filled = self.texts.iter().filter(|text| !text.is_empty());
        filled.all(|text| text.parse().is_ok_and(|number| accepts(number, text)))
    }

    /// Each row's number, where it has one.
    pub fn numbers(&self) -> Vec<Option<f64>> {
        (0..self.codes.len()).map(|row| number::value(self.text(row))).collect()
    }

    /// Whether most cells that are filled hold numbers.
    pub fn is_numeric(&self) -> bool {
        let filled = (0..self.codes.len()).map(|row| self.text(row)).filter(|text| !text.is_empty());
        filled.map(|text| if number::is_number(text) { 1 } else { -1 }).sum::<i64>() > 0
    }
}
