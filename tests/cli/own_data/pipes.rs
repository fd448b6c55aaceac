//! Categories, gaps, derived columns, uncertainties and `test_where`, on the example that has them all.

use physweep::compute::task::metric::Metric;
use physweep::compute::task::table::DerivedColumn;
use physweep::{Regressor, Trained};
use physweep_records::TrialResult;

use super::{in_checkout, problem};
use crate::support::{TestDir, assert_has};

const PRIOR: &str = "a / reynolds^b * 499000 * speed^2 / diameter_mm";

/// The example on a copy of its table, with one seed and this grid.
fn pipes(grid: &str) -> TestDir {
    let problem = problem("sweeps/examples/pipes.toml", 1);
    let path = problem.lines().find(|line| line.starts_with("path")).unwrap();
    let dir = TestDir::with(&format!("{}[grid]\n{grid}", problem.replace(path, "path = 'pipes.csv'")));
    std::fs::copy(in_checkout("data/pipes.csv"), dir.path("pipes.csv")).unwrap();
    dir
}

fn edit(dir: &TestDir, file: &str, old: &str, new: &str) {
    let text = dir.read(file);
    assert_has(&text, old);
    dir.write(file, text.replacen(old, new, 1));
}

fn column(csv: &str, name: &str) -> Vec<String> {
    let mut rows = csv.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let at = rows.next().unwrap().iter().position(|it| *it == name).unwrap();
    rows.map(|row| row[at].into()).collect()
}

