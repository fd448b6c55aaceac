//! A fitted model.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use physweep::compute::Value;
use physweep::{Cancel, Error, Regressor, Trained};
use physweep_sweep::data::parse_problem;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::json;

use crate::call::{REGISTRY, call, detached};
use crate::prior::{self, Raised};
use crate::table::{Table, doubles};

/// A fit that is expected to be this short would end in time for Ctrl-C even if it took 50 times as long.
const BRIEF_SECONDS: f64 = 0.02;

/// The predictions, the ends of their intervals, and which rows lie outside the training range.
type Predicted<'py> = (Bound<'py, PyByteArray>, Option<[Bound<'py, PyByteArray>; 2]>, Option<Vec<u8>>);

#[derive(FromPyObject)]
enum Scalar {
    Flag(bool),
    Integer(i64),
    Real(f64),
    Text(String),
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Flag(flag) => Self::Flag(flag),
            Scalar::Integer(integer) => Self::Integer(integer),
            Scalar::Real(real) => Self::Real(real),
            Scalar::Text(text) => Self::Text(text),
        }
    }
}

#[pyclass(frozen, module = "physweep._core")]
pub struct Model {
    trained: Arc<Trained>,
    raised: Raised,
}

#[pymethods]
impl Model {
    /// `problem` has a sweep file's `[data]`, `[prior]`, `[parameters]` and `[columns]`.
    #[staticmethod]
    fn fit(
        table: &Bound<PyAny>,
        problem: String,
        function: Option<&Bound<PyAny>>,
        method: String,
        settings: BTreeMap<String, Scalar>,
        seed: u64,
    ) -> PyResult<Self> {
        let (py, table, raised, cancel) =
            (table.py(), Table::new(table)?, Raised::default(), Cancel::default());
        let function = function.map(|it| prior::function(it, raised.clone())).transpose()?;
        let settings = settings.into_iter().map(|(name, value)| (name, value.into())).collect();
        // No estimate can tell how long a function takes.
        let (token, is_tiny) = (cancel.clone(), table.is_tiny() && function.is_none());
        let prepare = move || {
            let (mut definition, options) = parse_problem(&problem)?;
            definition.function = function;
            Regressor { definition, options, method, settings, seed }.prepare(table.input(), &REGISTRY)
        };
        let fit = || {
            let prepared = call(py, is_tiny, &cancel, prepare)?;
            call(py, is_tiny && prepared.expected_seconds < BRIEF_SECONDS, &cancel, move || {
                prepared.fit(&token)
            })
        };
        Ok(Self { trained: raised.or(fit())?.into(), raised })
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self {
            trained: detached(py, || Trained::read(&path, &REGISTRY))?.into(),
            raised: Raised::default(),
        })
    }

    /// A model's bytes lack its function, and how tables are read, which `problem` says.
    #[staticmethod]
    fn from_bytes(
        py: Python,
        bytes: &[u8],
        problem: Option<&str>,
        function: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let raised = Raised::default();
        let function = function.map(|it| prior::function(it, raised.clone())).transpose()?;
        let trained = detached(py, || {
            let mut trained = Trained::from_bytes_with(bytes, &REGISTRY, function)
                .map_err(|error| Error::Input(error.0))?;
            if let Some(problem) = problem {
                trained.reading = parse_problem(problem)?.1.reading;
                trained.reading.drop_bad_rows = false;
            }
            Ok(trained)
        })?;
        Ok(Self { trained: trained.into(), raised })
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.trained.to_bytes()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        detached(py, || self.trained.save(path))
    }

    fn predict<'py>(&self, table: &Bound<'py, PyAny>, share: Option<f64>) -> PyResult<Predicted<'py>> {
        let (py, table) = (table.py(), Table::new(table)?);
        let (trained, is_small) = (self.trained.clone(), table.is_small());
        let predict = move || trained.predict(table.input(), share);
        let found = self.raised.or(call(py, is_small, &Cancel::default(), predict))?;
        let intervals = found.intervals.map(|it| [doubles(py, &it.lower), doubles(py, &it.upper)]);
        let outside = found.outside.map(|flags| bytemuck::cast_slice(&flags).to_vec());
        Ok((doubles(py, &found.values), intervals, outside))
    }

    fn explain(&self) -> String {
        self.trained.explain()
    }

    fn warning(&self) -> Option<&str> {
        self.trained.warning()
    }

    fn output_count(&self) -> usize {
        self.trained.predictor.task().schema().outputs.len()
    }

    /// As JSON.
    fn describe(&self) -> String {
        let trained = &self.trained;
        json!({ "parameters": trained.parameters(), "explanations": trained.explanations() }).to_string()
    }
}
