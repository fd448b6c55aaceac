//! A Python function as a prior.

use std::sync::{Arc, Mutex};

use physweep::compute::rows::Matrix;
use physweep::compute::task::table::PriorFunction;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::table::doubles;

/// The exception that the function raised. The library sees NaN in its place, and so does every
/// later call until the exception is taken.
#[derive(Clone, Default)]
pub struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    /// The function's exception comes before whatever the library made of its NaN.
    pub fn or<T>(&self, outcome: PyResult<T>) -> PyResult<T> {
        self.slot(Option::take).map_or(outcome, Err)
    }

    fn slot<T>(&self, access: impl FnOnce(&mut Option<PyErr>) -> T) -> T {
        access(&mut self.0.lock().expect("no holder panics"))
    }
}

/// `prior` is a `physweep._prior.FunctionPrior`.
pub fn function(prior: &Bound<PyAny>, raised: Raised) -> PyResult<PriorFunction> {
    let (arguments, outputs): (_, usize) =
        (prior.getattr("arguments")?.extract()?, prior.getattr("outputs")?.extract()?);
    let prior = prior.clone().unbind();
    let call = move |arguments: &Matrix| {
        let size = arguments.height() * outputs;
        let attempt = |py: Python| {
            let values =
                prior.bind(py).call1((doubles(py, arguments),))?.extract::<PyBuffer<f64>>()?.to_vec(py)?;
            if values.len() == size {
                Ok(values)
            } else {
                Err(PyValueError::new_err("the prior has a wrong shape"))
            }
        };
        let values =
            (size > 0 && raised.slot(|it| it.is_none())).then(|| Python::try_attach(attempt)).flatten();
        let values = values.and_then(|it| it.map_err(|error| raised.slot(|slot| slot.replace(error))).ok());
        Matrix::new(arguments.height(), outputs, values.unwrap_or_else(|| vec![f64::NAN; size]))
    };
    Ok(PriorFunction { arguments, call: Arc::new(call) })
}
