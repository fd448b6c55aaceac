//! A task with a simulator, as an entry of the registry.

use std::sync::Arc;

use super::{Simulator, Task};
use crate::Result;
use crate::setting::{Setting, Settings, intern};

type MakeSimulator = dyn Fn(&mut Settings) -> Result<Box<dyn Simulator>> + Send + Sync;

#[derive(Clone)]
pub struct TaskKind {
    pub name: &'static str,
    /// Raise it whenever the rows, the prior or the physics change a bit.
    pub version: u32,
    pub help: &'static str,
    pub settings: Arc<[Setting]>,
    /// The default `train_size` and `test_size`.
    pub sizes: (usize, usize),
    pub task: Arc<dyn Task>,
    /// Not called where the rows come from files, so its settings then count as unused.
    pub simulator: Arc<MakeSimulator>,
}

impl TaskKind {
    /// Both `task` and `simulator` may own any state.
    pub fn new(
        name: &str,
        version: u32,
        help: &str,
        task: impl Task + 'static,
        simulator: impl Fn(&mut Settings) -> Result<Box<dyn Simulator>> + Send + Sync + 'static,
    ) -> Self {
        let (name, help, task, simulator) = (intern(name), intern(help), Arc::new(task), Arc::new(simulator));
        Self { name, version, help, settings: Arc::new([]), sizes: (32, 512), task, simulator }
    }

    /// Declares the simulator's settings, which a sweep's grid can then vary.
    pub fn with_settings(self, settings: &[&Setting]) -> Self {
        Self { settings: settings.iter().copied().copied().collect(), ..self }
    }

    pub fn with_sizes(self, train_size: usize, test_size: usize) -> Self {
        Self { sizes: (train_size, test_size), ..self }
    }
}
