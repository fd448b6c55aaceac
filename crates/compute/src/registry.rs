//! The tasks and methods that a program offers.

use std::collections::{BTreeMap, BTreeSet};

use crate::method::{self, Method};
use crate::setting::Setting;
use crate::task::{self, TaskKind};
use crate::{ComputeError, Result, pipeline};

/// [`Registry::default`] has the built-in ones; push more to add your own.
#[derive(Clone)]
pub struct Registry {
    pub tasks: Vec<TaskKind>,
    pub methods: Vec<Method>,
}

impl Default for Registry {
    fn default() -> Self {
        Self { tasks: task::built_in(), methods: method::built_in() }
    }
}

impl Registry {
    pub fn task(&self, name: &str) -> Option<&TaskKind> {
        self.tasks.iter().find(|task| task.name == name)
    }

    pub fn method(&self, name: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name)
    }

    /// Every setting that a task or a method can read, once: those that all methods have, and then the others by name.
    pub fn settings(&self) -> Vec<&Setting> {
        let by_name: BTreeMap<_, _> =
            self.declarations().map(|(_, setting)| (setting.name, setting)).collect();
        let (common, own): (Vec<_>, _) = by_name
            .into_values()
            .partition(|it| pipeline::SETTINGS.iter().any(|common| common.name == it.name));
        [common, own].concat()
    }

    /// Refuses two entries of one name, and two different settings of one name. `reserved` has the
    /// names that the caller uses itself.
    pub fn check(&self, reserved: &[&str]) -> Result<()> {
        let tasks = self.tasks.iter().map(|task| ("tasks", task.name));
        let tasks = tasks.chain([task::table::NAME, task::ode::NAME].map(|name| ("tasks", name)));
        let (mut names, mut settings) = (BTreeSet::new(), BTreeMap::new());
        for (kind, name) in tasks.chain(self.methods.iter().map(|method| ("methods", method.name))) {
            if !names.insert((kind, name)) {
                return Err(ComputeError(format!("two {kind} are called `{name}`")));
            }
        }
        for (owner, setting) in self.declarations() {
            let (name, (first_owner, first)) =
                (setting.name, *settings.entry(setting.name).or_insert((owner, setting)));
            if reserved.contains(&name) {
                return Err(ComputeError(format!(
                    "`{owner}` has a setting `{name}`, but physweep uses that name"
                )));
            }
            if (first.help, first.range()) != (setting.help, setting.range()) {
                return Err(ComputeError(format!(
                    "`{first_owner}` and `{owner}` have different settings called `{name}`"
                )));
            }
        }
        Ok(())
    }

    /// Each setting with the name of what declares it.
    fn declarations(&self) -> impl Iterator<Item = (&str, &Setting)> {
        let of_tasks = self.tasks.iter().map(|task| (task.name, &*task.settings));
        let of_methods = self.methods.iter().map(|method| (method.name, &*method.settings));
        let owners = [("physweep", pipeline::SETTINGS)].into_iter().chain(of_tasks).chain(of_methods);
        owners.flat_map(|(owner, settings)| settings.iter().map(move |setting| (owner, setting)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setting::Kind;

    #[test]
    fn a_setting_can_be_shared_but_its_name_cannot() {
        let with = |name: &str, setting: Setting| {
            let mut registry = Registry::default();
            let method = Method { name: crate::setting::intern(name), ..registry.methods[0].clone() };
            registry.methods.push(method.with_settings(&[&setting]));
            registry.check(&["seed"]).map_err(|error| error.0)
        };
        let hidden = **Registry::default().settings().iter().find(|it| it.name == "hidden").unwrap();
        assert_eq!(with("mine", hidden), Ok(()));
        assert_eq!(with("linear", hidden).unwrap_err(), "two methods are called `linear`");
        let clash = with("mine", Setting { kind: Kind::Flag, ..hidden }).unwrap_err();
        assert_eq!(clash, "`naive` and `mine` have different settings called `hidden`");
        assert!(
            with("mine", Setting { name: "seed", ..hidden }).unwrap_err().contains("physweep uses that name")
        );
    }
}
