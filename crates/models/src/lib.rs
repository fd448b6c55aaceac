//! Models outside any sweep: fitted to a user's table, applied to another, and saved as a model file
//! or as ONNX.
//!
//! ```
//! use physweep_models::Regressor;
//! use physweep_tables::columns;
//!
//! let measured = columns([("speed", vec![1.0, 2.0, 3.0]), ("drag", vec![3.0, 12.0, 27.0])]);
//! let regressor = Regressor::new(&["speed"], "drag", "a * speed^2").parameter("a", 1.0);
//! let model = regressor.method("calibrated").fit(&measured)?;
//! let predicted = model.predict(&columns([("speed", vec![10.0])]), None)?;
//! assert!((predicted.values.row(0)[0] - 300.0).abs() < 1e-9);
//! # Ok::<(), physweep_records::Error>(())
//! ```

mod columns;
mod contents;
mod cores;
mod explanation;
mod file;
mod free_run;
mod layout;
mod measured;
mod onnx;
mod predict;
mod regressor;
pub mod rows;
mod runs;

use std::any::Any;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use physweep_compute::learner::{Fit, Saved};
use physweep_compute::pipeline::{CorrectedFormula, Predictor, Preparation};
use physweep_compute::rows::Rows;
use physweep_compute::task::Task;
use physweep_compute::task::ode::{self, Ode};
use physweep_compute::task::table::{NAME as TABLE_TASK, PriorFunction, Table, VERSION as TABLE_VERSION};
use physweep_compute::{ComputeError, Registry};
use physweep_records::{Error, Estimate, Explanation};
use physweep_tables::{Request, write_atomically};

pub use contents::FileContents;
pub use cores::all_cores;
pub use layout::{DataOptions, Layout};
pub use measured::{FileRows, INDEPENDENT};
pub use predict::{Prediction, Predictions};
pub use regressor::{PreparedFit, Regressor};

use self::file::Description;
use self::predict::Needs;

/// What a model was fitted to, and by which method.
pub struct Metadata {
    pub task: String,
    pub task_version: u32,
    pub method: String,
    pub method_version: u32,
    /// The ID of the trial whose settings it has. It is empty for a model that was fitted outside a sweep.
    pub trial: String,
    /// The columns and formulas, where the task is a user's table.
    pub table: Option<Arc<Table>>,
}

/// A model with all that it needs to predict.
pub struct Trained {
    description: Description,
    pub predictor: Predictor,
    /// How [`Trained::predict`] reads a table.
    pub reading: Request,
    table: Option<Arc<Table>>,
    needs: Needs,
}

impl Trained {
    pub fn new(metadata: Metadata, fit: Fit<Predictor>, train: &Rows) -> Result<Self, ComputeError> {
        let mut explanations =
            if metadata.table.is_some() { fit.model.explain(train, &fit.fitted)? } else { Vec::new() };
        CorrectedFormula { task: fit.model.task(), fitted: &fit.fitted }.add_points(train, &mut explanations);
        explanations.iter_mut().for_each(explanation::aggregate);
        let equations = fit.model.task().dynamics().map(|ode| ode.definition().clone());
        let description = Description {
            format: file::FORMAT,
            task: metadata.task,
            task_version: metadata.task_version,
            method: metadata.method,
            method_version: metadata.method_version,
            trial: metadata.trial,
            train_rows: train.len(),
            choice: fit.choice,
            warning: fit.warning,
            estimates: fit.fitted.iter().map(ToString::to_string).collect(),
            fitted: fit.fitted.iter().map(|it| (it.label(), it.value)).collect(),
            parameters: fit.fitted,
            table: metadata.table.as_ref().map(|table| table.definition().clone()),
            equations,
            explanations,
            preparation: fit.model.preparation.state.clone(),
        };
        Self::assemble(description, fit.model, metadata.table)
    }

