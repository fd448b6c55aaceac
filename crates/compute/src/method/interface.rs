//! What a method must provide, and what it is given.

use physweep_records::{Edge, Estimate, SearchOutcome};

use super::Saved;
use crate::Refusal;
use crate::net::Network;
use crate::rows::{Inputs, Matrix, Rows};
use crate::setting::{Setting, Settings};
use crate::task::Task;

/// Reads the settings that matter, or says why the task does not suit.
pub type Configure<T> = fn(&mut Settings, &dyn Task) -> Result<Box<T>, Refusal>;

/// An entry of the registry.
#[derive(Debug)]
pub struct Method {
    pub name: &'static str,
    /// Raise it whenever a result changes by a bit, so that old results are not mixed in.
    pub version: u32,
    pub help: &'static str,
    pub settings: &'static [&'static Setting],
    /// A job that runs first, and whose architecture the learner then trains.
    pub search: Option<Configure<dyn Search>>,
    pub learner: Configure<dyn Learner>,
    /// Reads what [`Model::save`] wrote, in this version of the method or any earlier one.
    pub load: Load,
}

type Load = fn(Saved) -> Result<Box<dyn Model>, Refusal>;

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
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, Refusal>;

    fn search(&self, job: Job) -> Result<SearchOutcome, Refusal>;
}

pub trait Learner: Send + Sync {
    /// Refuses a number of training rows that the learner cannot work with.
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, Refusal>;

    /// An earlier version of the method whose results these settings still give, to the bit.
    fn unchanged_since(&self) -> Option<u32> {
        None
    }

    /// Whether it has a learning curve. If not, `curve_points` is no part of its identity.
    fn has_curve(&self) -> bool {
        false
    }

    fn fit(&self, job: Job, observer: &mut dyn Observer) -> Result<Fit, Refusal>;
}

pub struct Fit {
    pub model: Box<dyn Model>,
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
    pub fn of(model: impl Model + 'static) -> Self {
        let model = Box::new(model);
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
}

pub trait Model: Send + Sync {
    /// A row's prediction does not depend on the rows beside it.
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Matrix;

    /// How far from each prediction this share of the targets should lie.
    fn margins(&self, _task: &dyn Task, _inputs: &Inputs, _share: f64) -> Option<Matrix> {
        None
    }

    fn parameter_count(&self) -> u64;

    /// The model as a graph, if it is nothing else.
    fn network(&self) -> Option<&Network> {
        None
    }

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
