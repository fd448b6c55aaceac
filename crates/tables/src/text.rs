//! Tables as text. Cells are parted by whatever makes a header fit the numbers below it.

use std::io::{BufRead, BufReader, Cursor, Read};

use csv::{ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::layout::{self, SEARCHED_ROWS, Separator};
use super::line::Line;
use super::{Cell, Fault, FileError, Header, NOT_UTF8, Request, Row, RowReader, TableBuilder, number};

/// The separators to try. Of those that fit a file equally well, the last is taken.
const SEPARATORS: [Separator; 6] = [
    Separator::Spaces(2),
    Separator::Spaces(1),
    Separator::Delimiter(b'|'),
    Separator::Delimiter(b'\t'),
    Separator::Delimiter(b';'),
    Separator::Delimiter(b','),
];
/// A blank line that is put after every file. Only a quote that is never closed takes it into a cell.
const ENDING: &str = "\n\u{2028}\n";
const SEARCHED_BYTES: u64 = 1 << 20;
const MARKUP: &str = "It is HTML or XML: open it in a spreadsheet, and save it as .xlsx or CSV";

pub(super) struct Text {
    header: Header,
    separator: Separator,
    doubt_quotes: bool,
    contents: Box<dyn Read>,
}

impl Text {
    pub fn open(file: impl Read + 'static, request: &Request) -> Result<Self, FileError> {
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(file);
        let mut rest = LineFeeds { inner: BufReader::with_capacity(1 << 16, decoder), after_return: false };
        let mut head = Vec::new();
        rest.by_ref().take(SEARCHED_BYTES).read_to_end(&mut head).map_err(FileError::unreadable)?;
        let search = |depth| {
            let found = SEPARATORS.into_iter().filter_map(|separator| {
                Some((
                    layout::find(&first_lines(&head, separator, depth, request), separator, request)?,
                    separator,
                ))
            });
            found.max_by_key(|((rank, _), _)| *rank)
        };
        let [near, far] = SEARCHED_ROWS;
        let found = search(near).filter(|((rank, _), _)| rank.is_final(request)).or_else(|| search(far));
        let ((_, mut header), separator) = found.ok_or_else(|| FileError::new(Fault::File, "it is empty"))?;
        if head.contains(&0) || memchr::memmem::find(&head, "\u{fffd}".as_bytes()).is_some() {
            header.doubt = Some(NOT_UTF8);
        } else if head.trim_ascii_start().starts_with(b"<") {
            header.doubt = Some(MARKUP);
        } else if head.len() < SEARCHED_BYTES as usize && memchr::memchr_iter(b'"', &head).count() % 2 == 1 {
            header.doubt = Some("It has a lone \", which may have taken the header into one cell");
        }
        let contents = Box::new(Cursor::new(head).chain(rest));
        Ok(Self { header, separator, doubt_quotes: !request.accepted_before, contents })
    }
}

impl RowReader for Text {
    fn header(&self) -> &Header {
        &self.header
    }

    fn feed(self: Box<Self>, builder: &mut TableBuilder) -> Result<(), FileError> {
        let Self { header, separator, doubt_quotes, contents } = *self;
        let numbers = builder.columns[0].len();
        each_record(contents, separator, |number, breaks, record| {
            if breaks > 0 && record.as_slice().ends_with(ENDING) {
                let message = format!("line {number} opens a quote that is never closed");
                return Err(FileError::new(Fault::File, message));
            }
            let holds_row = |cell| holds_row(cell, separator, header.least_width, numbers);
            if breaks > 0 && doubt_quotes && number + breaks >= header.start && record.iter().any(holds_row) {
                let message = format!(
                    "line {number} has a lone \", which takes the rows down to line {} into one cell; remove it",
                    number + breaks
                );
                return Err(FileError::new(Fault::File, message));
            }
            let cell = |at| Cell::Text(record.get(at).map_or("", unquoted));
            builder.push(Row { number, width: record.len(), cell: &cell })?;
            Ok(!builder.has_enough())
        })
    }
}

fn first_lines(head: &[u8], separator: Separator, depth: usize, request: &Request) -> Vec<Line> {
    let mut lines = Vec::new();
    // The head may end within a character. Any real fault is met again when the rows are read.
    _ = each_record(head, separator, |number, _, record| {
        lines.extend(Line::new(number, record.iter().map(|cell| unquoted(cell).into()).collect(), request));
        Ok(lines.len() < depth)
    });
    lines
}

/// Visits each record, with its first line's number and its count of line breaks, while `visit` agrees.
fn each_record(
    contents: impl Read,
    separator: Separator,
    mut visit: impl FnMut(usize, usize, &StringRecord) -> Result<bool, FileError>,
) -> Result<(), FileError> {
    let (contents, mut record) = (contents.chain(ENDING.as_bytes()), StringRecord::new());
    match separator {
        Separator::Delimiter(delimiter) => {
            let mut dialect = ReaderBuilder::new();
            dialect.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1 << 16);
            let mut reader = dialect.from_reader(contents);
            while reader.read_record(&mut record).map_err(FileError::unreadable)? {
                let breaks = memchr::memchr_iter(b'\n', record.as_slice().as_bytes()).count();
                let is_closed = breaks == 0 || !record.as_slice().ends_with(ENDING);
                if !visit(
                    reader.position().line() as usize - breaks - usize::from(is_closed),
                    breaks,
                    &record,
                )? {
                    break;
                }
            }
        }
        Separator::Spaces(least) => {
            for (number, line) in (1..).zip(BufReader::with_capacity(1 << 16, contents).lines()) {
                split_at_spaces(&line.map_err(FileError::unreadable)?, least, &mut record);
                if !visit(number, 0, &record)? {
                    break;
                }
            }
        }
        Separator::Grid => unreachable!("text has no grid"),
    }
    Ok(())
}

