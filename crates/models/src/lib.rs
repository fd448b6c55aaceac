//! Trained models outside any sweep: saved as a model file or as ONNX, read back, and applied to a
//! user's table.
//!
//! ```
//! use physweep_compute::Registry;
//! use physweep_models::Trained;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("drag.model");
//! std::fs::write(&path, "speed,drag")?;
//! let error = Trained::read(&path, &Registry::default()).err().expect("a table is no model");
//! assert!(error.to_string().contains("it is not a model file"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod onnx;
mod predict;
pub mod rows;

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use physweep_compute::learner::{Fit, Saved};
use physweep_compute::pipeline::{Predictor, Preparation};
use physweep_compute::task::Task;
use physweep_compute::task::table::{Definition, NAME as TABLE_TASK, Table, VERSION as TABLE_VERSION};
use physweep_compute::{ComputeError, Registry};
use physweep_records::Error;

pub use predict::{Options, Prediction};

use self::file::Description;

/// What a model was fitted to, and by which method.
pub struct Metadata {
    pub task: String,
    pub task_version: u32,
    pub method: String,
    pub method_version: u32,
    /// The ID of the trial whose settings it has. It is empty for a model that was fitted outside a sweep.
    pub trial: String,
    pub train_rows: usize,
    /// The columns and formulas, where the task is a user's table.
    pub table: Option<Definition>,
}

/// A model with all that it needs to predict.
pub struct Trained {
    description: Description,
    pub predictor: Predictor,
}

impl Trained {
    pub fn new(metadata: Metadata, fit: Fit<Predictor>) -> Self {
        let description = Description {
            format: file::FORMAT,
            task: metadata.task,
            task_version: metadata.task_version,
            method: metadata.method,
            method_version: metadata.method_version,
            trial: metadata.trial,
            train_rows: metadata.train_rows,
            choice: fit.choice,
            warning: fit.warning,
            estimates: fit.fitted.iter().map(ToString::to_string).collect(),
            fitted: fit.fitted.into_iter().map(|it| (it.label(), it.value)).collect(),
            table: metadata.table,
            preparation: fit.model.preparation.state.clone(),
        };
        Self { description, predictor: fit.model }
    }

    pub fn read(path: &Path, registry: &Registry) -> Result<Self, Error> {
        let restored =
            file::read(path).and_then(|(description, model)| Self::restore(description, &model, registry));
        restored.map_err(|cause| Error::Input(format!("{}: {cause}", path.display())))
    }

    /// Whether a file begins as a model file does.
    pub fn is_at(path: &Path) -> bool {
        file::open(path).is_ok()
    }

    /// Whether a file is ONNX that this program wrote.
    pub fn is_onnx_at(path: &Path) -> bool {
        std::fs::read(path).is_ok_and(|bytes| onnx::is_ours(&bytes))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        file::encode(&self.description, &self.predictor.model.save())
    }

    pub fn to_onnx(&self) -> Result<Vec<u8>, ComputeError> {
        let method = &self.description.method;
        let network = (&*self.predictor.model as &dyn Any).downcast_ref().ok_or_else(|| {
            ComputeError(format!(
                "only a network can be written as ONNX, and the model of `{method}` is not one"
            ))
        })?;
        onnx::encode(network, self.predictor.task())
    }

    fn restore(description: Description, model: &[u8], registry: &Registry) -> Result<Self, ComputeError> {
        let Description { task: task_name, method: method_name, .. } = &description;
        let unknown = |kind, name| {
            ComputeError(format!("this program has no {kind} `{name}`; use the one that made the model"))
        };
        let method = registry.method(method_name).ok_or_else(|| unknown("method", method_name))?;
        let (task, task_version): (Arc<dyn Task>, _) = match (registry.task(task_name), &description.table) {
            (Some(kind), _) => (kind.task.clone(), kind.version),
            (None, Some(definition)) if task_name == TABLE_TASK => (
                Arc::new(Table::new(definition.clone()).map_err(|flaw| ComputeError(flaw.message))?),
                TABLE_VERSION,
            ),
            (None, _) => return Err(unknown("task", task_name)),
        };
        if description.task_version > task_version || description.method_version > method.version {
            return Err(file::too_new());
        }
        if description.task_version < task_version {
            return Err(ComputeError(format!(
                "it was fitted to version {} of the task `{task_name}`, whose prior or physics is another in \
                 version {task_version}; export it again",
                description.task_version
            )));
        }
        let saved = Saved { bytes: model, version: description.method_version, format: description.format };
        let preparation = Preparation::new(task, description.preparation.clone()).into();
        Ok(Self { predictor: Predictor { preparation, model: (method.load)(saved)? }, description })
    }
}
