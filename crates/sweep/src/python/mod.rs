//! Users' Python code in a sweep: estimators and simulators, run in worker processes.
//!
//! A results folder keeps a [`Code`] for each import path that its sweep names. Reading the folder
//! therefore needs no Python, and runs nothing.

pub(crate) mod method;
mod runs;
pub(crate) mod simulator;
mod worker;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use physweep_compute::{Cancel, ComputeError, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::method::NO_MODEL_FILE;
use self::simulator::Keyword;
use self::worker::Pool;

/// The name of the method and of the task.
pub const NAME: &str = "python";

static INTERPRETER: OnceLock<PathBuf> = OnceLock::new();

thread_local! {
    /// Ends a simulator's call on this thread. Rows are asked for without a cancel token of their own.
    pub(crate) static CANCEL: RefCell<Cancel> = RefCell::default();
}

/// Says that this process is the Python package, in this interpreter. Workers and Slurm jobs run in it too.
pub fn set_interpreter(program: PathBuf) {
    INTERPRETER.get_or_init(|| program);
}

pub(crate) fn interpreter() -> Option<&'static Path> {
    INTERPRETER.get().map(PathBuf::as_path)
}

/// What planning needs to know of an estimator or a simulator.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Code {
    /// A hash of its source.
    hash: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    keywords: Vec<Keyword>,
}

/// The Python code of one sweep, and the processes that run it.
pub(crate) struct Python {
    pool: Arc<Pool>,
    /// By import path.
    known: Mutex<BTreeMap<String, Code>>,
    is_stored: bool,
}

impl Python {
    /// `path` has the folders to import from, and `stored` what a results folder knows. It starts no process yet.
    pub fn new(path: impl Iterator<Item = PathBuf>, stored: Option<BTreeMap<String, Code>>) -> Self {
        Self {
            pool: Pool::new(path.filter_map(|folder| std::path::absolute(folder).ok()).collect()).into(),
            is_stored: stored.is_some(),
            known: stored.unwrap_or_default().into(),
        }
    }

    /// All that has been asked for with [`Python::code`].
    pub fn known(&self) -> BTreeMap<String, Code> {
        lock(&self.known).clone()
    }

    /// `role` is "estimator" or "simulator". It imports the code, unless the sweep is a results folder's own.
    fn code(&self, role: &str, name: &str) -> Result<Code> {
        if let Some(code) = lock(&self.known).get(name) {
            return Ok(code.clone());
        }
        if self.is_stored {
            return Err(ComputeError(format!("the folder has no record of `{name}`")));
        }
        let request = json!({ "call": "describe", "role": role, "name": name });
        let (reply, _) = self.pool.lease()?.call(request, &[], &Cancel::default())?;
        let code: Code = serde_json::from_value(reply).map_err(ComputeError::new)?;
        lock(&self.known).insert(name.into(), code.clone());
        Ok(code)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}
