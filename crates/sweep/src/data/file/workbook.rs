//! Excel and OpenDocument workbooks. The sheet is the one that has the wanted columns.

use std::fs::File;
use std::io::{Cursor, Read};

use calamine::{Data, Range, Reader, SheetType, SheetVisible};

use super::header::SEARCHED_ROWS;
use super::{Builder, Cell, Fault, FileError, Header, Request, Row, Source};

pub(super) struct Sheet {
    name: String,
    header: Header,
    /// The rows down to the header.
    skipped: usize,
    cells: Range<Data>,
}

impl Sheet {
    pub fn open(mut file: File, request: &Request) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(FileError::unreadable)?;
        let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(|_| {
            FileError::unreadable(
                "it is damaged, has a password, or is not the workbook that its extension says",
            )
        })?;
        let is_candidate = |sheet: &&calamine::Sheet| match &request.sheet {
            Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
            None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
        };
        let names: Vec<String> =
            book.sheets_metadata().iter().filter(is_candidate).map(|s| s.name.clone()).collect();
        if let (Some(name), []) = (&request.sheet, &names[..]) {
            let message = format!("it has no sheet {name:?}, but {:?}", book.sheet_names());
            return Err(FileError::new(Fault::Sheet, message));
        }
        let mut sheets = Vec::new();
        for name in names {
            let mut cells = book.worksheet_range(&name).map_err(FileError::unreadable)?;
            spell_out(&mut cells);
            let headers =
                cells.rows().map(|row| Header::new(row.iter().map(|data| cell(data).to_text()), "row"));
            if let Some((header, skipped)) = Header::best(headers.zip(1..=SEARCHED_ROWS), request) {
                sheets.push(Self { name, header, skipped, cells });
            }
        }
        let most = sheets.iter().map(|sheet| sheet.header.found(request)).max();
        sheets.retain(|sheet| Some(sheet.header.found(request)) == most);
        if sheets.len() > 1 && most == Some(request.wanted().count()) {
            let names: Vec<&str> = sheets.iter().map(|sheet| &*sheet.name).collect();
            return Err(FileError::new(
                Fault::Sheet,
                format!("the table could be on any of the sheets {names:?}"),
            ));
        }
        sheets.into_iter().next().ok_or_else(|| FileError::new(Fault::File, "it is empty"))
    }
}

impl Source for Sheet {
    fn header(&self) -> &Header {
        &self.header
    }

    fn feed(self: Box<Self>, builder: &mut Builder) -> Result<(), FileError> {
        // A range starts at the first filled row.
        let first = self.cells.start().map_or(0, |(row, _)| row as usize) + 1;
        for (number, row) in (first..).zip(self.cells.rows()).skip(self.skipped) {
            if builder.has_enough() {
                break;
            }
            builder.push(Row { number, width: row.len(), cell: &|at| cell(&row[at]) })?;
        }
        Ok(())
    }
}

/// Turns dates and errors into text, so that neither passes for a number.
fn spell_out(cells: &mut Range<Data>) {
    for row in 0..cells.height() {
        for data in &mut cells[row] {
            let text = match &*data {
                Data::Error(error) => error.to_string(),
                Data::DateTime(time) if time.is_duration() => format!("a duration of {} days", time.as_f64()),
                Data::DateTime(time) => {
                    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                }
                _ => continue,
            };
            *data = Data::String(text);
        }
    }
}

fn cell(data: &Data) -> Cell<'_> {
    match data {
        Data::Float(number) => Cell::Number(*number),
        Data::Int(number) => Cell::Number(*number as f64),
        Data::Bool(truth) => Cell::Number(f64::from(*truth)),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::Text(text.trim()),
        Data::Empty | Data::DateTime(_) | Data::Error(_) => Cell::Text(""),
    }
}
