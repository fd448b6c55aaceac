//! Writes rows to Parquet, given how to get each column's value from a row.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, MapBuilder, StringBuilder};
use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use physweep_records::Id;

use super::{about, checksum};
use crate::error::{At, Cause, Result};

/// Rows held as Arrow arrays at a time.
const BATCH: usize = 4096;
const ROW_GROUP: usize = 1 << 17;

#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub dir: &'a Path,
    pub about: &'a str,
}

type Fill<'a, R> = Box<dyn Fn(&[R]) -> ArrayRef + 'a>;

/// The columns of a table whose rows are `R`. A column replaces an earlier one of its name.
pub struct Columns<'a, R>(Vec<(&'a str, Fill<'a, R>)>);

impl<'a, R: Copy> Columns<'a, R> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn flag(self, name: &'a str, get: impl Fn(R) -> Option<bool> + 'a) -> Self {
        self.with(name, move |rows| Arc::new(BooleanArray::from_iter(rows.iter().map(|&row| get(row)))))
    }

    pub fn integer<N: TryInto<i64>>(self, name: &'a str, get: impl Fn(R) -> Option<N> + 'a) -> Self {
        let get = move |&row: &R| get(row)?.try_into().ok();
        self.with(name, move |rows| Arc::new(Int64Array::from_iter(rows.iter().map(&get))))
    }

    pub fn real(self, name: &'a str, get: impl Fn(R) -> Option<f64> + 'a) -> Self {
        let get = move |&row: &R| get(row).and_then(finite);
        self.with(name, move |rows| Arc::new(Float64Array::from_iter(rows.iter().map(&get))))
    }

    pub fn text<S: AsRef<str>>(self, name: &'a str, get: impl Fn(R) -> Option<S> + 'a) -> Self {
        self.with(name, move |rows| Arc::new(StringArray::from_iter(rows.iter().map(|&row| get(row)))))
    }

    pub fn id(self, name: &'a str, get: impl Fn(R) -> Option<Id> + 'a) -> Self {
        self.text(name, move |row| get(row).map(|id| id.to_string()))
    }

    /// Names to numbers; NULL where there are none.
    pub fn map<S: AsRef<str>, I: Iterator<Item = (S, f64)>>(
        self,
        name: &'a str,
        get: impl Fn(R) -> I + 'a,
    ) -> Self {
        self.with(name, move |rows| {
            let mut maps = MapBuilder::new(None, StringBuilder::new(), Float64Builder::new());
            for &row in rows {
                let mut any = false;
                for (key, value) in get(row) {
                    maps.keys().append_value(key);
                    maps.values().append_option(finite(value));
                    any = true;
                }
                maps.append(any).expect("each key has a value");
            }
            Arc::new(maps.finish())
        })
    }

    pub fn write(self, out: Destination, table: &str, rows: impl IntoIterator<Item = R>) -> Result<()> {
        let path = super::path(out.dir, table);
        self.write_file(&path, out.about, rows.into_iter()).writing(&path)
    }

    fn with(mut self, name: &'a str, fill: impl Fn(&[R]) -> ArrayRef + 'a) -> Self {
        self.0.retain(|column| column.0 != name);
        self.0.push((name, Box::new(fill)));
        self
    }

    fn write_file(
        &self,
        path: &Path,
        about: &str,
        mut rows: impl Iterator<Item = R>,
    ) -> std::result::Result<(), Cause> {
        let batch = |rows: &[R]| {
            RecordBatch::try_from_iter_with_nullable(
                self.0.iter().map(|(name, fill)| (name, fill(rows), true)),
            )
        };
        let schema = batch(&[])?.schema();
        // Measurements seldom repeat, so a dictionary of them would only cost time and memory.
        let reals = schema.fields().iter().filter(|field| field.data_type().is_floating());
        let properties = reals
            .fold(WriterProperties::builder(), |properties, field| {
                properties.set_column_dictionary_enabled(field.name().as_str().into(), false)
            })
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_max_row_group_row_count(Some(ROW_GROUP))
            .set_key_value_metadata(Some(vec![KeyValue::new(about::KEY.into(), about.to_owned())]))
            .build();
        let file = File::options().read(true).write(true).create_new(true).open(path)?;
        let mut writer = ArrowWriter::try_new(file, schema, Some(properties))?;
        loop {
            let rows: Vec<R> = rows.by_ref().take(BATCH).collect();
            if rows.is_empty() {
                writer.append_key_value_metadata(checksum::placeholder());
                let file = writer.into_inner()?;
                checksum::seal(&file)?;
                return Ok(file.sync_all()?);
            }
            writer.write(&batch(&rows)?)?;
        }
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
