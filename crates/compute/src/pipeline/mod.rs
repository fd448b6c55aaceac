//! The one path from training rows to predictions, which every caller takes.

mod explanation;
mod predictor;
mod preparation;
#[cfg(test)]
mod tests;
mod without_physics;

use std::sync::Arc;

use physweep_records::SearchOutcome;

pub use explanation::CorrectedFormula;
pub use predictor::{Intervals, Predictor};
pub use preparation::{Preparation, PreparationState};

use crate::data::rows::Rows;
use crate::learner::{Cost, Fit, Job, Learner, Model, Observer, Progress, Search};
use crate::method::{Method, SUBSTEPS};
use crate::setting::{Kind, Setting, Settings, Values};
use crate::task::Task;
use crate::{Cancel, ComputeError, ParallelMap, Result, Value};

const CURVE_POINTS: Setting = Setting::new(
    "curve_points",
    Kind::Integer(0, 10_000),
    "How many points of a learning curve or a search are logged",
);
pub const PHYSICS: Setting = Setting::new(
    "physics",
    Kind::Flag,
    "Whether the learner gets the prior; `false` shows what the data alone give",
);
const DEFAULT_CURVE_POINTS: usize = 24;

/// The settings that any method can have.
pub const SETTINGS: &[Setting] = &[CURVE_POINTS, PHYSICS, SUBSTEPS];

/// A method, configured for a task.
pub struct Pipeline {
    preparation: Preparation,
    search: Option<Box<dyn Search>>,
    learner: Box<dyn Learner>,
    curve_points: usize,
    /// The version of the method that gives these settings' results.
    pub version: u32,
    /// The settings that the search read, and those that the learner read, defaults included.
    pub search_settings: Values,
    pub learner_settings: Values,
}

/// What a fit depends on beside its rows and settings, how it can be stopped, and where it may run.
#[derive(Clone, Default)]
pub struct FitOptions<'a> {
    pub seed: u64,
    /// Which retraining of a search this is, from 0.
    pub retrain: u64,
    /// What the method's search found on the same rows. Without it, the search is run first.
    pub architecture: Option<&'a str>,
    pub cancel: Cancel,
    /// A sweep leaves it serial, since its trials keep the cores busy.
    pub parallel: ParallelMap,
}

impl Pipeline {
    pub fn new(task: Arc<dyn Task>, method: &Method, given: &Values) -> Result<Self> {
        let method = &method.for_task(&*task)?;
        let [mut of_search, mut of_learner] = [(); 2].map(|()| Settings::new(given));
        // Only `false` is noted as read, so that trials with physics keep their stored IDs.
        let without_physics = method.learns && given.get(PHYSICS.name) == Some(&Value::Flag(false));
        if without_physics {
            [&mut of_search, &mut of_learner]
                .into_iter()
                .for_each(|settings| _ = settings.flag(&PHYSICS, true));
        }
        let logarithmic = method.learns && task.logarithmic().is_some();
        let preparation =
            Preparation::new(task, PreparationState { without_physics, logarithmic, ..Default::default() });
        let task = &*preparation.learner_task;
        let explain = |error| {
            if without_physics { ComputeError(format!("with `physics = false`, {error}")) } else { error }
        };
        let search = method
            .search
            .as_ref()
            .map(|configure| configure(&mut of_search, task))
            .transpose()
            .map_err(explain)?;
        let learner = (method.learner)(&mut of_learner, task).map_err(explain)?;
        let mut curve_points = 0;
        for (logs, settings) in [(search.is_some(), &mut of_search), (learner.has_curve(), &mut of_learner)] {
            if logs {
                curve_points = settings.count(&CURVE_POINTS, DEFAULT_CURVE_POINTS);
            }
        }
        Ok(Self {
            version: learner.unchanged_since().unwrap_or(method.version),
            search_settings: of_search.into_used(),
            learner_settings: of_learner.into_used(),
            preparation,
            search,
            learner,
            curve_points,
        })
    }

    pub fn has_search(&self) -> bool {
        self.search.is_some()
    }

    pub fn curve_points(&self) -> usize {
        self.curve_points
    }

    /// Of the search and of the training. It refuses a number of rows that they cannot work with.
    pub fn costs(&self, rows: usize) -> Result<[Cost; 2]> {
        let of_search = self
            .search
            .as_ref()
            .map(|search| search.cost(&*self.preparation.learner_task, rows))
            .transpose()?;
        Ok([of_search.unwrap_or_default(), self.learner.cost(&*self.preparation.learner_task, rows)?])
    }

    /// `None` if the method has no search. One search serves all its retrainings.
    pub fn search(&self, train: &Rows, options: &FitOptions) -> Result<Option<SearchOutcome>> {
        let Some(search) = &self.search else { return Ok(None) };
        let train = self.preparation.fitted(&train.inputs.x).rows(train)?;
        let outcome = search.search(Job { retrain: 0, architecture: None, ..self.job(&train, options) })?;
        options.cancel.check().map(|()| Some(outcome))
    }

    pub fn fit(&self, train: &Rows, options: &FitOptions) -> Result<Fit<Predictor>> {
        self.fit_with_curve(train, options, 0, &mut |_, _| {})
    }

    /// `observe` sees the model at each point of its learning curve, and can steer nothing.
    pub fn fit_observed(
        &self,
        train: &Rows,
        options: &FitOptions,
        observe: &mut dyn FnMut(Progress, Predictor<&dyn Model>),
    ) -> Result<Fit<Predictor>> {
        self.fit_with_curve(train, options, self.curve_points, observe)
    }

    fn fit_with_curve(
        &self,
        train: &Rows,
        options: &FitOptions,
        curve_points: usize,
        observe: &mut dyn FnMut(Progress, Predictor<&dyn Model>),
    ) -> Result<Fit<Predictor>> {
        self.costs(train.len())?;
        let found = if options.architecture.is_none() { self.search(train, options)? } else { None };
        if found.as_ref().is_some_and(|found| found.diverged) {
            return Err(ComputeError::new("its search diverged"));
        }
        let architecture = options.architecture.or(found.as_ref().map(|found| found.architecture.as_str()));
        let preparation = Arc::new(self.preparation.fitted(&train.inputs.x));
        let train = preparation.rows(train)?;
        let mut observer = Forward(|progress, model: &dyn Model| {
            observe(progress, Predictor { preparation: preparation.clone(), model })
        });
        let fit = self
            .learner
            .fit(Job { architecture, curve_points, ..self.job(&train, options) }, &mut observer)?;
        options.cancel.check()?;
        Ok(fit.map(|model| Predictor { preparation, model }))
    }

    fn job<'a>(&'a self, train: &'a Rows, options: &'a FitOptions) -> Job<'a> {
        let FitOptions { seed, retrain, architecture, ref cancel, ref parallel } = *options;
        Job {
            task: &*self.preparation.learner_task,
            train,
            seed,
            retrain,
            architecture,
            curve_points: self.curve_points,
            cancel,
            parallel,
        }
    }
}

struct Forward<F>(F);

impl<F: FnMut(Progress, &dyn Model)> Observer for Forward<F> {
    fn observe(&mut self, progress: Progress, model: &dyn Model) {
        self.0(progress, model);
    }
}
