//! How to compute one grid point at any seed.

use std::sync::Arc;

use physweep_compute::ComputeError;
use physweep_compute::learner::Cost;
use physweep_compute::method::Method;
use physweep_compute::pipeline::Pipeline;
use physweep_compute::setting::{Settings, Values};
use physweep_records::{Phase, PlannedTrial};

use super::format_1;
use crate::data::DataSource;
use crate::settings::{RETRAINS, TEST_SIZE, TRAIN_SIZE};
use crate::signature::{Provenance, RowsUsed, SettingsRead, Signature};

pub struct CellConfig {
    pub source: Arc<DataSource>,
    pub method: &'static str,
    pub pipeline: Pipeline,
    pub train_size: usize,
    pub test_size: usize,
    /// The source of its trials' IDs. For a stored sweep it is that of the program which ran the sweep.
    pub signature: Signature,
    /// Whether this program has the same method, and whether it draws the same rows.
    has_same_method: bool,
    pub has_same_rows: bool,
    search_cost: Cost,
    train_cost: Cost,
}

impl CellConfig {
    /// `cell` is its position among the sweep's grid points.
    pub(crate) fn new(
        source: Arc<DataSource>,
        method: &Method,
        given: &Values,
        provenance: &Provenance,
        cell: usize,
    ) -> Result<Self, ComputeError> {
        let task = &*source.task;
        let mut own = Settings::new(given);
        let train_size = own.count(&TRAIN_SIZE, source.sizes.0);
        let test_size = own.count(&TEST_SIZE, source.sizes.1);
        let pipeline = Pipeline::new(source.task.clone(), method, given)?;
        let retrains = if pipeline.has_search() { own.count(&RETRAINS, 1) as u32 } else { 1 };
        let mut read = SettingsRead {
            of_rows: source.settings.clone().into_iter().chain(own.into_used()).collect(),
            of_search: pipeline.search_settings.clone(),
            of_learner: pipeline.learner_settings.clone(),
        };
        let (version, [search_cost, train_cost]) = (pipeline.version, pipeline.costs(train_size)?);
        let rows = RowsUsed { ids: source.ids, sizes: [train_size, test_size] };
        let today = Signature::new(method.name, version, read.clone(), rows, retrains);
        let signature = match provenance {
            Provenance::ThisProgram => &today,
            Provenance::Stored(signatures) => signatures.get(cell).unwrap_or(&today),
            Provenance::Format1 => {
                let version = format_1::restore(method.name, given, task, &mut read).unwrap_or(version);
                &Signature::new(
                    method.name,
                    version,
                    read,
                    RowsUsed { ids: source.format_1_ids, ..rows },
                    retrains,
                )
            }
        };
        Ok(Self {
            search_cost,
            train_cost,
            has_same_method: (signature.search, signature.learner) == (today.search, today.learner),
            has_same_rows: signature.data == today.data,
            signature: signature.clone(),
            source: source.clone(),
            method: method.name,
            pipeline,
            train_size,
            test_size,
        })
    }

    /// Whether this program would give its trials the same results.
    pub fn is_current(&self) -> bool {
        self.has_same_method && self.has_same_rows
    }

    /// The method's own predicted cost, plus that of making and scoring the rows.
    pub fn cost(&self, phase: Phase) -> Cost {
        let (own, rows) = match phase {
            Phase::Search => (self.search_cost, self.train_size),
            Phase::Train => (self.train_cost, self.train_size + self.test_size),
        };
        let schema = self.source.task.schema();
        // Targets, priors and predictions.
        let values = (rows * (schema.columns.len() + 3 * schema.outputs.len())) as f64;
        let nanoseconds = own.nanoseconds + 5000.0 + 200.0 * rows as f64 + 3.0 * values;
        Cost { nanoseconds, bytes: own.bytes + 8.0 * values }
    }

    /// Roughly what one finished trial takes in memory, with its search.
    pub(crate) fn result_bytes(&self) -> f64 {
        let per_point = if self.pipeline.has_search() { 512 } else { 64 };
        let predicted = if self.source.keeps_predictions() {
            self.test_size * self.source.task.schema().outputs.len()
        } else {
            0
        };
        (self.pipeline.curve_points() * per_point + 25 * predicted) as f64
    }

    /// One trial for each retraining.
    pub(crate) fn trials(&self, cell: u32, seed: u64) -> impl Iterator<Item = PlannedTrial> {
        self.signature.trials(cell, seed, self.pipeline.has_search())
    }
}
