//! Delimited text. The delimiter is the one under which a header is found.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};

use csv::{ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::header::SEARCHED_ROWS;
use super::{Builder, Cell, Fault, FileError, Header, Request, Row, Source};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A blank line that is put after every file. Only a quote that is never closed takes it into a cell.
const ENDING: &str = "\n\u{2028}\n";
const SEARCHED_BYTES: u64 = 1 << 20;

pub(super) struct Text {
    header: Header,
    delimiter: u8,
    /// The records down to the header.
    skipped: usize,
    contents: Box<dyn Read>,
}

impl Text {
    pub fn open(file: File, request: &Request) -> Result<Self, FileError> {
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(file);
        let mut rest = LineFeeds { inner: BufReader::with_capacity(1 << 16, decoder), after_return: false };
        let mut head = Vec::new();
        rest.by_ref().take(SEARCHED_BYTES).read_to_end(&mut head).map_err(FileError::unreadable)?;
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            let records = dialect(delimiter).from_reader(&head[..]).into_records().map_while(Result::ok);
            records.take(SEARCHED_ROWS).enumerate().map(move |(index, record)| {
                let mut header = Header::new(record.iter().map(|name| unquoted(name).into()), "line");
                header.semicolons = delimiter == b';';
                (header, (delimiter, index + 1))
            })
        });
        let (header, (delimiter, skipped)) =
            Header::best(candidates, request).ok_or_else(|| FileError::new(Fault::File, "it is empty"))?;
        Ok(Self {
            header,
            delimiter,
            skipped,
            contents: Box::new(Cursor::new(head).chain(rest).chain(ENDING.as_bytes())),
        })
    }
}

impl Source for Text {
    fn header(&self) -> &Header {
        &self.header
    }

    fn feed(self: Box<Self>, builder: &mut Builder) -> Result<(), FileError> {
        let mut reader = dialect(self.delimiter).from_reader(self.contents);
        let (mut record, mut count) = (StringRecord::new(), 0);
        while !builder.has_enough() && reader.read_record(&mut record).map_err(FileError::unreadable)? {
            count += 1;
            let breaks = record.as_slice().bytes().filter(|&byte| byte == b'\n').count();
            let unclosed = record.as_slice().ends_with(ENDING);
            let number = reader.position().line() as usize - breaks - usize::from(!unclosed);
            if unclosed {
                return Err(FileError::new(
                    Fault::File,
                    format!("line {number} opens a quote that is never closed"),
                ));
            }
            if count > self.skipped {
                builder.push(Row {
                    number,
                    width: record.len(),
                    cell: &|at| Cell::Text(unquoted(&record[at])),
                })?;
            }
        }
        Ok(())
    }
}

fn dialect(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    builder
}

/// Quotes that follow a space after the delimiter are still in the cell.
fn unquoted(cell: &str) -> &str {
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
