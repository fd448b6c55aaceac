//! The report of made-up results, through the crate's public functions.

mod answer;
mod correction;
mod files;
mod numbers;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use physweep_records::{
    Axis, Cell, Column, Id, Layout, Plan, PlannedTrial, Results, Schema, SettingColumn, Status, TrialResult,
    Value, ValueType,
};

/// Methods `a` and `b` at `sizes`. `outcome` gets the label, the seed and the retraining.
fn results(sizes: &[i64], seeds: u64, outcome: impl Fn(&str, u64, u32) -> (Status, f64)) -> Results {
    let axis = |name: &str, values| Axis { name: name.into(), values };
    let mut plan = Plan {
        sweep: "made-up".into(),
        task: "table".into(),
        schema: Schema {
            columns: Vec::new(),
            inputs: 0,
            outputs: Vec::new(),
            layout: Layout::Values,
            metric: Column::new("rmse", "m"),
        },
        settings: vec![SettingColumn { name: "train_size".into(), value_type: ValueType::Integer }],
        axes: vec![
            axis("method", ["a", "b"].map(|label| Value::Text(label.into())).into()),
            axis("train_size", sizes.iter().copied().map(Value::Integer).collect()),
        ],
        cells: Vec::new(),
        seeds: (0..seeds).collect(),
        trials: Vec::new(),
        report: Default::default(),
        notes: vec!["Three rows were dropped.".into()],
    };
    let mut trials = std::collections::HashMap::new();
    for (method, label) in ["a", "b"].into_iter().enumerate() {
        for (position, &size) in sizes.iter().enumerate() {
            for (seed, retrain) in (0..seeds).flat_map(|seed| (0..3).map(move |retrain| (seed, retrain))) {
                let id = Id((plan.trials.len() as u128).to_be_bytes());
                let cell = plan.cells.len() as u32;
                plan.trials.push(PlannedTrial { cell, retrain, seed, id, data_hash: id, search: None });
                let (status, error) = outcome(label, seed, retrain);
                let message = (status == Status::Failed).then(|| "out of cheese".into());
                let result = TrialResult { status, message, test_error: Some(error), ..Default::default() };
                trials.extend((status != Status::Pending).then(|| (id, Box::new(result))));
            }
            plan.cells.push(Cell {
                id: Id::default(),
                coordinates: vec![method, position],
                method: "naive".into(),
                method_version: 1,
                label: label.into(),
                mismatch: "low".into(),
                mismatch_level: 0,
                settings: BTreeMap::from([("train_size", Value::Integer(size))]),
                parameters: Vec::new(),
                sampling: physweep_records::Sampling::Simulated,
            });
        }
    }
    let (searches, timings, samples, fields) = Default::default();
    Results { plan, trials, searches, timings, samples, fields, explanations: Vec::new(), predictions: None }
}

fn plain(label: &str, seed: u64, _: u32) -> (Status, f64) {
    (Status::Ok, seed as f64 + if label == "a" { 1.0 } else { 2.0 })
}

fn read(dir: &Path, name: &str) -> String {
    fs::read_to_string(dir.join(name)).unwrap()
}
