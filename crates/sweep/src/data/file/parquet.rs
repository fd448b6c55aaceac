//! Parquet files. Only the wanted columns are decoded.

use std::fs::File;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array, StringArray};
use arrow::compute::{can_cast_types, cast};
use arrow::datatypes::DataType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};

use super::{Builder, Cell, FileError, Header, Row, Source};

pub(super) struct Parquet {
    header: Header,
    reader: ParquetRecordBatchReaderBuilder<File>,
}

impl Parquet {
    pub fn open(file: File) -> Result<Self, FileError> {
        let plain_types = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let reader = ParquetRecordBatchReaderBuilder::try_new_with_options(file, plain_types)
            .map_err(FileError::unreadable)?;
        let header = Header::new(reader.schema().fields().iter().map(|field| field.name().clone()), "row");
        Ok(Self { header, reader })
    }
}

impl Source for Parquet {
    fn header(&self) -> &Header {
        &self.header
    }

    fn feed(self: Box<Self>, builder: &mut Builder) -> Result<(), FileError> {
        builder.check_size(self.reader.metadata().file_metadata().num_rows() as usize)?;
        let mut used = builder.columns.concat();
        used.sort_unstable();
        used.dedup();
        let mask = ProjectionMask::roots(self.reader.parquet_schema(), used.iter().copied());
        let mut number = 0;
        for batch in self.reader.with_projection(mask).build().map_err(FileError::unreadable)? {
            let batch = batch.map_err(FileError::unreadable)?;
            let mut columns: Vec<Column> = self.header.names.iter().map(|_| Column::Unread).collect();
            for (&at, array) in used.iter().zip(batch.columns()) {
                columns[at] =
                    Column::new(array, builder.columns[1].contains(&at)).map_err(FileError::unreadable)?;
            }
            for row in 0..batch.num_rows() {
                number += 1;
                builder.push(Row { number, width: columns.len(), cell: &|at| columns[at].cell(row) })?;
            }
            if builder.has_enough() {
                break;
            }
        }
        Ok(())
    }
}

enum Column {
    Numbers(Float64Array),
    Texts(StringArray),
    Unread,
}

impl Column {
    /// Whole numbers that serve as a label go through text, which keeps all 64 of their bits.
    fn new(array: &ArrayRef, is_label: bool) -> Result<Self, arrow::error::ArrowError> {
        let kind = array.data_type();
        Ok(if (kind.is_numeric() || *kind == DataType::Boolean) && !(is_label && kind.is_integer()) {
            Self::Numbers(cast(array, &DataType::Float64)?.as_primitive().clone())
        } else if let DataType::Timestamp(unit, _) = kind {
            // Printing a named time zone would need a database of them.
            Self::Texts(
                cast(&cast(array, &DataType::Timestamp(*unit, None))?, &DataType::Utf8)?.as_string().clone(),
            )
        } else if can_cast_types(kind, &DataType::Utf8) {
            Self::Texts(cast(array, &DataType::Utf8)?.as_string().clone())
        } else {
            Self::Unread
        })
    }

    fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(numbers) if numbers.is_valid(row) => Cell::Number(numbers.value(row)),
            Self::Texts(texts) if texts.is_valid(row) => Cell::Text(texts.value(row).trim()),
            // Not empty, so that a row of nulls is refused and not skipped as a blank line.
            Self::Unread => Cell::Text("?"),
            _ => Cell::Text(""),
        }
    }
}
