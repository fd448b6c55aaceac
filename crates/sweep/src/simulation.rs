//! Simulated rows outside a sweep: the very ones that its trials get at the same seed.

use std::sync::Arc;

use physweep_compute::Registry;
use physweep_compute::rows::Rows;
use physweep_compute::setting::{Settings, Values};
use physweep_compute::task::{Part, Task, TaskKind, simulate};
use physweep_records::Value;
use physweep_tables::unknown;

use crate::Error;
use crate::limits::check_memory;

pub struct Simulation<'a> {
    pub task: &'a str,
    /// Each as `name=value`.
    pub settings: &'a [String],
    pub seed: u64,
    pub part: Part,
    /// `None`: the task's default size.
    pub rows: Option<usize>,
}

impl Simulation<'_> {
    pub fn run(&self, registry: &Registry) -> Result<(Arc<dyn Task>, Rows), Error> {
        let names = registry.tasks.iter().map(|task| task.name);
        let kind = registry.task(self.task).ok_or_else(|| Error::Input(unknown("task", self.task, names)))?;
        let given: Values = self.settings.iter().map(|text| setting(kind, text)).collect::<Result<_, _>>()?;
        let simulator =
            (kind.simulator)(&mut Settings::new(&given)).map_err(|error| Error::Input(error.0))?;

        let task = kind.task.clone();
        let schema = task.schema();
        let count = self.rows.unwrap_or(if self.part == Part::Train { kind.sizes.0 } else { kind.sizes.1 });
        check_memory(8.0 * count as f64 * (schema.columns.len() + 2 * schema.outputs.len()) as f64)
            .map_err(|needed| Error::Input(format!("{count} rows need {needed}")))?;
        Ok((
            task.clone(),
            simulate(&*task, &*simulator, self.seed, self.part, count)
                .map_err(|error| Error::Failed(error.0))?,
        ))
    }
}

fn setting(kind: &TaskKind, text: &str) -> Result<(&'static str, Value), Error> {
    let malformed =
        || Error::Input(format!("a setting is written name=value, such as drag=0.5, not `{text}`"));
    let (name, value) = text.split_once('=').ok_or_else(malformed)?;
    let (name, value) = (name.trim(), value.trim());
    let names = kind.settings.iter().map(|setting| setting.name);
    let setting = kind.settings.iter().find(|setting| setting.name == name);
    let setting =
        setting.ok_or_else(|| Error::Input(unknown(&format!("{} setting", kind.name), name, names)))?;
    let parsed = value.parse().map(Value::Real).ok().or(value.parse().map(Value::Flag).ok());
    let checked = setting.check(&parsed.unwrap_or_else(|| Value::Text(value.into())));
    Ok((setting.name, checked.map_err(|error| Error::Input(error.0))?))
}
