//! The report of made-up results, through the crate's public functions.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use physweep_records::{
    Axis, Cell, Column, Id, Layout, Plan, PlannedTrial, Results, Schema, SettingColumn, Status, TrialResult,
    Value, ValueType,
};
use physweep_report::{Error, build, terminal_table, write_tables};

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
    Results { plan, trials, searches, timings, samples, fields }
}

fn plain(label: &str, seed: u64, _: u32) -> (Status, f64) {
    (Status::Ok, seed as f64 + if label == "a" { 1.0 } else { 2.0 })
}

fn read(dir: &Path, name: &str) -> String {
    fs::read_to_string(dir.join(name)).unwrap()
}

#[test]
fn retrainings_are_one_seed_and_divergence_ranks_worst() {
    let dir = tempfile::tempdir().unwrap();
    let outcome = |label: &str, seed, retrain| match (label, seed, retrain) {
        ("a", 0, 0) | ("a", 1, 0 | 1) => (Status::Diverged, 0.0),
        ("a", 3, 2) => (Status::Failed, 0.0),
        ("a", 4, 2) => (Status::Pending, 0.0),
        _ => (Status::Ok, f64::from(retrain + 1)),
    };
    write_tables(&results(&[8], 5, outcome), dir.path()).unwrap();
    // The seeds of `a` score 3, ∞ and 2.
    assert_eq!(
        terminal_table(dir.path()).unwrap(),
        "made-up: test rmse (m), median of 5 seeds\n\
         a  (1d 1f 1m) 3.00\n\
         b             2.00*\n\n\
         *: there are too few seeds for any test to reject, so only the lowest median is marked.\n\
         Counts of seeds: d diverged (ranked worst), f failed, m missing.\n\
         Three rows were dropped.\n"
    );
}

#[test]
fn empty_failed_and_diverged_sweeps_say_what_is_missing() {
    let cases = [
        (Status::Pending, "4 of 4 runs (a, b) are missing"),
        (Status::Failed, "12 trials failed with: out of cheese"),
        (Status::Diverged, "4 of 4 runs (a, b) diverged"),
    ];
    for (status, words) in cases {
        let dir = tempfile::tempdir().unwrap();
        write_tables(&results(&[8, 16], 1, |_, _, _| (status, f64::NAN)), dir.path()).unwrap();
        let page = fs::read_to_string(build(dir.path()).unwrap()).unwrap();
        assert!(page.contains("No method has a finite error") && page.contains(words), "{status:?}");
    }
}

#[test]
fn a_new_plan_leaves_nothing_stale_and_keeps_the_users_files() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write_tables(&results(&[8, 16], 6, plain), dir).unwrap();
    build(dir).unwrap();
    assert!(read(dir, "report.html").contains("a leads in all 2 settings"));
    assert!(read(dir, "tables/errors.md").contains("| a | **3.50** [1.50, 5.50] |"));
    fs::write(dir.join("figures/mine.svg"), "mine").unwrap();
    fs::create_dir(dir.join(".staging-of-a-killed-run")).unwrap();

    write_tables(&results(&[8], 6, plain), dir).unwrap();
    assert!(!dir.join("report.html").exists() && !dir.join(".staging-of-a-killed-run").exists());
    build(dir).unwrap();
    assert!(!dir.join("figures/winners.png").exists() && !dir.join("tables/rows-needed.csv").exists());
    assert_eq!(read(dir, "figures/mine.svg"), "mine");
}

#[test]
fn runs_at_once_never_show_a_mix() {
    let dir = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for seeds in [2, 3] {
            let (dir, results) = (dir.path(), results(&[8], seeds, plain));
            scope.spawn(move || {
                for _ in 0..10 {
                    write_tables(&results, dir).unwrap();
                    terminal_table(dir).unwrap();
                }
            });
        }
    });
}

#[test]
fn tables_that_are_missing_damaged_or_of_two_plans_are_refused() {
    let [dir, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let refusal = || match build(dir.path()) {
        Err(error @ Error::Read { .. }) => error.to_string(),
        other => panic!("{other:?}"),
    };
    assert!(refusal().contains("summary.parquet"));
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 0);

    write_tables(&results(&[8], 2, plain), dir.path()).unwrap();
    write_tables(&results(&[8], 3, plain), other.path()).unwrap();
    fs::copy(other.path().join("curves.parquet"), dir.path().join("curves.parquet")).unwrap();
    assert!(refusal().contains("curves.parquet: it is of another plan"));
    fs::write(dir.path().join("scores.parquet"), "torn").unwrap();
    assert!(refusal().contains("scores.parquet"));
}
