//! The tasks and methods that a program offers.

use crate::method::{self, Method};
use crate::setting::Setting;
use crate::task::{self, TaskKind};

/// [`Registry::default`] has the built-in ones; push more to add your own.
#[derive(Clone, Debug)]
pub struct Registry {
    pub tasks: Vec<&'static TaskKind>,
    pub methods: Vec<&'static Method>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { tasks: task::BUILT_IN.to_vec(), methods: method::BUILT_IN.to_vec() }
    }
}

impl Registry {
    pub fn task(&self, name: &str) -> Option<&'static TaskKind> {
        self.tasks.iter().copied().find(|task| task.name == name)
    }

    pub fn method(&self, name: &str) -> Option<&'static Method> {
        self.methods.iter().copied().find(|method| method.name == name)
    }

    /// Every setting that a task or a method declares, once, by name.
    pub fn settings(&self) -> Vec<&'static Setting> {
        let of_tasks = self.tasks.iter().flat_map(|task| task.settings);
        let of_methods = self.methods.iter().flat_map(|method| method.settings);
        let mut settings: Vec<_> = of_tasks.chain(of_methods).copied().collect();
        settings.sort_by_key(|setting| setting.name);
        settings.dedup_by_key(|setting| setting.name);
        settings
    }
}
