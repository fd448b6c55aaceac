//! Gathers the wanted cells of each row, whatever the format.

use std::collections::HashMap;

use super::cell::{bad_cell, is_gap, is_usable};
use super::header::Header;
use super::number::{NumberParser, shown};
use super::parquet::Column;
use super::table::{Labels, Table, place};
use super::{BadRow, Cell, Decimal, Fault, FileError, Missing, Request, Row};

const MAX_ROWS: usize = 10_000_000;
/// The limit on the number of rows times the number of used columns.
const MAX_VALUES: usize = 200_000_000;

const GARBLED: &str = "text that is not UTF-8; save the file as CSV UTF-8";
const SUMMARIES: [&str; 7] = ["total", "totals", "grand total", "sum", "mean", "average", "median"];

pub(super) struct TableBuilder {
    header: Header,
    /// The positions of the numbers, and of the labels.
    pub columns: [Vec<usize>; 2],
    /// For each column of numbers.
    may_be_empty: Vec<bool>,
    drop_bad_rows: bool,
    missing: Missing,
    enough: usize,
    reader: NumberParser,
    values: Vec<f64>,
    labels: Vec<(Labels, HashMap<String, u32>)>,
    numbers: Vec<u32>,
    dropped: usize,
    first_dropped: Option<FileError>,
    /// The first cell of the latest row, if it is one of [`SUMMARIES`], and how many rows began so.
    summary: Option<&'static str>,
    summaries: usize,
}

impl TableBuilder {
    /// Makes a builder that accepts at most `enough` rows.
    pub fn new(header: &Header, request: &Request, enough: usize) -> Result<Self, FileError> {
        let named = |name: &str| (Labels { name: name.into(), ..Labels::default() }, HashMap::new());
        let positions = |wanted| header.positions(wanted, request.accepted_before);
        Ok(Self {
            columns: [positions(&request.numbers)?, positions(&request.labels)?],
            may_be_empty: request.numbers.iter().map(|wanted| wanted.may_be_empty).collect(),
            missing: request.missing.clone(),
            header: header.clone(),
            drop_bad_rows: request.drop_bad_rows,
            enough,
            reader: NumberParser::new(request.decimal),
            values: Vec::new(),
            labels: request.labels.iter().map(|wanted| named(wanted.name())).collect(),
            numbers: Vec::new(),
            dropped: 0,
            first_dropped: None,
            summary: None,
            summaries: 0,
        })
    }

    pub fn has_enough(&self) -> bool {
        self.numbers.len() >= self.enough
    }

    /// The file's decimal mark, if some cells were read with the other one.
    pub fn settled_mark(&self) -> Option<Decimal> {
        self.reader.settled_mark()
    }

    pub fn check_size(&self, rows: usize) -> Result<(), FileError> {
        if rows > MAX_ROWS || rows * self.columns[0].len() > MAX_VALUES {
            let message = format!("a table can have at most {MAX_ROWS} rows, and {MAX_VALUES} used cells");
            return Err(FileError::new(Fault::File, message));
        }
        Ok(())
    }

    pub fn push(&mut self, row: Row) -> Result<(), FileError> {
        let Some(first) = (0..row.width).map(row.cell).find(|cell| !cell.is_empty()) else { return Ok(()) };
        if row.number < self.header.start || self.is_comment(&row, first) {
            return Ok(());
        }
        if self.push_record(&row)? {
            self.note_summary(first);
        }
        Ok(())
    }

    /// Takes a row that is certainly one of data, and says whether it was kept.
    pub fn push_record(&mut self, row: &Row) -> Result<bool, FileError> {
        self.check_size(self.numbers.len() + self.dropped + 1)?;
        let kept = self.values.len();
        if let Err(error) = self.check_width(row).and_then(|()| self.push_numbers(row)) {
            if !self.drop_bad_rows || !matches!(error.fault, Fault::Row(_)) {
                return Err(error);
            }
            self.values.truncate(kept);
            self.dropped += 1;
            self.first_dropped.get_or_insert(error);
            return Ok(false);
        }
        for (&column, (labels, known)) in self.columns[1].iter().zip(&mut self.labels) {
            let cell = (row.cell)(column);
            labels.codes.push(*known.entry(cell.to_text()).or_insert_with_key(|text| {
                let flaw = match cell {
                    Cell::Unusable(flaw) => Some(flaw),
                    _ => (self.header.unit == "line" && text.contains('\u{fffd}')).then_some(GARBLED),
                };
                labels.flaw = labels.flaw.or(flaw.map(|flaw| (row.number, flaw)));
                labels.texts.push(text.clone());
                labels.texts.len() as u32 - 1
            }));
        }
        self.numbers.push(row.number as u32);
        Ok(true)
    }

