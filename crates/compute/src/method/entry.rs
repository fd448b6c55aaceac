//! A method as an entry of the registry.

use std::sync::Arc;

use crate::Result;
use crate::learner::{Learner, Model, Saved, Search};
use crate::setting::{Setting, Settings, intern};
use crate::task::Task;

/// Reads the settings that matter, or says why the task does not suit. It may own any state.
pub trait Configure<T: ?Sized>:
    Fn(&mut Settings, &dyn Task) -> Result<Box<T>> + Send + Sync + 'static
{
}

impl<T: ?Sized, F: Fn(&mut Settings, &dyn Task) -> Result<Box<T>> + Send + Sync + 'static> Configure<T>
    for F
{
}

type Load = dyn Fn(Saved) -> Result<Box<dyn Model>> + Send + Sync;

#[derive(Clone)]
pub struct Method {
    pub name: &'static str,
    /// Raise it whenever a result changes by a bit, so that old results are not mixed in.
    pub version: u32,
    pub help: &'static str,
    pub settings: Arc<[Setting]>,
    /// Whether it learns from the training rows. If not, it gets the task just as it is.
    pub learns: bool,
    /// Whether its own learner takes the runs of equations of motion.
    pub takes_runs: bool,
    /// A job that runs first, and whose architecture the learner then trains.
    pub search: Option<Arc<dyn Configure<dyn Search>>>,
    pub learner: Arc<dyn Configure<dyn Learner>>,
    /// Reads what [`Model::save`] wrote, in this version of the method or any earlier one.
    pub load: Arc<Load>,
}

impl Method {
    pub fn new(
        name: &str,
        version: u32,
        help: &str,
        learner: impl Fn(&mut Settings, &dyn Task) -> Result<Box<dyn Learner>> + Send + Sync + 'static,
        load: impl Fn(Saved) -> Result<Box<dyn Model>> + Send + Sync + 'static,
    ) -> Self {
        let (name, help, learner, load) = (intern(name), intern(help), Arc::new(learner), Arc::new(load));
        Self {
            name,
            version,
            help,
            settings: Arc::new([]),
            learns: true,
            takes_runs: false,
            search: None,
            learner,
            load,
        }
    }

    /// The method as it applies to `task`. Equations of motion have their own implementation of each name.
    pub fn for_task(&self, task: &dyn Task) -> Result<Self> {
        if task.dynamics().is_some() && !self.takes_runs {
            super::dynamics::counterpart(self)
        } else {
            Ok(self.clone())
        }
    }

    /// Declares further settings, which a sweep's grid can then vary.
    pub fn with_settings(self, settings: &[&Setting]) -> Self {
        Self { settings: self.settings.iter().chain(settings.iter().copied()).copied().collect(), ..self }
    }

    pub fn with_search(
        self,
        search: impl Fn(&mut Settings, &dyn Task) -> Result<Box<dyn Search>> + Send + Sync + 'static,
    ) -> Self {
        Self { search: Some(Arc::new(search)), ..self }
    }
}
