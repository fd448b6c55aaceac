//! Reads chosen columns of the Parquet tables, row by row.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::about::{self, SweepMetadata};
use super::checksum;
use crate::error::{At, Cause, Result};

/// The tables of one folder.
pub struct TableSet {
    dir: PathBuf,
    /// The metadata that all of them must share.
    metadata: String,
}

const REWRITE: &str = "`physweep gather` writes the tables again";

type Reader = ParquetRecordBatchReaderBuilder<File>;

impl TableSet {
    pub fn open(dir: &Path) -> Result<(Self, SweepMetadata)> {
        let path = super::path(dir, "summary");
        let (_, metadata) = open(&path).reading(&path)?;
        let about = SweepMetadata::from_json(&metadata).reading(&path)?;
        Ok((Self { dir: dir.into(), metadata }, about))
    }

    pub fn has(&self, table: &str) -> bool {
        super::path(&self.dir, table).exists()
    }

    /// Checks a table that nothing reads, if it is there.
    pub fn check(&self, table: &str) -> Result<()> {
        let path = super::path(&self.dir, table);
        if path.exists() { self.open_table(&path).map(drop).reading(&path) } else { Ok(()) }
    }

    /// `columns` are names between spaces, and one that ends in `?` may be absent.
    /// `visit` returns `None` for a row that lacks what every row must have.
    pub fn scan(&self, table: &str, columns: &str, visit: impl FnMut(Row) -> Option<()>) -> Result<()> {
        let path = super::path(&self.dir, table);
        self.scan_file(&path, columns, visit).reading(&path)
    }

    fn scan_file(
        &self,
        path: &Path,
        columns: &str,
        mut visit: impl FnMut(Row) -> Option<()>,
    ) -> std::result::Result<(), Cause> {
        let reader = self.open_table(path)?;
        let mut positions = Vec::new();
        for name in columns.split_whitespace() {
            match reader.schema().index_of(name.trim_end_matches('?')) {
                Ok(position) => positions.push(position),
                Err(_) if name.ends_with('?') => {}
                Err(_) => return Err(format!("no column `{name}`").into()),
            }
        }
        let projection = ProjectionMask::roots(reader.parquet_schema(), positions);
        for batch in reader.with_projection(projection).build()? {
            let batch = &batch?;
            (0..batch.num_rows())
                .try_for_each(|index| visit(Row { batch, index }))
                .ok_or_else(|| format!("a row is damaged, or disagrees with another table; {REWRITE}"))?;
        }
        Ok(())
    }

    fn open_table(&self, path: &Path) -> std::result::Result<Reader, Cause> {
        let (reader, metadata) = open(path)?;
        if metadata != self.metadata {
            return Err(format!("it is of another run than summary.parquet; {REWRITE}").into());
        }
        Ok(reader)
    }
}

fn open(path: &Path) -> std::result::Result<(Reader, String), Cause> {
    let damaged = || format!("it is damaged, or was changed after physweep wrote it; {REWRITE}");
    let file = File::open(path)?;
    let intact = checksum::is_intact(&file)?;
    if intact == Some(false) {
        return Err(damaged().into());
    }
    let reader = Reader::try_new(file).map_err(|cause| format!("{cause}; {REWRITE}"))?;
    let metadata = reader.schema().metadata().get(about::KEY).ok_or("physweep did not write it")?.clone();
    if intact.is_none() && !SweepMetadata::from_json(&metadata)?.is_first_version() {
        return Err(damaged().into());
    }
    Ok((reader, metadata))
}

/// Whether the file is a table that physweep wrote, or the unreadable remains of one.
pub fn is_ours(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let mut start = Vec::new();
    if (&file).take(4).read_to_end(&mut start).is_err() {
        return false;
    }
    let sealed = checksum::is_intact(&file).is_ok_and(|it| it.is_some());
    match Reader::try_new(file) {
        // Other programs keep the metadata of a table that they edit, but name themselves as its writer.
        Ok(reader) => {
            let writer = reader.metadata().file_metadata().created_by().unwrap_or_default();
            (sealed || reader.schema().metadata().contains_key(about::KEY))
                && writer.starts_with("parquet-rs")
        }
        Err(_) => sealed || b"PAR1".starts_with(&start),
    }
}

/// Each getter gives `None` for NULL.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    batch: &'a RecordBatch,
    index: usize,
}

impl<'a> Row<'a> {
    pub fn flag(self, name: &str) -> Option<bool> {
        Some(self.column(name)?.as_boolean_opt()?.value(self.index))
    }

    pub fn integer<N: TryFrom<i64>>(self, name: &str) -> Option<N> {
        self.column(name)?.as_primitive_opt::<Int64Type>()?.value(self.index).try_into().ok()
    }

    pub fn real(self, name: &str) -> Option<f64> {
        Some(self.column(name)?.as_primitive_opt::<Float64Type>()?.value(self.index))
    }

    /// For columns where NULL stands for divergence.
    pub fn real_or_infinite(self, name: &str) -> f64 {
        self.real(name).unwrap_or(f64::INFINITY)
    }

    pub fn text(self, name: &str) -> Option<&'a str> {
        Some(self.column(name)?.as_string_opt::<i32>()?.value(self.index))
    }

    pub fn id(self, name: &str) -> Option<u128> {
        u128::from_str_radix(self.text(name)?, 16).ok()
    }

    pub fn map(self, name: &str) -> Option<Vec<(String, f64)>> {
        let maps = self.column(name)?.as_map_opt()?;
        let keys = maps.keys().as_string_opt::<i32>()?;
        let values = maps.values().as_primitive_opt::<Float64Type>()?;
        let entries =
            maps.value_offsets()[self.index] as usize..maps.value_offsets()[self.index + 1] as usize;
        Some(
            entries
                .filter(|&at| values.is_valid(at))
                .map(|at| (keys.value(at).into(), values.value(at)))
                .collect(),
        )
    }

    fn column(self, name: &str) -> Option<&'a dyn Array> {
        self.batch.column_by_name(name).map(AsRef::as_ref).filter(|column| column.is_valid(self.index))
    }
}