    /// Takes whole columns, if the wanted ones hold nothing but usable numbers, and says whether it did.
    /// That is several times as fast as a cell at a time. `before` rows of the file precede them.
    pub fn push_columns(&mut self, columns: &[Column], before: usize) -> bool {
        let usable = |&at: &usize| {
            let numbers = columns[at].numbers_without_gaps()?;
            numbers.iter().all(|&number| is_usable(&self.missing, number)).then_some(numbers)
        };
        let numbers: Option<Vec<&[f64]>> = self.columns[0].iter().map(usable).collect();
        let Some(numbers) = numbers.filter(|it| !it.is_empty() && self.labels.is_empty()) else {
            return false;
        };
        let rows = numbers[0].len();
        self.values.reserve(rows * numbers.len());
        (0..rows).for_each(|row| self.values.extend(numbers.iter().map(|column| column[row] + 0.0)));
        self.numbers.extend((before + 1..=before + rows).map(|number| number as u32));
        true
    }

    fn note_summary(&mut self, first: Cell) {
        self.summary = match first {
            Cell::Text(text) if text.starts_with(char::is_alphabetic) => {
                SUMMARIES.into_iter().find(|word| text.trim_end_matches(':').eq_ignore_ascii_case(word))
            }
            _ => None,
        };
        self.summaries += usize::from(self.summary.is_some());
    }

    /// `first` is the row's first filled cell.
    fn is_comment(&self, row: &Row, first: Cell) -> bool {
        if !matches!(first, Cell::Text(text) if text.starts_with('#')) {
            return false;
        }
        let cells: Vec<String> = (0..row.width).map(|at| (row.cell)(at).to_text()).collect();
        self.header.first_column.is_comment(&cells[0], cells[1..].iter().map(String::as_str))
    }

    /// In a row with a cell too few or too many, the others may be under the wrong names.
    fn check_width(&self, row: &Row) -> Result<(), FileError> {
        let Header { names, unit, least_width, .. } = &self.header;
        if row.width >= *least_width && (names.len()..row.width).all(|column| (row.cell)(column).is_empty()) {
            return Ok(());
        }
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let (number, start) = (row.number, shown(&(row.cell)(0).to_text()));
        let message = format!(
            "{unit} {number}, which begins {start}, has a width of {}, but the header has {named} columns",
            row.width
        );
        Err(FileError::new(Fault::Row(BadRow::Other), message))
    }

    fn push_numbers(&mut self, row: &Row) -> Result<(), FileError> {
        for (&column, &may_be_empty) in self.columns[0].iter().zip(&self.may_be_empty) {
            let place = || place(self.header.unit, row.number, &self.header.names[column]);
            let cell = (row.cell)(column);
            let number = match cell {
                Cell::Number(number) => Some(number),
                Cell::Text(text) if self.missing.has_text(text) => None,
                Cell::Text(text) => self.reader.read(text, place),
                Cell::Unusable(flaw) => {
                    return Err(FileError::new(Fault::File, format!("{}: it holds {flaw}", place())));
                }
            };
            let value = match number {
                Some(number) if is_usable(&self.missing, number) => number + 0.0,
                _ if may_be_empty && is_gap(&self.missing, cell, number) => f64::NAN,
                _ => {
                    let (kind, cause) = bad_cell(&self.missing, cell, number);
                    return Err(FileError::new(Fault::Row(kind), format!("{}: {cause}", place())));
                }
            };
            self.values.push(value);
        }
        Ok(())
    }

    pub fn finish(self, request: &Request) -> Result<Table, FileError> {
        self.reader.check(self.header.semicolons)?;
        let (unit, rows) = (self.header.unit, self.numbers.len());
        let message = match (self.numbers.last(), self.summary, self.first_dropped) {
            (None, _, None) => "it has no rows below its header".into(),
            (None, _, Some(first)) => return Err(first.in_every_row()),
            (Some(last), Some(word), _) if self.summaries < rows.min(SUMMARIES.len()) => {
                format!(
                    "{unit} {last} is headed {word:?}, so it seems to sum up the others; delete or rename it"
                )
            }
            _ => {
                let (values, width) = (self.values, self.columns[0].len());
                let labels = self.labels.into_iter().map(|(labels, _)| labels).collect();
                let table =
                    Table { values, width, labels, dropped: self.dropped, numbers: self.numbers, unit };
                if !request.accepted_before {
                    table.check(&self.missing, |at| &self.header.names[self.columns[0][at]])?;
                }
                return Ok(table);
            }
        };
        Err(FileError::new(Fault::File, message))
    }
}
