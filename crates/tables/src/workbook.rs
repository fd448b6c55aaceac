//! Excel and OpenDocument workbooks. The sheet is the one that has the wanted columns.

use std::collections::HashSet;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};

use super::layout::{self, SEARCHED_ROWS, Separator};
use super::line::Line;
use super::{Cell, Fault, FileError, Header, Request, Row, RowReader, TableBuilder};

const SEARCHED_CELLS: usize = 1 << 20;
const UNCALCULATED: &str =
    "a formula that was never calculated; open the workbook in a spreadsheet, recalculate it and save it";

/// Only filled cells are held, so that one far from the table costs no more than any other.
struct FilledCell {
    row: u32,
    column: u32,
    /// None for a formula that was never calculated.
    data: Option<Data>,
}

pub(super) struct Sheet {
    name: String,
    header: Header,
    /// Row by row, with columns counted from the first filled one.
    cells: Vec<FilledCell>,
}

impl Sheet {
    pub fn open(mut file: impl Read, request: &Request) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(FileError::unreadable)?;
        let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..]))
            .map_err(|_| FileError::unreadable("it is damaged, has a password, or is not a workbook"))?;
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
        let doubt_formulas = !request.accepted_before && awaits_calculation(&bytes);
        let mut sheets = Vec::new();
        for name in names {
            let cells = filled_cells(&mut book, &name, doubt_formulas).map_err(FileError::unreadable)?;
            if let Some(header) = find_header(&cells, request) {
                sheets.push(Self { name, header, cells });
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

impl RowReader for Sheet {
    fn header(&self) -> &Header {
        &self.header
    }

    fn feed(self: Box<Self>, builder: &mut TableBuilder) -> Result<(), FileError> {
        let names = &self.header.names;
        let is_named =
            |filled: &FilledCell| names.get(filled.column as usize).is_some_and(|name| !name.is_empty());
        // Cells to the left or right of the table do not count as a row of it.
        for row in rows(&self.cells).filter(|row| row.iter().any(is_named)) {
            if builder.has_enough() {
                break;
            }
            builder.push(Row {
                number: row[0].row as usize + 1,
                width: names.len(),
                cell: &|at| cell(row, at),
            })?;
        }
        Ok(())
    }
}

fn rows(cells: &[FilledCell]) -> impl Iterator<Item = &[FilledCell]> {
    cells.chunk_by(|a, b| a.row == b.row)
}

fn find_header(cells: &[FilledCell], request: &Request) -> Option<Header> {
    let search = |depth| {
        let (mut lines, mut searched) = (Vec::new(), 0);
        for row in rows(cells).take(depth) {
            let width = row[row.len() - 1].column as usize + 1;
            let text = |at| match cell(row, at) {
                Cell::Unusable(_) => "0".into(),
                cell => cell.to_text(),
            };
            lines.extend(Line::new(row[0].row as usize + 1, (0..width).map(text).collect(), request));
            searched += width;
            if searched > SEARCHED_CELLS {
                break;
            }
        }
        layout::find(&lines, Separator::Grid, request)
    };
    let [near, far] = SEARCHED_ROWS;
    search(near).filter(|(rank, _)| rank.is_final(request)).or_else(|| search(far)).map(|(_, header)| header)
}

/// Libraries that write formulas cannot calculate them, and ask the spreadsheet to do so on opening.
fn awaits_calculation(bytes: &[u8]) -> bool {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return false };
    let settings =
        archive.by_name("xl/workbook.xml").ok().and_then(|file| std::io::read_to_string(file).ok());
    settings
        .is_some_and(|text| text.contains("fullCalcOnLoad=\"1\"") || text.contains("fullCalcOnLoad=\"true\""))
}

/// With `doubt_formulas`, a column's formulas count as never calculated if each holds 0 or nothing.
fn filled_cells(
    book: &mut Sheets<Cursor<&[u8]>>,
    sheet: &str,
    doubt_formulas: bool,
) -> Result<Vec<FilledCell>, calamine::Error> {
    let (mut cells, mut blank_formulas, mut calculated) = (Vec::new(), Vec::new(), HashSet::new());
    let mut add = |(row, column), data: Data, is_doubted: bool| {
        if is_doubted && matches!(data, Data::Empty | Data::Int(0) | Data::Float(0.0)) {
            blank_formulas.push(cells.len());
        } else if data == Data::Empty {
            return;
        } else if is_doubted {
            calculated.insert(column);
        }
        cells.push(FilledCell { row, column, data: Some(spelt_out(data)) });
    };
    match book {
        Sheets::Xlsx(book) => {
            let mut reader = book.worksheet_cells_reader(sheet)?;
            while let Some(cell) = reader.next_cell_with_formula_metadata()? {
                add(cell.pos, cell.value.into(), doubt_formulas && cell.formula.is_some());
            }
        }
        Sheets::Xlsb(book) => {
            let mut reader = book.worksheet_cells_reader(sheet)?;
            while let Some(cell) = reader.next_cell()? {
                add(cell.get_position(), cell.get_value().clone().into(), false);
            }
        }
        book => {
            let range = book.worksheet_range(sheet)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, data) in range.used_cells() {
                add((top + row as u32, left + column as u32), data.clone(), false);
            }
        }
    }
    for at in blank_formulas {
        if !calculated.contains(&cells[at].column) {
            cells[at].data = None;
        }
    }
    cells.sort_by_key(|cell| (cell.row, cell.column));
    let left = cells.iter().map(|cell| cell.column).min().unwrap_or(0);
    cells.iter_mut().for_each(|cell| cell.column -= left);
    Ok(cells)
}

/// Turns dates and errors into text, so that neither passes for a number.
fn spelt_out(data: Data) -> Data {
    Data::String(match data {
        Data::Error(error) => error.to_string(),
        Data::DateTime(time) if time.is_duration() => format!("a duration of {} days", time.as_f64()),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
        }
        other => return other,
    })
}

fn cell(row: &[FilledCell], column: usize) -> Cell<'_> {
    let Ok(at) = row.binary_search_by_key(&column, |cell| cell.column as usize) else {
        return Cell::Text("");
    };
    match &row[at].data {
        None => Cell::Unusable(UNCALCULATED),
        Some(Data::Float(number)) => Cell::Number(*number),
        Some(Data::Int(number)) => Cell::Number(*number as f64),
        Some(Data::Bool(truth)) => Cell::Number(f64::from(*truth)),
        Some(Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text)) => {
            Cell::Text(text.trim())
        }
        Some(Data::Empty | Data::DateTime(_) | Data::Error(_)) => Cell::Text(""),
    }
}
