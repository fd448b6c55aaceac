//! What a learner and its model must provide, and what they are given.

mod saved;

use std::any::Any;

use physweep_records::{Edge, Estimate, SearchOutcome};

pub use saved::{Saved, decode};

use crate::data::rows::{Inputs, Matrix, Rows};
use crate::task::Task;
use crate::{Cancel, ParallelMap, Result};

/// What a search or a learner works from. Test rows are not among it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub task: &'a dyn Task,
    pub train: &'a Rows,
    pub seed: u64,
    /// Which retraining of a search this is, from 0.
    pub retrain: u64,
    /// What the method's search found.
    pub architecture: Option<&'a str>,
    /// How many points of a learning curve or a search to log. It steers nothing.
    pub curve_points: usize,
    /// Once it is set, the job should end soon. Whatever it then returns is thrown away.
    pub cancel: &'a Cancel,
    /// For folds, and other work whose parts are independent.
    pub parallel: &'a ParallelMap,
}

/// What a job is expected to take, counted from its settings alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Nanoseconds on a typical core with AVX2.
    pub nanoseconds: f64,
    /// Beside the rows themselves.
    pub bytes: f64,
}

pub trait Search: Send + Sync {
    /// Refuses a number of training rows that the search cannot work with.
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost>;

    fn search(&self, job: Job) -> Result<SearchOutcome>;
}

pub trait Learner: Send + Sync {
    /// Refuses a number of training rows that the learner cannot work with.
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost>;

    /// An earlier version of the method whose results these settings still give, to the bit.
    fn unchanged_since(&self) -> Option<u32> {
        None
    }

    /// Whether it has a learning curve. If not, `curve_points` is no part of its identity.
    fn has_curve(&self) -> bool {
        false
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit>;
}

/// A model, and what was found in fitting it.
pub struct Fit<M = Box<dyn Model>> {
    pub model: M,
    /// The loss stopped being finite.
    pub diverged: bool,
    /// What the user must know about a fit that still gave a model, such as that it did not converge.
    pub warning: Option<String>,
    pub epochs_run: Option<u64>,
    /// The prior's parameters, where the method fits them.
    pub fitted: Vec<Estimate>,
    /// What the method chose for itself.
    pub choice: Option<String>,
    /// The graph, where the user wrote it.
    pub edges: Vec<Edge>,
}

impl Fit {
    pub fn of(model: impl Model) -> Self {
        Self::new(Box::new(model))
    }
}

impl<M> Fit<M> {
    pub fn new(model: M) -> Self {
        Self {
            model,
            diverged: false,
            warning: None,
            epochs_run: None,
            fitted: Vec::new(),
            choice: None,
            edges: Vec::new(),
        }
    }

    pub fn map<N>(self, change: impl FnOnce(M) -> N) -> Fit<N> {
        let Self { model, diverged, warning, epochs_run, fitted, choice, edges } = self;
        Fit { model: change(model), diverged, warning, epochs_run, fitted, choice, edges }
    }
}

pub trait Model: Any + Send + Sync {
    /// A row's prediction does not depend on the rows beside it, unless they are samples of one run.
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix>;

    /// How far from each prediction this share of the targets should lie.
    fn margins(&self, _task: &dyn Task, _inputs: &Inputs, _share: f64) -> Result<Option<Matrix>> {
        Ok(None)
    }

    /// Whether it looks at the inputs themselves. If not, it needs only the columns that the prior does.
    fn reads_inputs(&self) -> bool {
        true
    }

    fn parameter_count(&self) -> u64;

    /// What a model file holds of it.
    fn save(&self) -> Vec<u8>;

    /// The same bytes on every machine. Their hash is the trial's `model_hash`.
    fn fingerprint(&self) -> Vec<u8> {
        self.save()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub epoch: u64,
    pub step: u64,
    pub train_loss: f64,
}

/// Watches a training. It returns nothing, so what it sees of test rows can steer nothing.
pub trait Observer {
    fn observe(&mut self, progress: Progress, model: &dyn Model);
}

pub struct Unobserved;

impl Observer for Unobserved {
    fn observe(&mut self, _: Progress, _: &dyn Model) {}
}
