//! Trained models that leave their sweep: as a file, applied to new rows, or as ONNX.

mod choose;
mod file;
mod onnx;
mod predict;

use std::path::Path;
use std::sync::Arc;

use physweep_compute::method::{Fit, Model, Saved};
use physweep_compute::task::Task;
use physweep_compute::task::table::Table;
use physweep_compute::{Refusal, Registry};

pub use predict::{Options, Prediction};

use self::file::Description;
use crate::data::{TABLE_TASK, TABLE_VERSION};
use crate::{Error, Replay};

/// A model with all that it needs to predict.
pub struct Trained {
    description: Description,
    task: Arc<dyn Task>,
    model: Box<dyn Model>,
}

impl Trained {
    /// `fit` came from the replayed trial's settings and this many rows.
    pub fn new(replay: &Replay, fit: Fit, train_rows: usize, registry: &Registry) -> Self {
        let (recipe, task) = (replay.recipe(), replay.sweep.plan.task.clone());
        let description = Description {
            format: file::FORMAT,
            task_version: registry.task(&task).map_or(TABLE_VERSION, |kind| kind.version),
            task,
            method: recipe.method.name.into(),
            method_version: recipe.version,
            trial: replay.trial.id.to_string(),
            train_rows,
            choice: fit.choice,
            warning: fit.warning,
            estimates: fit.fitted.iter().map(ToString::to_string).collect(),
            fitted: fit.fitted.into_iter().map(|it| (it.name, it.value)).collect(),
            table: recipe.source.dataset().and_then(|dataset| dataset.definition().cloned()),
        };
        Self { description, task: recipe.source.task.clone(), model: fit.model }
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
        file::encode(&self.description, &self.model.save())
    }

    pub fn to_onnx(&self) -> Result<Vec<u8>, Refusal> {
        let method = &self.description.method;
        let network = self.model.network().ok_or_else(|| {
            Refusal(format!("only a network can be written as ONNX, and the model of `{method}` is not one"))
        })?;
        onnx::encode(network, &*self.task)
    }

    fn restore(description: Description, model: &[u8], registry: &Registry) -> Result<Self, Refusal> {
        let Description { task: task_name, method: method_name, .. } = &description;
        let unknown = |kind, name| {
            Refusal(format!("this program has no {kind} `{name}`; use the one that made the model"))
        };
        let method = registry.method(method_name).ok_or_else(|| unknown("method", method_name))?;
        let (task, task_version): (Arc<dyn Task>, _) = match (registry.task(task_name), &description.table) {
            (Some(kind), _) => ((kind.task)(), kind.version),
            (None, Some(definition)) if task_name == TABLE_TASK => (
                Arc::new(Table::new(definition.clone()).map_err(|flaw| Refusal(flaw.message))?),
                TABLE_VERSION,
            ),
            (None, _) => return Err(unknown("task", task_name)),
        };
        if description.task_version > task_version || description.method_version > method.version {
            return Err(file::too_new());
        }
        if description.task_version < task_version {
            return Err(Refusal(format!(
                "it was fitted to version {} of the task `{task_name}`, whose prior or physics is another in \
                 version {task_version}; export it again",
                description.task_version
            )));
        }
        let saved = Saved { bytes: model, version: description.method_version, format: description.format };
        Ok(Self { model: (method.load)(saved)?, task, description })
    }
}
