//! Writes tables as CSV, TSV or Parquet, a few thousand rows at a time on all cores.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, RecordBatch};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;

use super::cast::to_texts;
use super::number;

const BATCH_ROWS: usize = 4096;
const BATCHES_AT_ONCE: usize = 16;
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
const ROW_GROUP: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Delimited(u8),
    Parquet,
}

impl Format {
    pub const CSV: Self = Self::Delimited(b',');

    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        match super::extension(path).as_str() {
            "csv" | "txt" => Some(Self::CSV),
            "tsv" => Some(Self::Delimited(b'\t')),
            "parquet" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// Named arrays: of doubles, or of what Arrow can write as text.
pub type Batch = Vec<(String, ArrayRef)>;

/// Writes a table of `rows` rows, at least one. `batch` returns the columns of any range of them.
pub fn write(
    out: &mut (dyn Write + Send),
    format: Format,
    rows: usize,
    batch: impl Fn(Range<usize>) -> io::Result<Batch> + Sync,
) -> io::Result<()> {
    let batch = |start: usize| {
        let mut batch = batch(start..rows.min(start + BATCH_ROWS))?;
        tell_apart(&mut batch);
        io::Result::Ok(batch)
    };
    let starts: Vec<usize> = (0..rows).step_by(BATCH_ROWS).collect();
    if let Format::Delimited(delimiter) = format {
        for starts in starts.chunks(BATCHES_AT_ONCE) {
            let texts: Vec<_> =
                starts.par_iter().map(|&start| delimited(&batch(start)?, delimiter, start == 0)).collect();
            texts.into_iter().try_for_each(|text| out.write_all(&text?))?;
        }
        return Ok(());
    }
    let record = |&start: &usize| {
        let nullable = batch(start)?.into_iter().map(|(name, array)| (name, array, true));
        RecordBatch::try_from_iter_with_nullable(nullable).map_err(io::Error::other)
    };
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_dictionary_enabled(false)
        .set_max_row_group_row_count(Some(ROW_GROUP));
    let mut groups =
        starts.chunks(BATCHES_AT_ONCE).flat_map(|starts| starts.par_iter().map(record).collect::<Vec<_>>());
    let first = groups.next().expect("there is a row")?;
    let mut writer = ArrowWriter::try_new(out, first.schema(), Some(properties.build()))?;
    [Ok(first)].into_iter().chain(groups).try_for_each(|record| io::Result::Ok(writer.write(&record?)?))?;
    Ok(writer.close().map(drop)?)
}

/// A user's column may already be called `prior_y`. The later one then gets an underscore.
fn tell_apart(batch: &mut Batch) {
    let mut taken = std::collections::HashSet::new();
    for (name, _) in batch {
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
}

fn delimited(batch: &Batch, delimiter: u8, with_header: bool) -> io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    if with_header {
        writer.write_record(batch.iter().map(|(name, _)| escape_formula(name)))?;
    }
    let (mut record, mut digits) = (csv::ByteRecord::new(), ryu::Buffer::new());
    let plain = |(_, array): &(String, ArrayRef)| {
        if array.data_type().is_floating() {
            Ok(array.clone())
        } else {
            to_texts(array).map(|texts| Arc::new(texts) as _)
        }
    };
    let arrays = batch.iter().map(plain).collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?;
    let columns: Vec<_> =
        arrays.iter().map(|array| (array, array.as_primitive_opt::<Float64Type>())).collect();
    for row in 0..batch[0].1.len() {
        record.clear();
        for (array, numbers) in &columns {
            match numbers {
                Some(numbers) if numbers.is_null(row) => record.push_field(b""),
                Some(numbers) => {
                    record.push_field(digits.format(numbers.value(row)).trim_end_matches(".0").as_bytes())
                }
                None => record.push_field(escape_formula(array.as_string::<i32>().value(row)).as_bytes()),
            }
        }
        writer.write_byte_record(&record)?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Text that a spreadsheet would run as a formula gets an apostrophe.
pub fn escape_formula(text: &str) -> String {
    let runs = text.trim_start().starts_with(FORMULA_STARTS) && !number::is_number(text);
    format!("{}{text}", if runs { "'" } else { "" })
}

/// The text as it was before [`escape_formula`].
pub(super) fn unescape_formula(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(text)
}
