//! The extension module `physweep._core`: conversions between Python and the library, and no logic.
//! `python/physweep/_core.pyi` has its types.
#![cfg(feature = "binding")]

mod call;
mod model;
mod prior;
mod sweep;
mod table;

#[pyo3::pymodule(name = "_core")]
mod module {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::call::{InputError, RunError};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::sweep::{Sweep, summary_table};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let interpreter: Option<PathBuf> = module.py().import("sys")?.getattr("executable")?.extract()?;
        interpreter.into_iter().for_each(physweep_sweep::python::set_interpreter);
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Runs the command line, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> PyResult<u8> {
        crate::call::detached(py, || Ok(physweep::main_with(arguments, &crate::call::REGISTRY)))
    }
}
