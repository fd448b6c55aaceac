//! The first answer says what the tests show, and no more.

use physweep_records::{Axis, Results, SettingColumn, Status, Value, ValueType};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::numbers::summary;
use crate::results;

/// `a` runs `auto` and has an error of 1. `b` runs `method`, and has each seed's entry of `errors`.
fn against(method: &str, errors: &[f64]) -> Results {
    let outcome =
        |label: &str, seed: u64, _| (Status::Ok, if label == "a" { 1.0 } else { errors[seed as usize] });
    let mut results = results(&[8], errors.len() as u64, outcome);
    results.plan.cells[0].method = "auto".into();
    results.plan.cells[1].method = method.into();
    results.plan.settings.push(SettingColumn { name: "physics".into(), value_type: ValueType::Flag });
    results
}

fn assert_says(results: &Results, sentences: &[&str]) {
    let text = summary(results);
    assert!(sentences.iter().all(|sentence| text.contains(sentence)), "{sentences:?}\n{text}");
}

#[test]
fn a_gap_is_significant_unclear_or_untested() {
    let margin = "Against the physics alone (b, the formula as given), its error is 50% lower.";
    // All of seven seeds agree with a chance of 2 / 2⁷.
    let clear = ["Use a: it beats every other method.", margin, "The gap is significant (p ≤ 0.016)."];
    assert_says(&against("prior", &[2.0; 7]), &clear);
    let unclear = ["though it is not clearly ahead of b.", margin, "The gap could be chance."];
    assert_says(&against("prior", &[2.0, 2.0, 2.0, 2.0, 0.1, 0.1, 0.1]), &unclear);
    let untested = ["a has the lowest error, but that could be chance.", margin, "The gap is untested."];
    assert_says(&against("prior", &[2.0; 5]), &untested);
}

#[test]
fn no_physics_is_a_method_or_a_place_on_an_axis() {
    assert_says(
        &against("naive", &[4.0; 7]),
        &["Against no physics (b, a plain network), its error is 75% lower."],
    );
    let mut results = against("auto", &[4.0; 7]);
    results.plan.cells[1].settings.insert("physics", Value::Flag(false));
    assert_says(&results, &["Against no physics (b), its error is 75% lower. The gap is significant"]);

    results.plan.axes[0].values.truncate(1);
    results.plan.axes.push(Axis { name: "physics".into(), values: [true, false].map(Value::Flag).into() });
    for (index, cell) in results.plan.cells.iter_mut().enumerate() {
        cell.coordinates = vec![0, 0, index];
    }
    assert_says(&results, &["Against no physics (a with physics = false), its error is 75% lower."]);
}

#[test]
fn no_method_is_recommended_over_a_better_formula_or_a_failed_rival() {
    let mut results = against("naive", &[4.0; 7]);
    results.trials.values_mut().for_each(|trial| trial.prior_error = Some(0.8));
    assert_says(&results, &["a leads, but the physics alone has a lower error.", "its error is 25% higher."]);
    results
        .trials
        .values_mut()
        .filter(|it| it.test_error == Some(4.0))
        .for_each(|it| it.status = Status::Failed);
    assert_says(&results, &["Only a has results.", "of which some failed or are missing"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(0), ..Default::default() })]
    #[test]
    fn a_method_beats_only_a_rival_that_a_test_has_left_unmarked(errors in prop::collection::vec(0.7..2.0, 1..10)) {
        let text = summary(&against("prior", &errors));
        let marked = text.lines().filter(|line| line.ends_with('*')).count();
        prop_assert!(!text.contains("it beats") || marked == 1 && errors.len() >= 6, "{}", text);
    }
}
