//! Tables in CSV, TSV, Parquet and Excel files: read as people really save them, and written.

mod builder;
mod header;
mod number;
mod parquet;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod workbook;
mod write;

use std::path::Path;

pub use header::Wanted;
pub(super) use header::nearest;
pub use number::Decimal;
pub use table::{Labels, Table};
pub(crate) use write::{Batch, numbers, write};
pub use write::{Format, write_rows};

use self::builder::Builder;
use self::header::Header;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub numbers: Vec<Wanted>,
    /// Columns to read as text.
    pub labels: Vec<Wanted>,
    pub sheet: Option<String>,
    pub decimal: Option<Decimal>,
    pub drop_bad_rows: bool,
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
    /// It is missing or ambiguous.
    Column(String),
    /// It could be dropped.
    Row,
    /// The decimal mark is in doubt.
    Decimal,
    Sheet,
}

#[derive(Clone, Debug)]
pub struct FileError {
    pub fault: Fault,
    message: String,
}

impl FileError {
    fn new(fault: Fault, message: impl ToString) -> Self {
        Self { fault, message: message.to_string() }
    }

    fn unreadable(cause: impl ToString) -> Self {
        Self::new(Fault::File, format!("it cannot be read: {}", cause.to_string()))
    }

    fn in_every_row(self) -> Self {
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
}

impl Cell<'_> {
    fn is_empty(self) -> bool {
        matches!(self, Self::Text(""))
    }

    fn to_text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.into(),
        }
    }
}

struct Row<'a> {
    /// As an editor or a spreadsheet counts it.
    number: usize,
    width: usize,
    cell: &'a dyn Fn(usize) -> Cell<'a>,
}

/// An open file whose header has been found.
trait Source {
    fn header(&self) -> &Header;

    /// Hands over the rows below the header, until the builder has enough.
    fn feed(self: Box<Self>, builder: &mut Builder) -> Result<(), FileError>;
}

pub fn read(path: &Path, request: &Request) -> Result<Table, FileError> {
    let source = open(path, request)?;
    let mut builder = Builder::new(source.header(), request, usize::MAX)?;
    source.feed(&mut builder)?;
    builder.finish()
}

/// Every named column of a file as text, down to row `rows`.
pub fn preview(path: &Path, sheet: Option<String>, rows: usize) -> Result<Table, FileError> {
    let mut request = Request { sheet, drop_bad_rows: true, ..Request::default() };
    let source = open(path, &request)?;
    request.labels = source.header().distinct_names().map(Wanted::named).collect();
    let mut builder = Builder::new(source.header(), &request, rows)?;
    source.feed(&mut builder)?;
    builder.finish()
}

fn open(path: &Path, request: &Request) -> Result<Box<dyn Source>, FileError> {
    let file = std::fs::File::open(path).map_err(FileError::unreadable)?;
    let bytes = file.metadata().map_err(FileError::unreadable)?.len();
    let within = |mebibytes: u64| match bytes >> 20 {
        size if size > mebibytes => Err(FileError::new(
            Fault::File,
            format!("it has {size} MiB; the limit for its format is {mebibytes} MiB"),
        )),
        _ => Ok(()),
    };
    Ok(match extension(path).as_str() {
        "parquet" | "pq" => Box::new(parquet::Parquet::open(file)?),
        "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => {
            Box::new(within(256).and_then(|()| workbook::Sheet::open(file, request))?)
        }
        _ => Box::new(within(8192).and_then(|()| text::Text::open(file, request))?),
    })
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