    fn assemble(
        description: Description,
        predictor: Predictor,
        table: Option<Arc<Table>>,
    ) -> Result<Self, ComputeError> {
        let needs = Needs::of(&predictor, table.as_deref())?;
        Ok(Self { description, predictor, reading: Request::default(), table, needs })
    }

    pub fn read(path: &Path, registry: &Registry) -> Result<Self, Error> {
        let restored = file::read(path).and_then(|bytes| Self::from_bytes(&bytes, registry));
        restored.map_err(|cause| Error::Input(format!("{}: {cause}", path.display())))
    }

    /// Writes a model file. It replaces an earlier model file, and nothing else.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        if self.table.as_ref().is_some_and(|table| table.definition().function.is_some()) {
            return Err(Error::Input(
                "its prior is a function, and a model file holds no code. Write the prior as a formula, or \
                 in Python keep the model with `pickle`"
                    .into(),
            ));
        }
        let path = path.as_ref();
        physweep_tables::check_vacant(path, Self::is_at)?;
        write_atomically(path, |file| file.write_all(&self.to_bytes()))
    }

    /// The prior's parameters as the method fitted them.
    pub fn parameters(&self) -> Vec<Estimate> {
        let Description { parameters, fitted, .. } = &self.description;
        let bare =
            |(name, &value): (&String, &f64)| Estimate { name: name.clone(), value, ..Estimate::default() };
        if parameters.is_empty() { fitted.iter().map(bare).collect() } else { parameters.clone() }
    }

    /// What it learnt of each output. Only a model of a user's table has any.
    pub fn explanations(&self) -> &[Explanation] {
        &self.description.explanations
    }

    /// What the user must know about its fit, such as that it did not converge.
    pub fn warning(&self) -> Option<&str> {
        self.description.warning.as_deref()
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
        if self.predictor.task().dynamics().is_some() {
            return Err(ComputeError::new("a model of equations of motion cannot be written as ONNX"));
        }
        let network = (&*self.predictor.model as &dyn Any).downcast_ref().ok_or_else(|| {
            ComputeError(format!(
                "only a network can be written as ONNX, and the model of `{method}` is not one"
            ))
        })?;
        onnx::encode(network, &self.predictor.preparation, &self.needs.derivation)
    }

    /// Reads what [`Trained::to_bytes`] gave.
    pub fn from_bytes(bytes: &[u8], registry: &Registry) -> Result<Self, ComputeError> {
        Self::from_bytes_with(bytes, registry, None)
    }

    /// The same for a model whose prior is a `function`, which its bytes lack.
    pub fn from_bytes_with(
        bytes: &[u8],
        registry: &Registry,
        function: Option<PriorFunction>,
    ) -> Result<Self, ComputeError> {
        let (mut description, model) = file::decode(bytes)?;
        if let Some(definition) = &mut description.table {
            definition.function = function;
        }
        let Description { task: task_name, method: method_name, .. } = &description;
        let unknown = |kind, name| {
            ComputeError(format!("this program has no {kind} `{name}`; use the one that made the model"))
        };
        let method = registry.method(method_name).ok_or_else(|| unknown("method", method_name))?;
        let table = description.table.clone().filter(|_| task_name == TABLE_TASK).map(Table::new);
        let table = table.transpose().map_err(ComputeError::new)?.map(Arc::new);
        let (task, task_version): (Arc<dyn Task>, _) = match (registry.task(task_name), &table) {
            (Some(kind), _) => (kind.task.clone(), kind.version),
            (None, Some(table)) => (table.clone(), TABLE_VERSION),
            (None, None) => {
                let equations = description.equations.clone().ok_or_else(|| unknown("task", task_name))?;
                (Arc::new(Ode::new(equations).map_err(ComputeError::new)?), ode::VERSION)
            }
        };
        let method = method.for_task(&*task)?;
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
        let predictor = Predictor { preparation, model: (method.load)(saved)? };
        Self::assemble(description, predictor, table)
    }
}
