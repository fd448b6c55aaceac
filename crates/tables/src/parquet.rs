//! Parquet files. Only the wanted columns are decoded.

use std::fs::File;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Float64Array, StringArray};
use arrow_cast::can_cast_types;
use arrow_schema::DataType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::LogicalType;

use super::cast::{to_doubles, to_texts};
use super::{Cell, FileError, Header, Request, Row, RowReader, TableBuilder};

pub(super) const DURATION: &str =
    "a duration, which has no unit as a number; store it as a number of seconds";
const NESTED: &str = "a list or a record, which is neither a number nor text";

pub(super) struct Parquet {
    header: Header,
    reader: ParquetRecordBatchReaderBuilder<File>,
    /// The positions of the columns whose whole numbers are clock ticks.
    durations: Vec<usize>,
}

impl Parquet {
    pub fn open(file: File, request: &Request) -> Result<Self, FileError> {
        let plain_types = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let reader = ParquetRecordBatchReaderBuilder::try_new_with_options(file, plain_types)
            .map_err(FileError::unreadable)?;
        let header =
            Header::new(reader.schema().fields().iter().map(|field| field.name().clone()).collect(), "row");
        // Parquet has no type for durations, so only the Arrow schema that is stored beside its own shows them.
        let stored = ArrowReaderMetadata::try_new(reader.metadata().clone(), ArrowReaderOptions::new());
        let fields = stored
            .iter()
            .filter(|_| !request.accepted_before)
            .flat_map(|stored| stored.schema().fields().iter());
        let durations =
            fields.enumerate().filter(|(_, field)| matches!(field.data_type(), DataType::Duration(_)));
        Ok(Self { header, durations: durations.map(|(at, _)| at).collect(), reader })
    }
}

impl RowReader for Parquet {
    fn header(&self) -> &Header {
        &self.header
    }

    fn feed(self: Box<Self>, builder: &mut TableBuilder) -> Result<(), FileError> {
        builder.check_size(self.reader.metadata().file_metadata().num_rows() as usize)?;
        let mut used = builder.columns.concat();
        used.sort_unstable();
        used.dedup();
        let mask = ProjectionMask::roots(self.reader.parquet_schema(), used.iter().copied());
        let roots = self.reader.parquet_schema().root_schema().get_fields().to_vec();
        let mut before = 0;
        for batch in self.reader.with_projection(mask).build().map_err(FileError::unreadable)? {
            let batch = batch.map_err(FileError::unreadable)?;
            let mut columns: Vec<Column> = self.header.names.iter().map(|_| Column::Unread).collect();
            for (&at, array) in used.iter().zip(batch.columns()) {
                let [is_number, is_label] = builder.columns.each_ref().map(|columns| columns.contains(&at));
                columns[at] = if self.durations.contains(&at) {
                    Column::Unusable(DURATION)
                } else if !is_number && let Some(bytes) = as_bytes(array) {
                    let is_uuid = roots[at].get_basic_info().logical_type_ref() == Some(&LogicalType::Uuid);
                    Column::Texts(
                        bytes.into_iter().map(|cell| cell.map(|cell| spelt_out(cell, is_uuid))).collect(),
                    )
                } else {
                    Column::new(array, is_number, is_label).map_err(FileError::unreadable)?
                };
            }
            if !builder.push_columns(&columns, before) {
                for (row, number) in (0..batch.num_rows()).zip(before + 1..) {
                    builder.push(Row { number, width: columns.len(), cell: &|at| columns[at].cell(row) })?;
                }
            }
            before += batch.num_rows();
            if builder.has_enough() {
                break;
            }
        }
        Ok(())
    }
}

pub(super) enum Column {
    Numbers(Float64Array),
    Texts(StringArray),
    Unusable(&'static str),
    Unread,
}

impl Column {
    /// Whole numbers and decimals that serve as a label go through text, which keeps all their digits.
    pub fn new(array: &ArrayRef, is_number: bool, is_label: bool) -> Result<Self, arrow_schema::ArrowError> {
        let kind = array.data_type();
        let as_text =
            is_label && (kind.is_integer() || !is_number && !kind.is_floating() && kind.is_numeric());
        Ok(if (kind.is_numeric() || *kind == DataType::Boolean) && !as_text {
            Self::Numbers(to_doubles(array)?)
        } else if can_cast_types(kind, &DataType::Utf8) {
            Self::Texts(to_texts(array)?)
        } else {
            Self::Unusable(NESTED)
        })
    }

    pub fn numbers_without_gaps(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(numbers) if numbers.null_count() == 0 => Some(&numbers.values()[..]),
            _ => None,
        }
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(numbers) if numbers.is_valid(row) => Cell::Number(numbers.value(row)),
            Self::Texts(texts) if texts.is_valid(row) => Cell::Text(texts.value(row).trim()),
            Self::Unusable(flaw) => Cell::Unusable(flaw),
            // Not empty, so that a row of nulls is refused and not skipped as a blank line.
            Self::Unread => Cell::Text("?"),
            _ => Cell::Text(""),
        }
    }
}

fn as_bytes(array: &ArrayRef) -> Option<Vec<Option<&[u8]>>> {
    let fixed = array.as_fixed_size_binary_opt().map(|cells| cells.iter().collect());
    fixed.or_else(|| array.as_binary_opt::<i32>().map(|cells| cells.iter().collect()))
}

/// A UUID in its usual form, and other bytes as text or else in hexadecimal.
fn spelt_out(bytes: &[u8], is_uuid: bool) -> String {
    if let (Ok(text), false) = (str::from_utf8(bytes), is_uuid)
        && !text.contains('\0')
    {
        return text.into();
    }
    let dash = |at| if is_uuid && [4, 6, 8, 10].contains(&at) { "-" } else { "" };
    bytes.iter().enumerate().flat_map(|(at, byte)| [dash(at).into(), format!("{byte:02x}")]).collect()
}
