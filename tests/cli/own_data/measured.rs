//! The measured tables, which lie in ../shared beside the checkout.

use super::problem;
use crate::support::TestDir;

const GRID: &str = "[grid]\nmethod = ['prior', 'calibrated']\ntrain_size = 128\n";

/// The test errors of `prior`, and of `calibrated`.
fn errors(problem: &str) -> [Vec<f64>; 2] {
    let dir = TestDir::with(&format!("{problem}{GRID}"));
    dir.sweep("results");
    let results = dir.results("results");
    ["prior", "calibrated"].map(|method| {
        let plan = &results.plan;
        let trials = plan.trials.iter().filter(|trial| plan.cells[trial.cell as usize].method == method);
        trials.map(|trial| results.trials[&trial.id].test_error.unwrap()).collect()
    })
}

fn assert_mean(errors: &[f64], expected: f64) {
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!((mean / expected - 1.0).abs() < 0.05, "{mean} is not about {expected}");
}

#[test]
#[ignore = "needs ../shared"]
fn the_priors_have_their_known_errors() {
    let [prior, calibrated] = errors(&problem("sweeps/measured/nuclear.toml", 20));
    assert_mean(&prior, 7.4);
    assert_mean(&calibrated, 3.2);
    assert_mean(&errors(&problem("sweeps/measured/concrete.toml", 20))[0], 10.9);
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_workbook_gives_the_errors_of_its_csv() {
    // The workbook has no `mix` column, so neither is grouped.
    let csv = problem("sweeps/measured/concrete.toml", 4).replace("group = [\"mix\"]", "");
    let ingredients = [
        "Cement",
        "Blast Furnace Slag",
        "Fly Ash",
        "Water",
        "Superplasticizer",
        "Coarse Aggregate",
        "Fine Aggregate",
    ];
    let mut inputs: Vec<_> = ingredients
        .iter()
        .zip(1..)
        .map(|(name, at)| format!("{name} (component {at})(kg in a m^3 mixture)"))
        .collect();
    inputs.push("Age (day)".into());
    let path = csv
        .lines()
        .find(|line| line.starts_with("path"))
        .unwrap()
        .replace("concrete.csv", "Concrete_Data.xls");
    let (cement, water, strength) =
        (&inputs[0], &inputs[3], "Concrete compressive strength(MPa, megapascals)");
    let workbook = format!(
        "task = 'table'\nseeds = 4\n[data]\n{path}\ninputs = {inputs:?}\noutputs = '{strength}'\n[prior]\n\
         '{strength}' = 'a / b^(`{water}` / `{cement}`) * `Age (day)` / (4 + 0.85 * `Age (day)`)'\n{}",
        &csv[csv.find("[parameters]").unwrap()..]
    );
    assert_eq!(errors(&workbook), errors(&csv));
}
