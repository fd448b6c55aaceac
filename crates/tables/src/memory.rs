//! Tables that are already in memory, as Arrow columns.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::Float64Array;
pub use arrow_array::RecordBatch;
use arrow_schema::DataType;

use super::parquet::{Column, DURATION};
use super::{FileError, Header, Row, RowReader, TableBuilder};

/// Where a table is. It is shown as messages name it.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    File(&'a Path),
    Memory(&'a RecordBatch),
}

/// A table of named columns of numbers.
///
/// # Panics
/// If there are none, or they differ in length.
pub fn columns<'a>(columns: impl IntoIterator<Item = (&'a str, Vec<f64>)>) -> RecordBatch {
    let arrays = columns.into_iter().map(|(name, values)| (name, Arc::new(Float64Array::from(values)) as _));
    RecordBatch::try_from_iter(arrays).expect("a table needs columns of one length")
}

impl<'a> From<&'a Path> for Input<'a> {
    fn from(path: &'a Path) -> Self {
        Self::File(path)
    }
}

impl<'a> From<&'a PathBuf> for Input<'a> {
    fn from(path: &'a PathBuf) -> Self {
        Self::File(path)
    }
}

impl<'a> From<&'a RecordBatch> for Input<'a> {
    fn from(batch: &'a RecordBatch) -> Self {
        Self::Memory(batch)
    }
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Memory(_) => f.write_str("the table"),
        }
    }
}

pub(super) struct InMemory(Header, RecordBatch);

impl InMemory {
    pub fn new(batch: &RecordBatch) -> Self {
        let names = batch.schema_ref().fields().iter().map(|field| field.name().clone());
        Self(Header::new(names.collect(), "row"), batch.clone())
    }
}

impl RowReader for InMemory {
    fn header(&self) -> &Header {
        &self.0
    }

    fn feed(self: Box<Self>, builder: &mut TableBuilder) -> Result<(), FileError> {
        builder.check_size(self.1.num_rows())?;
        let mut columns: Vec<Column> = self.0.names.iter().map(|_| Column::Unread).collect();
        for &at in builder.columns.iter().flatten() {
            let [is_number, is_label] = builder.columns.each_ref().map(|columns| columns.contains(&at));
            columns[at] = match self.1.column(at) {
                array if matches!(array.data_type(), DataType::Duration(_)) => Column::Unusable(DURATION),
                array => Column::new(array, is_number, is_label).map_err(FileError::unreadable)?,
            };
        }
        if builder.push_columns(&columns, 0) {
            return Ok(());
        }
        for row in 0..self.1.num_rows() {
            builder.push_record(&Row {
                number: row + 1,
                width: columns.len(),
                cell: &|at| columns[at].cell(row),
            })?;
        }
        Ok(())
    }
}
