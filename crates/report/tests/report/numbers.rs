//! What the report says of the results.

use std::fs;

use physweep_records::{Estimate, Results, Sampling, Status, TestBlock};
use physweep_report::{build, terminal_table, write_tables};

use crate::{plain, read, results};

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
         Three rows were dropped.\n\n\
         b has the lowest error, but that could be chance.\n  \
         Its median test rmse (m) with 8 training rows is 2.00 (95% interval: 2.00 to 2.00).\n  \
         It uses no physics.\n  \
         This rests on 5 seeds, of which some failed or are missing. A test among these methods needs at least 6.\n"
    );
}

#[test]
fn empty_failed_and_diverged_sweeps_say_what_is_missing() {
    let cases = [
        (Status::Pending, "4 of 4 runs (a and b) are missing"),
        (Status::Failed, "12 trials failed with: out of cheese"),
        (Status::Diverged, "4 of 4 runs (a and b) diverged"),
    ];
    for (status, words) in cases {
        let dir = tempfile::tempdir().unwrap();
        write_tables(&results(&[8, 16], 1, |_, _, _| (status, f64::NAN)), dir.path()).unwrap();
        let page = fs::read_to_string(build(dir.path()).unwrap().page.unwrap()).unwrap();
        assert!(page.contains("No method has a finite error") && page.contains(words), "{status:?}");
    }
}

pub fn summary(results: &Results) -> String {
    let dir = tempfile::tempdir().unwrap();
    write_tables(results, dir.path()).unwrap();
    terminal_table(dir.path()).unwrap()
}

#[test]
fn identical_seeds_win_only_by_their_test_rows() {
    // The error of `a` is 1 in every block, and that of `b` is 1.1 give or take `swing`.
    let stars = |swing: f64| {
        let mut results = results(&[8], 20, |label, _, _| (Status::Ok, if label == "a" { 1.0 } else { 1.1 }));
        let sampling = Sampling::Fixed { train_rows: 8, test_rows: 10 };
        results.plan.cells.iter_mut().for_each(|cell| cell.sampling = sampling);
        for trial in results.trials.values_mut() {
            let error = trial.test_error.unwrap();
            let swing = |block| if error == 1.0 { 0.0 } else { [swing, -swing][block as usize % 2] };
            trial.test_blocks =
                (0..10).map(|block| TestBlock { block, rows: 1, error: error + swing(block) }).collect();
            (trial.train_rows, trial.test_rows) = (Some(8), Some(10));
        }
        summary(&results).lines().filter(|line| line.ends_with('*')).count()
    };
    assert_eq!([stars(0.5), stars(0.05)], [2, 1]);
}

#[test]
fn messages_flags_and_diverged_seeds_stand_beside_fitted_values() {
    let mut results = results(&[8], 3, |label, seed, retrain| match (label, seed) {
        ("a", 0) => (Status::Diverged, 0.0),
        _ => plain(label, seed, retrain),
    });
    for planned in results.plan.trials.iter().filter(|planned| planned.cell == 0) {
        let trial = results.trials.get_mut(&planned.id).unwrap();
        let (standard_error, at_bound) = (Some(0.012), Some(planned.seed == 1));
        trial.fitted = vec![Estimate {
            name: "k".into(),
            value: 3.0,
            standard_error,
            at_bound,
            identified: Some(true),
            level: None,
        }];
        trial.message = Some("the fit did not converge".into());
    }
    let dir = tempfile::tempdir().unwrap();
    write_tables(&results, dir.path()).unwrap();
    build(dir.path()).unwrap();
    for text in [summary(&results), read(dir.path(), "report.html")] {
        assert!(text.contains("In 6 trials of a: the fit did not converge."), "{text}");
        assert!(text.contains("In 3 trials of a: k is on a bound."), "{text}");
    }
    let table = read(dir.path(), "tables/fitted1.md");
    assert!(
        table.contains("| 3.000 ± 0.012; is on a bound in 1 of 3 seeds; diverged in 1 of 3 seeds |"),
        "{table}"
    );
}

#[test]
fn hundreds_of_levels_make_one_table_and_one_warning() {
    let mut results = results(&[8], 2, plain);
    let fit = |level: Option<u32>| Estimate {
        name: "k".into(),
        value: level.map_or(0.5, f64::from),
        at_bound: Some(level.is_some()),
        level: level.map(|level| format!("site {level}")),
        ..Estimate::default()
    };
    let fitted: Vec<Estimate> = [None].into_iter().chain((0..300).map(Some)).map(fit).collect();
    results.trials.values_mut().for_each(|trial| trial.fitted.clone_from(&fitted));
    let dir = tempfile::tempdir().unwrap();
    write_tables(&results, dir.path()).unwrap();
    let summary = build(dir.path()).unwrap().summary;
    assert_eq!(summary.matches("of a: some level of k is on a bound").count(), 1, "{summary}");
    assert!(read(dir.path(), "tables/fitted1.md").contains("| a | 0.500 |"));
    assert!(read(dir.path(), "tables/fitted1-levels.csv").contains("\nsite 299,b,299,"));
    assert!(!dir.path().join("tables/fitted2.csv").exists());
}

#[test]
fn a_long_choice_is_whole_in_the_csv_file() {
    let (mut results, choice) = (results(&[8], 1, plain), "a kernel, ".repeat(200) + "the end");
    results.trials.values_mut().for_each(|trial| trial.choice = Some(choice.clone()));
    let dir = tempfile::tempdir().unwrap();
    write_tables(&results, dir.path()).unwrap();
    build(dir.path()).unwrap();
    assert!(read(dir.path(), "tables/choices.csv").contains(&choice));
}
