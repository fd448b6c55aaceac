//! How to compute one grid point at any seed.

use std::sync::Arc;

use physweep_compute::Refusal;
use physweep_compute::method::{Cost, Job, Learner, Method, Search};
use physweep_compute::rows::Rows;
use physweep_compute::setting::{Settings, Values};
use physweep_records::{Phase, PlannedTrial};

use super::signature::{RowsUsed, SettingsRead};
use super::{Provenance, Signature, Source, format_1};
use crate::settings::{CURVE_POINTS, RETRAINS, TEST_SIZE, TRAIN_SIZE};

const DEFAULT_CURVE_POINTS: usize = 24;

pub struct Recipe {
    pub source: Arc<Source>,
    pub method: &'static Method,
    pub search: Option<Box<dyn Search>>,
    pub learner: Box<dyn Learner>,
    pub train_size: usize,
    pub test_size: usize,
    /// The version of the method that gives these settings' results in this program.
    pub version: u32,
    /// Names its trials as the program did that the sweep stands for.
    pub signature: Signature,
    /// Whether this program has the same method, and whether it draws the same rows.
    has_same_method: bool,
    pub has_same_rows: bool,
    curve_points: usize,
    search_cost: Cost,
    train_cost: Cost,
}

impl Recipe {
    /// `cell` is its position among the sweep's grid points.
    pub(crate) fn new(
        source: Arc<Source>,
        method: &'static Method,
        given: &Values,
        provenance: &Provenance,
        cell: usize,
    ) -> Result<Self, Refusal> {
        let task = &*source.task;
        let [mut own, mut of_search, mut of_learner] = [(); 3].map(|()| Settings::new(given));
        let train_size = own.count(&TRAIN_SIZE, source.sizes.0);
        let test_size = own.count(&TEST_SIZE, source.sizes.1);
        let search = method.search.map(|configure| configure(&mut of_search, task)).transpose()?;
        let learner = (method.learner)(&mut of_learner, task)?;

        let (mut retrains, mut curve_points) = (1, 0);
        if search.is_some() {
            retrains = own.count(&RETRAINS, 1) as u32;
            curve_points = of_search.count(&CURVE_POINTS, DEFAULT_CURVE_POINTS);
        }
        if learner.has_curve() {
            curve_points = of_learner.count(&CURVE_POINTS, DEFAULT_CURVE_POINTS);
        }
        let mut read = SettingsRead {
            of_rows: source.settings.clone().into_iter().chain(own.into_used()).collect(),
            of_search: of_search.into_used(),
            of_learner: of_learner.into_used(),
        };
        let version = learner.unchanged_since().unwrap_or(method.version);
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
            search_cost: search
                .as_ref()
                .map(|search| search.cost(task, train_size))
                .transpose()?
                .unwrap_or_default(),
            train_cost: learner.cost(task, train_size)?,
            has_same_method: (signature.search, signature.learner) == (today.search, today.learner),
            has_same_rows: signature.data == today.data,
            signature: signature.clone(),
            source: source.clone(),
            method,
            search,
            learner,
            train_size,
            test_size,
            version,
            curve_points,
        })
    }

    /// Whether this program would give its trials the same results.
    pub fn is_current(&self) -> bool {
        self.has_same_method && self.has_same_rows
    }

    /// What the search or the learner is handed.
    pub fn job<'a>(
        &'a self,
        trial: &PlannedTrial,
        train: &'a Rows,
        architecture: Option<&'a str>,
    ) -> Job<'a> {
        // A search serves all its retrainings, so it must not know which of them asked for it.
        let retrain = architecture.map_or(0, |_| trial.retrain.into());
        let (task, curve_points) = (&*self.source.task, self.curve_points);
        Job { task, train, seed: trial.seed, retrain, architecture, curve_points }
    }

    /// The method's own count, and what making and scoring the rows takes.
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
        let per_point = if self.search.is_some() { 512 } else { 64 };
        (self.curve_points * per_point) as f64
    }

    /// One trial for each retraining.
    pub(crate) fn trials(&self, cell: u32, seed: u64) -> impl Iterator<Item = PlannedTrial> {
        self.signature.trials(cell, seed, self.search.is_some())
    }
}
