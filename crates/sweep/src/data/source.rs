//! Where a trial's rows come from: a simulator, or the user's files.

use std::sync::{Arc, OnceLock};

use physweep_compute::ComputeError;
use physweep_compute::rows::{Inputs, Rows};
use physweep_compute::setting::{Settings, Values};
use physweep_compute::task::table::Table;
use physweep_compute::task::{Part, Plane, Simulator, Task, TaskKind, simulate};
use physweep_records::Id;

use super::{Dataset, ODE_TASK, ODE_VERSION, TABLE_TASK, TABLE_VERSION};
use crate::identity::Identity;

/// A task at one level of mismatch.
pub struct DataSource {
    pub task: Arc<dyn Task>,
    /// The simulator's settings, defaults included.
    pub settings: Values,
    /// The default `train_size` and `test_size`.
    pub sizes: (usize, usize),
    /// Hashes of all that the training rows and the test rows depend on, apart from seed and size.
    pub(crate) ids: [Id; 2],
    /// The hashes as a results folder of format 1 made them.
    pub(crate) format_1_ids: [Id; 2],
    origin: Origin,
    plane: OnceLock<Option<(Plane, Inputs)>>,
}

/// Makes the given number of a seed's training or test rows.
type RowFunction = dyn Fn(u64, Part, usize) -> Result<Rows, ComputeError> + Send + Sync;

enum Origin {
    Function(Arc<Table>, Box<RowFunction>),
    Simulator(Box<dyn Simulator>),
    Files(Arc<Dataset>),
}

impl DataSource {
    pub(crate) fn simulated(kind: &TaskKind, given: &Values) -> Result<Self, ComputeError> {
        let mut settings = Settings::new(given);
        let origin = Origin::Simulator((kind.simulator)(&mut settings)?);
        let settings = settings.into_used();
        let id =
            Identity::of("simulator").text(kind.name).number(kind.version.into()).values(&settings).finish();
        Ok(Self {
            task: kind.task.clone(),
            settings,
            sizes: kind.sizes,
            ids: [id; 2],
            format_1_ids: [id; 2],
            origin,
            plane: OnceLock::new(),
        })
    }

    pub(crate) fn from_files(kind: Option<&TaskKind>, dataset: Arc<Dataset>) -> Self {
        let own =
            if dataset.table().is_some() { (TABLE_TASK, TABLE_VERSION) } else { (ODE_TASK, ODE_VERSION) };
        let (name, version) = kind.map_or(own, |kind| (kind.name, kind.version));
        let id = |content| Identity::of("files").text(name).number(version.into()).id(content).finish();
        Self {
            task: dataset.task().clone(),
            settings: Values::new(),
            sizes: dataset.sizes(),
            ids: dataset.hashes().map(id),
            format_1_ids: dataset.format_1_hashes().map(id),
            origin: Origin::Files(dataset),
            plane: OnceLock::new(),
        }
    }

    /// A user's own problem, with the user's own code to make its rows.
    pub(crate) fn of_function(
        table: Arc<Table>,
        settings: Values,
        sizes: (usize, usize),
        id: Id,
        rows: Box<RowFunction>,
    ) -> Self {
        let (task, origin) = (table.clone(), Origin::Function(table, rows));
        Self { task, settings, sizes, ids: [id; 2], format_1_ids: [id; 2], origin, plane: OnceLock::new() }
    }

    /// The problem, where users' code makes its rows. Reading a results folder must never ask for those.
    pub(crate) fn table_of_function(&self) -> Option<&Arc<Table>> {
        if let Origin::Function(table, _) = &self.origin { Some(table) } else { None }
    }

    pub fn dataset(&self) -> Option<&Arc<Dataset>> {
        match &self.origin {
            Origin::Simulator(_) | Origin::Function(..) => None,
            Origin::Files(dataset) => Some(dataset),
        }
    }

    pub fn keeps_predictions(&self) -> bool {
        self.dataset().is_some_and(|dataset| dataset.keeps_predictions)
    }

    pub fn train(&self, seed: u64, size: usize) -> Result<Rows, ComputeError> {
        match &self.origin {
            Origin::Simulator(simulator) => simulate(&*self.task, &**simulator, seed, Part::Train, size),
            Origin::Function(_, rows) => rows(seed, Part::Train, size),
            Origin::Files(dataset) => dataset.train(seed, size),
        }
    }

    pub fn test(&self, seed: u64, size: usize) -> Result<Arc<Rows>, ComputeError> {
        match &self.origin {
            Origin::Simulator(simulator) => {
                simulate(&*self.task, &**simulator, seed, Part::Test, size).map(Arc::new)
            }
            Origin::Function(_, rows) => rows(seed, Part::Test, size).map(Arc::new),
            Origin::Files(dataset) => dataset.test(seed, size),
        }
    }

    /// The plane on which a classifier's decisions are shown, and its rows as a model takes them.
    pub(crate) fn plane(&self) -> Option<&(Plane, Inputs)> {
        let Origin::Simulator(simulator) = &self.origin else { return None };
        let with_inputs = |plane: Plane| {
            let inputs = self.task.inputs(plane.x.clone()).ok()?;
            Some((plane, inputs))
        };
        self.plane.get_or_init(|| simulator.plane().and_then(with_inputs)).as_ref()
    }
}
