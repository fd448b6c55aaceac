//! Reads chosen columns of the Parquet tables, row by row.

use std::fs::File;
use std::path::{Path, PathBuf};

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::{Float64Type, Int64Type};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::about::{self, About};
use crate::error::{At, Cause, Result};

/// The tables of one folder.
pub struct Source {
    dir: PathBuf,
    /// The metadata that all of them must share.
    metadata: String,
}

type Reader = ParquetRecordBatchReaderBuilder<File>;

impl Source {
    pub fn open(dir: &Path) -> Result<(Self, About)> {
        let path = dir.join("summary.parquet");
        let (_, metadata) = open(&path).reading(&path)?;
        let about = About::from_json(&metadata).reading(&path)?;
        Ok((Self { dir: dir.into(), metadata }, about))
    }

    /// `columns` are names between spaces. `visit` returns `None` for a row that lacks what every row must have.
    pub fn scan(&self, table: &str, columns: &str, visit: impl FnMut(Row) -> Option<()>) -> Result<()> {
        let path = self.dir.join(format!("{table}.parquet"));
        self.scan_file(&path, columns, visit).reading(&path)
    }

    fn scan_file(
        &self,
        path: &Path,
        columns: &str,
        mut visit: impl FnMut(Row) -> Option<()>,
    ) -> std::result::Result<(), Cause> {
        let (reader, metadata) = open(path)?;
        if metadata != self.metadata {
            return Err(
                "it is of another plan than summary.parquet; run the sweep again to rewrite both".into()
            );
        }
        let position = |name: &str| reader.schema().index_of(name).map_err(|_| format!("no column `{name}`"));
        let positions =
            columns.split_whitespace().map(position).collect::<std::result::Result<Vec<_>, _>>()?;
        let projection = ProjectionMask::roots(reader.parquet_schema(), positions);
        for batch in reader.with_projection(projection).build()? {
            let batch = &batch?;
            (0..batch.num_rows())
                .try_for_each(|index| visit(Row { batch, index }))
                .ok_or("a row is not as physweep writes it; run the sweep again to rewrite the table")?;
        }
        Ok(())
    }
}

fn open(path: &Path) -> std::result::Result<(Reader, String), Cause> {
    let reader = Reader::try_new(File::open(path)?)?;
    let metadata = reader.schema().metadata().get(about::KEY).ok_or("physweep did not write it")?.clone();
    Ok((reader, metadata))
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
