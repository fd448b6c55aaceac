//! What the crate's tests share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use crate::data::rows::{Matrix, Rows};
use crate::learner::{Job, Model, Saved};
use crate::setting::{Settings, Values};
use crate::task::{Part, Task, simulate};
use crate::{Cancel, Registry, Value};

pub fn task(name: &str) -> Arc<dyn Task> {
    Registry::default().task(name).unwrap().task.clone()
}

/// Training rows at the task's default settings.
pub fn simulated(name: &str, seed: u64, count: usize) -> Rows {
    simulated_with(name, "", seed, count)
}

pub fn simulated_with(name: &str, settings: &str, seed: u64, count: usize) -> Rows {
    let kind = Registry::default().task(name).unwrap().clone();
    let simulator = (kind.simulator)(&mut Settings::new(&values(settings))).unwrap();
    simulate(&*task(name), &*simulator, seed, Part::Train, count).unwrap()
}

pub fn job<'a>(task: &'a dyn Task, train: &'a Rows) -> Job<'a> {
    static NEVER: LazyLock<Cancel> = LazyLock::new(Cancel::default);
    static SERIAL: LazyLock<crate::ParallelMap> = LazyLock::new(Default::default);
    Job {
        task,
        train,
        seed: 0,
        retrain: 0,
        architecture: None,
        curve_points: 0,
        cancel: &NEVER,
        parallel: &SERIAL,
    }
}

pub fn shared(file: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../../shared/data", file].iter().collect()
}

/// The PhysicsNAS authors' rows, with all their columns by name.
pub struct Released {
    pub rows: Rows,
    pub records: Vec<HashMap<String, f64>>,
}

pub fn released(name: &str, part: &str) -> Released {
    let mut reader = csv::Reader::from_path(shared(&format!("released/{name}-{part}.csv"))).unwrap();
    let records: Vec<HashMap<String, f64>> = reader.deserialize().map(Result::unwrap).collect();
    let task = task(name);
    let [x, y] = [&task.schema().columns, &task.schema().outputs].map(|columns| {
        Matrix::from_fn(records.len(), columns.len(), |row, at| records[row][&columns[at].name])
    });
    Released { rows: Rows::new(task.inputs(x).unwrap(), y), records }
}

/// Property tests that try the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// Settings, written as `name=value name=value`.
pub fn values(text: &str) -> Values {
    let registry = Registry::default();
    let settings = registry.settings();
    let value = |(name, text): (&str, &str)| {
        let setting = settings.iter().find(|setting| setting.name == name).unwrap();
        (setting.name, setting.check(&text.parse().map_or(Value::Text(text.into()), Value::Real)).unwrap())
    };
    text.split_whitespace().map(|pair| value(pair.split_once('=').unwrap())).collect()
}

/// A model as it is after it has been saved and read again.
pub fn reloaded(method: &str, model: &dyn Model) -> Box<dyn Model> {
    let method = Registry::default().method(method).unwrap().clone();
    (method.load)(Saved { bytes: &model.save(), version: method.version, format: 2 }).unwrap()
}
