//! What the report says of what was learnt, and of the prediction intervals.

use physweep_records::{Correction, Explanation, InputEffect, Sampling};
use physweep_report::{build, correction_figure, terminal_table, write_tables};

use crate::{plain, read, results};

fn explanations(input: &str) -> Vec<Explanation> {
    let effect = |name: &str, importance, levels: &[&str]| InputEffect {
        name: name.into(),
        importance,
        levels: levels.iter().map(|&level| level.into()).collect(),
        points: (0..30).map(|row| [f64::from(row % 3), f64::from(row % 3 + row % 4)]).collect(),
        curve: [0.0, 1.0, 2.0].map(|at| Correction { at, mean: at + 1.5, margin: Some(1.4) }).into(),
    };
    let inputs = vec![effect(input, 0.7, &[]), effect("hull", 0.3, &["keel", "<flat>", "twin"])];
    vec![
        Explanation { output: "drag".into(), inputs, ..Explanation::default() },
        Explanation { output: "lift".into(), offset: 0.25, ..Explanation::default() },
    ]
}

#[test]
fn the_figure_is_that_of_the_best_method_with_physics_at_the_largest_size() {
    let mut results = results(&[16, 8], 2, plain);
    // The method `a` has the lower error, but no physics.
    results.plan.cells[2..].iter_mut().for_each(|cell| cell.method = "gp".into());
    let firsts = results.plan.trials.iter().filter(|trial| (trial.seed, trial.retrain) == (0, 0));
    results.explanations = firsts.map(|it| (it.id, explanations(&format!("speed{}", it.cell)))).collect();
    let dir = tempfile::tempdir().unwrap();
    write_tables(&results, dir.path()).unwrap();
    build(dir.path()).unwrap();

    let direct = correction_figure(&explanations("speed2"), "svg").unwrap().unwrap();
    let figure = read(dir.path(), "figures/correction.svg");
    assert!(figure.as_bytes() == direct, "the table must keep all that the figure shows");
    let places = [">speed2<", ">&#60;flat&#62;<", "0.250"].map(|text| figure.find(text).expect(text));
    assert!(places.is_sorted());
}

#[test]
fn the_extension_chooses_the_format() {
    let file = |extension| correction_figure(&explanations("speed"), extension).map(Result::unwrap);
    assert!(file("PNG").unwrap().starts_with(b"\x89PNG") && file("pdf").unwrap().starts_with(b"%PDF"));
    assert_eq!(file("jpg"), None);
    assert!(correction_figure(&[], "png").unwrap().is_ok());
}

#[test]
fn coverage_far_from_the_promise_is_a_warning_unless_few_rows_explain_it() {
    let summary = |coverage, test_rows: usize| {
        let mut results = results(&[8], 3, plain);
        results
            .plan
            .cells
            .iter_mut()
            .for_each(|it| it.sampling = Sampling::Fixed { train_rows: 8, test_rows });
        for trial in results.trials.values_mut() {
            (trial.coverage, trial.test_rows) = (Some(coverage), Some(test_rows as u64));
        }
        let dir = tempfile::tempdir().unwrap();
        write_tables(&results, dir.path()).unwrap();
        terminal_table(dir.path()).unwrap()
    };
    assert!(summary(0.7, 100).contains("intervals of a are too narrow: on average they hold 70%"));
    assert!(summary(1.0, 100).contains("intervals of b are wider than they need be"));
    for (coverage, test_rows) in [(0.87, 10_000), (0.75, 8)] {
        assert!(!summary(coverage, test_rows).contains("90% intervals of"));
    }
}
