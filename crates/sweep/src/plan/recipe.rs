//! How to compute one grid point at any seed, and the IDs that this gives.

use std::sync::Arc;

use physweep_compute::Refusal;
use physweep_compute::method::{Cost, Job, Learner, Method, Search};
use physweep_compute::rows::Rows;
use physweep_compute::setting::{Settings, Values};
use physweep_records::{Id, Phase, PlannedTrial};

use super::Source;
use crate::identity::Identity;
use crate::settings::{CURVE_POINTS, RETRAINS, TEST_SIZE, TRAIN_SIZE};

const DEFAULT_CURVE_POINTS: usize = 24;

pub struct Recipe {
    pub source: Arc<Source>,
    pub method: &'static Method,
    pub search: Option<Box<dyn Search>>,
    pub learner: Box<dyn Learner>,
    pub train_size: usize,
    pub test_size: usize,
    pub retrains: u32,
    curve_points: usize,
    search_cost: Cost,
    train_cost: Cost,
    /// What a search depends on, but for its seed: neither test rows nor its retraining's settings.
    search_id: Id,
    learner_id: Id,
    data_id: Id,
}

impl Recipe {
    /// Also gives every setting that was read, with its value or its default.
    pub(crate) fn new(
        source: Arc<Source>,
        method: &'static Method,
        given: &Values,
    ) -> Result<(Self, Values), Refusal> {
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

        let (of_search, of_learner) = (of_search.into_used(), of_learner.into_used());
        let identity = |kind| Identity::of(kind).text(method.name).number(method.version.into());
        let with_rows = |identity: Identity| identity.id(source.train_id).number(train_size as u64);
        let recipe = Self {
            search_cost: search
                .as_ref()
                .map(|search| search.cost(task, train_size))
                .transpose()?
                .unwrap_or_default(),
            train_cost: learner.cost(task, train_size)?,
            search_id: with_rows(identity("search").values(&of_search)).finish(),
            learner_id: identity("learner").values(&of_learner).finish(),
            data_id: with_rows(Identity::of("data")).id(source.test_id).number(test_size as u64).finish(),
            source: source.clone(),
            method,
            search,
            learner,
            train_size,
            test_size,
            retrains,
            curve_points,
        };
        let used = [source.settings.clone(), own.into_used(), of_search, of_learner];
        Ok((recipe, used.into_iter().flatten().collect()))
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

    pub(crate) fn id(&self) -> Id {
        Identity::of("recipe").id(self.search_id).id(self.learner_id).id(self.data_id).finish()
    }

    /// One trial for each retraining.
    pub(crate) fn trials(&self, cell: u32, seed: u64) -> impl Iterator<Item = PlannedTrial> {
        let seeded = move |id| Identity::of("seeded").id(id).number(seed).finish();
        let data_hash = seeded(self.data_id);
        let search = self.search.as_ref().map(|_| seeded(self.search_id));
        (0..self.retrains).map(move |retrain| {
            let identity = Identity::of("trial").id(self.learner_id).id(data_hash);
            let id = identity.id(search.unwrap_or_default()).number(retrain.into()).finish();
            PlannedTrial { cell, retrain, seed, id, data_hash, search }
        })
    }
}
