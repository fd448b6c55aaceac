//! Tables from Python, and matrices to it.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_schema::ArrowError;
use physweep::Input;
use physweep::compute::rows::Matrix;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyTuple};

use crate::call::InputError;

pub enum Table {
    File(PathBuf),
    Memory(RecordBatch),
}

impl Table {
    /// Takes names with an array of doubles for each, or an Arrow IPC stream of one batch, or a path.
    pub fn new(table: &Bound<PyAny>) -> PyResult<Self> {
        let batch = if table.is_instance_of::<PyTuple>() {
            let (names, columns): (Vec<String>, Vec<PyBuffer<f64>>) = table.extract()?;
            let array = |it: &PyBuffer<f64>| Ok(Arc::new(Float64Array::from(it.to_vec(table.py())?)) as _);
            let arrays = columns.iter().map(array).collect::<PyResult<Vec<ArrayRef>>>()?;
            RecordBatch::try_from_iter(names.into_iter().zip(arrays))
        } else if let Ok(stream) = table.cast::<PyBytes>() {
            read_stream(stream.as_bytes())
        } else {
            return table.extract().map(Self::File);
        };
        batch.map(Self::Memory).map_err(|error| InputError::new_err(format!("the table: {error}")))
    }

    /// Whether a model predicts it so soon that a thread of its own would be a waste.
    pub fn is_small(&self) -> bool {
        matches!(self, Self::Memory(batch) if batch.num_rows() <= 1000)
    }

    /// Whether the same holds for reading it, and for explaining a model of it.
    pub fn is_tiny(&self) -> bool {
        self.is_small() && matches!(self, Self::Memory(batch) if batch.num_columns() <= 32)
    }

    pub fn input(&self) -> Input<'_> {
        match self {
            Self::File(path) => path.into(),
            Self::Memory(batch) => batch.into(),
        }
    }
}

fn read_stream(bytes: &[u8]) -> Result<RecordBatch, ArrowError> {
    let mut reader = StreamReader::try_new(bytes, None)?;
    reader.next().unwrap_or_else(|| Ok(RecordBatch::new_empty(reader.schema())))
}

/// Its values row by row, as `numpy.frombuffer` takes them.
pub fn doubles<'py>(py: Python<'py>, matrix: &Matrix) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(matrix.values()))
}