fn numbers(csv: &str, name: &str) -> Vec<f64> {
    column(csv, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

/// The trials of the one seed, in the grid's order.
fn trials(dir: &TestDir) -> Vec<TrialResult> {
    dir.sweep("results");
    let results = dir.results("results");
    results.plan.trials.iter().map(|trial| *results.trials[&trial.id].clone()).collect()
}

#[test]
fn rough_materials_get_larger_coefficients_and_each_has_its_error() {
    let [prior, calibrated] = &trials(&pipes("method = ['prior', 'calibrated']"))[..] else { panic!() };
    assert!(calibrated.test_error.unwrap() < 0.4 * prior.test_error.unwrap());
    let of = |level: &str| calibrated.fitted.iter().find(|it| it.level.as_deref() == Some(level)).unwrap();
    let levels = ["plastic", "steel", "galvanised", "cast iron"].map(of);
    assert!(levels.is_sorted_by(|a, b| a.value < b.value), "{levels:?}");
    assert!(levels.iter().all(|it| it.standard_error.is_some_and(|error| error > 0.0)));
}

#[test]
fn every_method_takes_the_table() {
    let methods = "'linear', 'gp', 'auto', 'naive', 'fusion', 'residual', 'embedded', 'adaptive_nas'";
    let settings = "train_size = 64\nhidden = 16\nsteps = 300\nsearch_steps = 60";
    for trial in trials(&pipes(&format!("method = [{methods}]\n{settings}"))) {
        assert!(trial.test_error.is_some_and(|error| error < 1.5), "{trial:?}");
    }
}

#[test]
fn the_split_and_the_predictions_name_the_rows_of_the_file() {
    let dir = pipes("method = 'prior'");
    let (split, file) = (dir.succeed("data sweep.toml").stdout, dir.read("pipes.csv"));
    let (speeds, rows) = (numbers(&file, "speed"), numbers(&split, "row"));
    assert_eq!(rows.len(), speeds.len());
    for ((row, speed), part) in rows.iter().zip(numbers(&split, "speed")).zip(column(&split, "part")) {
        assert_eq!((speeds[*row as usize - 2], part == "test"), (speed, speed > 2.5));
    }
    let [first, second] = [0, 1].map(|seed| dir.succeed(&format!("data sweep.toml --seed {seed}")).stdout);
    assert!(first == split && second != split);

    let error = trials(&dir)[0].test_error.unwrap();
    let (_, test, predicted) = &dir.results("results").predictions.unwrap()[0];
    let losses = numbers(&file, "loss_pa_m");
    assert!(test.numbers.iter().zip(&test.truth).all(|(&row, &truth)| losses[row as usize - 2] == truth));
    assert!(predicted.outside.iter().all(|&outside| outside));
    let squares = test.truth.iter().zip(&predicted.values).map(|(truth, it)| (truth / it).ln().powi(2));
    assert!(((squares.sum::<f64>() / test.truth.len() as f64).sqrt() - error).abs() < 1e-12);
}

#[test]
fn a_split_keeps_columns_that_have_the_names_of_its_own() {
    let dir = TestDir::with(
        "task = 'table'\ndata = { path = 'a.csv', inputs = ['row', 'part'], outputs = 'y' }\n\
         prior = { y = 'row' }\ngrid = { method = 'prior' }",
    );
    dir.write("a.csv", "row,part,y\n1,5,2\n2,6,3\n3,7,5\n4,8,4\n");
    assert!(dir.succeed("data sweep.toml").stdout.starts_with("row,part,y,prior_y,part_,row_\n"));
}

#[test]
fn predictions_can_be_asked_for_afterwards() {
    let dir = pipes("method = 'calibrated'");
    edit(&dir, "sweep.toml", "keep_predictions = true", "keep_predictions = false");
    let before = trials(&dir);
    assert!(!dir.path("results/predictions.parquet").exists());
    edit(&dir, "sweep.toml", "keep_predictions = false", "keep_predictions = true");
    assert_eq!(trials(&dir), before);
    assert_eq!(dir.results("results").predictions.unwrap().len(), 1);
    assert!(dir.path("results/predictions.parquet").exists());
}

#[test]
fn without_physics_the_formula_makes_no_difference() {
    let methods = "method = ['linear', { label = 'bare', method = 'linear', physics = false }]";
    let levels =
        "mismatch = [{ label = 'power' }, { label = 'line', prior = { loss_pa_m = 'a * b * speed' } }]";
    let dir = pipes(&format!("{methods}\n{levels}"));
    dir.sweep("results");
    let results = dir.results("results");
    let errors = |label: &str| -> Vec<_> {
        let trials =
            results.plan.trials.iter().filter(|it| results.plan.cells[it.cell as usize].label == label);
        trials.map(|trial| results.trials[&trial.id].test_error.unwrap()).collect()
    };
    assert_eq!(errors("bare")[0], errors("bare")[1]);
    assert_ne!(errors("linear")[0], errors("linear")[1]);
}

#[test]
fn a_new_level_gets_the_common_value_and_is_outside() {
    let dir = pipes("method = 'calibrated'");
    let fitted = trials(&dir).remove(0).fitted;
    dir.succeed("export results --label calibrated --out m");
    let rows = ["steel,65,1,0.001", "copper,65,1,0.001", "steel,65,9,0.001"].join("\n");
    dir.write("new.csv", format!("material,diameter_mm,speed,viscosity\n{rows}"));
    let table = dir.succeed("predict m new.csv").stdout;
    assert_eq!(column(&table, "outside"), ["false", "true", "true"]);
    let common = |name: &str| fitted.iter().find(|it| it.name == name && it.level.is_none()).unwrap().value;
    let expected = common("a") / 64_870_f64.powf(common("b")) * 499_000.0 / 65.0;
    assert!((numbers(&table, "predicted_loss_pa_m")[1] / expected - 1.0).abs() < 1e-9);
}

#[test]
fn a_code_is_one_level_however_it_is_written_and_similar_words_are_pointed_out() {
    let dir = pipes("method = 'calibrated'");
    dir.write("pipes.csv", dir.read("pipes.csv").replace("plastic", "1"));
    let clean = trials(&dir).remove(0);
    edit(&dir, "pipes.csv", "p1,1,", "p1,1.0,");
    assert_eq!(trials(&dir), [clean]);
    edit(&dir, "pipes.csv", "steel", "Steel");
    assert_has(&dir.succeed("plan").stdout, r#"`material` has the levels "Steel" and "steel""#);
}

#[test]
fn explain_names_the_inputs_and_draws_them() {
    let dir = pipes("method = 'auto'\ntrain_size = 96");
    dir.sweep("results");
    dir.succeed("export results --label auto --out m");
    let text = dir.succeed("explain m --out figure.svg").stdout;
    assert_has(&text, "The correction is an offset of");
    assert_has(&text, "%  diameter_mm");
    assert_has(&dir.read("figure.svg"), "<svg");
    dir.refuse_for("explain m --out figure.svg", "would be lost");
    dir.refuse_for("explain m --out figure.txt", "must end in .svg, .png or .pdf");
}

#[test]
fn the_library_fits_the_model_that_export_gives() {
    let dir = pipes("method = 'calibrated'");
    dir.sweep("results");
    dir.succeed("export results --label calibrated --all-rows --out exported");
    let mut regressor =
        Regressor::new(&["diameter_mm", "age_years", "speed", "reynolds"], "loss_pa_m", PRIOR)
            .parameter("b", 0.25)
            .parameter("a", 0.316)
            .category("material")
            .method("calibrated");
    let formula = "0.998 * speed * diameter_mm / viscosity".into();
    regressor.definition.derived.push(DerivedColumn { name: "reynolds".into(), formula });
    regressor.definition.may_be_empty.push("age_years".into());
    regressor.definition.by.insert("a".into(), "material".into());
    regressor.definition.metric = Metric::LogRmse;
    regressor.options.sigma.insert("loss_pa_m".into(), "loss_error".into());
    regressor.options.group.push("pipe".into());
    let model: Trained = regressor.fit(&dir.path("pipes.csv")).unwrap();
    model.save(dir.path("fitted")).unwrap();
    let [exported, fitted] = ["exported", "fitted"].map(|it| dir.succeed(&format!("predict {it} pipes.csv")));
    assert_eq!(exported.stdout, fitted.stdout);
}

#[test]
fn a_setting_that_tables_ignore_adds_no_trials() {
    let dir = pipes("method = 'embedded'\noperand_fall = [0.01, 0.1]\nsteps = 20\nhidden = 8");
    dir.sweep("results");
    assert_eq!(dir.records("results"), 1);
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let first_row = std::fs::read_to_string(in_checkout("data/pipes.csv")).unwrap();
    let first_row = first_row.lines().nth(1).unwrap();
    for (file, old, new, causes) in [
        ("pipes.csv", first_row, "p1,steel,25,3,1,0.001,500,0", ["line 2, column `loss_error`", "positive"]),
        ("pipes.csv", first_row, "p1,steel,25,3,1,0.001,-500,9", ["line 2, column `loss_pa_m`", "log_rmse"]),
        ("pipes.csv", first_row, "p1,,25,3,1,0.001,500,9", ["line 2, column `material`", "empty"]),
        ("pipes.csv", first_row, "p1,steel,25,3,1,0,500,9", ["line 2, column `reynolds`", "finite"]),
        ("sweep.toml", "speed > 2.5", "speed > 25", ["sweep.toml:", "there is no test row"]),
        ("sweep.toml", "speed > 2.5", "speed > 0", ["sweep.toml:", "none is left to train on"]),
        ("sweep.toml", "speed > 2.5", "material == 'stele'", ["sweep.toml:", "steel"]),
        ("sweep.toml", "/ viscosity\"", "/ nu\"\nnu = '1 / reynolds'", ["sweep.toml:", "circle"]),
        ("sweep.toml", "a / reynolds", "a * age_years / reynolds", ["sweep.toml:", "may be empty"]),
        ("sweep.toml", "/ viscosity\"", "/ viscosity * loss_pa_m\"", ["sweep.toml:", "output"]),
        ("sweep.toml", "by = \"material\"", "by = 'pipe'", ["sweep.toml:", "not among `categories`"]),
        ("sweep.toml", "\"log_rmse\"", "'r2'", ["sweep.toml:", "mape"]),
    ] {
        let dir = pipes("method = 'calibrated'");
        edit(&dir, file, old, new);
        let message = dir.refuse("plan");
        causes.iter().for_each(|cause| assert_has(&message, cause));
    }
    let dir = pipes("method = 'calibrated'");
    let rows: String =
        (0..3000).map(|row| format!("p{row},m{row},25,3,{},0.001,500,9\n", 1 + row % 3)).collect();
    dir.write("pipes.csv", dir.read("pipes.csv") + &rows);
    dir.refuse_for("plan", "`material` has 3004 levels");
}