/// Quotes hold a cell together, and a `#` that stands alone after a cell ends the row.
fn split_at_spaces(line: &str, least: usize, record: &mut StringRecord) {
    record.clear();
    let mut rest = line.trim();
    while !rest.is_empty() && (record.is_empty() || !rest.starts_with("# ")) {
        let bytes = rest.as_bytes();
        let quoted = rest.strip_prefix('"').and_then(|inside| inside.find('"')).map_or(0, |end| end + 2);
        let is_gap = |&at: &usize| bytes[at] == b'\t' || bytes[at..].starts_with(&b"  "[..least]);
        let end = (quoted..bytes.len()).find(is_gap).unwrap_or(bytes.len());
        record.push_field(&rest[..end]);
        rest = rest[end..].trim_start();
    }
}

/// Whether a cell of several lines has the delimiters and the `numbers` of a whole row, as the
/// text between two ditto marks has.
fn holds_row(cell: &str, separator: Separator, width: usize, numbers: usize) -> bool {
    let Separator::Delimiter(delimiter) = separator else { return false };
    let pieces = cell.split([char::from(delimiter), '\n']);
    cell.contains('\n')
        && cell.matches(char::from(delimiter)).count() + 1 >= width
        && pieces.filter(|piece| number::is_number(piece.trim())).count() >= numbers.max(1)
}

/// Quotes that follow a space after the delimiter are still in the cell.
#[inline]
fn unquoted(cell: &str) -> &str {
    let is_bare = |byte: &u8| byte.is_ascii_graphic() && *byte != b'"';
    if cell.as_bytes().first().is_some_and(is_bare) && cell.as_bytes().last().is_some_and(is_bare) {
        return cell;
    }
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

/// Makes every line end a line feed, which is all that the CSV reader counts.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: BufRead> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if std::mem::take(&mut self.after_return) && self.inner.fill_buf()?.starts_with(b"\n") {
            self.inner.consume(1);
        }
        let available = self.inner.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let first_return = memchr::memchr(b'\r', available);
        let count = first_return.map_or(available.len(), |at| at + 1);
        buffer[..count].copy_from_slice(&available[..count]);
        if let Some(at) = first_return {
            (buffer[at], self.after_return) = (b'\n', true);
        }
        self.inner.consume(count);
        Ok(count)
    }
}
