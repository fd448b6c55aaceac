//! Users' tables, in and out. It reads CSV, TSV, Parquet and Excel files as people really save
//! them, writes CSV, TSV and Parquet, and replaces files atomically. It knows no task and no sweep.
//!
//! ```
//! use std::io::Write;
//!
//! use physweep_tables::{Request, Wanted, read, write_atomically};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("tank.csv");
//! write_atomically(&path, |file| file.write_all(b"speed;drag\n1,5;20\n2,5;55\n"))?;
//!
//! let request = Request { numbers: vec![Wanted::named("drag"), Wanted::named("speed")], ..Request::default() };
//! let table = read(&path, &request).map_err(|error| error.in_file("tank.csv"))?;
//! assert_eq!(table.row(1), [55.0, 2.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod builder;
mod cast;
mod cell;
mod header;
mod layout;
mod line;
mod memory;
mod missing;
mod number;
mod parquet;
mod suggest;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod workbook;
mod write;

use std::io::{BufRead, BufReader};
use std::path::Path;

pub use atomic::{Staging, check_vacant, write_atomically};
pub use header::Wanted;
pub use memory::{Input, RecordBatch, columns};
pub use missing::Missing;
pub use number::Decimal;
pub use suggest::{nearest, unknown};
pub use table::{Labels, Table};
pub use write::{Batch, Format, escape_formula, write};

use self::builder::TableBuilder;
use self::header::Header;

const NOT_UTF8: &str = "It is not UTF-8 text: save it as CSV UTF-8, or as a workbook";
/// How a zip archive begins, as .xlsx and .ods files are, and how an .xls file does.
const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];
/// Parquet's mark, and the first byte of a page. The mark alone could be a column's name.
const PARQUET_START: &[u8] = b"PAR1\x15";

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub numbers: Vec<Wanted>,
    /// Columns to read as text.
    pub labels: Vec<Wanted>,
    pub sheet: Option<String>,
    pub decimal: Option<Decimal>,
    pub drop_bad_rows: bool,
    pub missing: Missing,
    /// Whether stored results already use this file. It is then not refused for a suspected placeholder or
    /// label. The values that are read stay the same.
    pub accepted_before: bool,
}

impl Request {
    fn wanted(&self) -> impl Iterator<Item = &Wanted> {
        self.numbers.iter().chain(&self.labels)
    }
}

/// What is at fault, so that the caller can name its own remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    File,
    /// This column is missing, or its name is ambiguous.
    Column(String),
    /// One row is bad, and could be dropped.
    Row(BadRow),
    /// The decimal mark is in doubt.
    Decimal,
    Sheet,
    /// This number, as it should be declared, seems to stand for a missing value.
    Placeholder(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadRow {
    EmptyCell,
    /// A cell's text is no finite number.
    NotANumber,
    Other,
}

#[derive(Clone, Debug)]
pub struct FileError {
    pub fault: Fault,
    message: String,
}

impl FileError {
    pub fn new(fault: Fault, message: impl ToString) -> Self {
        Self { fault, message: message.to_string() }
    }

    fn unreadable(cause: impl ToString) -> Self {
        Self::new(Fault::File, format!("it cannot be read: {}", cause.to_string()))
    }

    /// Turns the error of one row into that of a file in which every row is bad.
    pub fn in_every_row(self) -> Self {
        Self::new(Fault::File, format!("every row is bad, such as {}", self.message))
    }

    pub fn in_file(&self, name: impl std::fmt::Display) -> String {
        format!("{name}: {}", self.message)
    }
}

#[derive(Clone, Copy, Debug)]
enum Cell<'a> {
    Number(f64),
    /// Trimmed, and empty for an empty cell.
    Text(&'a str),
    /// Something that would be misread, with what to do about it.
    Unusable(&'static str),
}

impl Cell<'_> {
    fn is_empty(self) -> bool {
        matches!(self, Self::Text(""))
    }

    fn to_text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) | Self::Unusable(text) => text.into(),
        }
    }
}

struct Row<'a> {
    /// The row's number, as an editor or a spreadsheet counts it.
    number: usize,
    width: usize,
    cell: &'a dyn Fn(usize) -> Cell<'a>,
}

/// An open file whose header has been found.
trait RowReader {
    fn header(&self) -> &Header;

    /// Hands over the rows, until the builder has enough.
    fn feed(self: Box<Self>, builder: &mut TableBuilder) -> Result<(), FileError>;
}

pub fn read<'a>(input: impl Into<Input<'a>>, request: &Request) -> Result<Table, FileError> {
    let input = input.into();
    let open = |request: &Request| match input {
        Input::File(path) => open(path, request),
        Input::Memory(batch) => Ok(Box::new(memory::InMemory::new(batch)) as _),
    };
    let mut builder = gather(open(request)?, request, usize::MAX)?;
    if let Some(mark) = builder.settled_mark() {
        // Cells such as 1,234 were taken for decimals, and others have shown that they are thousands.
        let request = Request { decimal: Some(mark), ..request.clone() };
        drop(builder);
        builder = gather(open(&request)?, &request, usize::MAX)?;
    }
    builder.finish(request)
}

/// A file's columns as text, down to row `rows`, and the names that are left out because
/// several columns have them.
pub fn preview(
    path: &Path,
    sheet: Option<String>,
    rows: usize,
) -> Result<(Vec<Labels>, Vec<String>), FileError> {
    let mut request = Request { sheet, drop_bad_rows: true, ..Request::default() };
    let source = open(path, &request)?;
    let (distinct, shared) = source.header().distinct_names()?;
    request.labels = distinct.into_iter().map(Wanted::named).collect();
    let shared = shared.into_iter().map(String::from).collect();
    let builder = gather(source, &request, rows)?;
    // The caller is shown the flaws of each column, and chooses among them.
    Ok((builder.finish(&Request { accepted_before: true, ..request })?.labels, shared))
}

fn gather(source: Box<dyn RowReader>, request: &Request, rows: usize) -> Result<TableBuilder, FileError> {
    let mut builder = TableBuilder::new(source.header(), request, rows)?;
    source.feed(&mut builder)?;
    Ok(builder)
}

/// A file's first bytes tell its format, since instruments give text any extension, even .xls.
fn open(path: &Path, request: &Request) -> Result<Box<dyn RowReader>, FileError> {
    let file = std::fs::File::open(path).map_err(FileError::unreadable)?;
    let bytes = file.metadata().map_err(FileError::unreadable)?.len();
    let within = |mebibytes: u64| match bytes >> 20 {
        size if size > mebibytes => Err(FileError::new(
            Fault::File,
            format!("it has {size} MiB; the limit for its format is {mebibytes} MiB"),
        )),
        _ => Ok(()),
    };
    let mut file = BufReader::new(file);
    let start = file.fill_buf().map_err(FileError::unreadable)?;
    Ok(if start.starts_with(PARQUET_START) || matches!(&*extension(path), "parquet" | "pq") {
        Box::new(parquet::Parquet::open(file.into_inner(), request)?)
    } else if WORKBOOK_STARTS.iter().any(|mark| start.starts_with(mark)) {
        Box::new(within(256).and_then(|()| workbook::Sheet::open(file, request))?)
    } else {
        Box::new(within(8192).and_then(|()| text::Text::open(file, request))?)
    })
}

/// A path's extension, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
