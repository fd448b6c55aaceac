//! `linear`, `gp` and `auto`, from rows to predictions.

use crate::Registry;
use crate::data::rows::{Matrix, Rows};
use crate::learner::{Fit, Unobserved};
use crate::seed::Stream;
use crate::setting::{Settings, Values};
use crate::task::table::{Definition, Table};
use crate::task::{Parameter, Task};
use crate::testing::{job, simulated, task};

const METHODS: [&str; 3] = ["linear", "gp", "auto"];

pub fn fit(method: &str, task: &dyn Task, rows: &Rows) -> Fit {
    let configure = Registry::default().method(method).unwrap().learner.clone();
    configure(&mut Settings::new(&Values::new()), task)
        .unwrap()
        .fit(job(task, rows), &mut Unobserved)
        .unwrap()
}

pub fn error(fit: &Fit, task: &dyn Task, test: &Rows) -> f64 {
    task.error(&fit.model.predict(task, &test.inputs).unwrap(), &test.y)
}

fn coverage(fit: &Fit, task: &dyn Task, test: &Rows) -> f64 {
    let margins = fit.model.margins(task, &test.inputs, 0.9).unwrap().unwrap();
    let predicted = fit.model.predict(task, &test.inputs).unwrap();
    let held = predicted
        .zip_with(&test.y, |a, b| (a - b).abs())
        .zip_with(&margins, |miss, margin| f64::from(miss <= margin));
    crate::linalg::mean(held.values())
}

/// The inputs are `x0`, `x1`, …; a prior that has a `k` starts it at 1.
pub fn table(inputs: usize, prior: &str) -> Table {
    let parameter = Parameter { name: "k".into(), value: 1.0, min: None, max: None };
    let definition = Definition {
        inputs: (0..inputs).map(|at| format!("x{at}")).collect(),
        outputs: vec!["y".into()],
        priors: vec![prior.into()],
        parameters: prior.contains('k').then_some(parameter).into_iter().collect(),
        constraints: Vec::new(),
        ..Definition::default()
    };
    Table::new(definition).unwrap()
}

/// Inputs between 1 and 2. `law` may change them, and is handed a standard normal draw.
pub fn draw(task: &dyn Task, count: usize, seed: u64, law: impl Fn(&mut [f64], f64) -> f64) -> Rows {
    let mut stream = Stream::new(seed, "test", 0);
    let mut x = Matrix::from_fn(count, task.schema().inputs, |_, _| stream.uniform(1.0, 2.0));
    let y = Matrix::from_fn(count, 1, |row, _| law(x.row_mut(row), stream.normal(0.0, 1.0)));
    Rows::new(task.inputs(x).unwrap(), y)
}

#[test]
fn each_method_beats_the_prior_by_its_margin_from_32_rows() {
    for (name, margins) in [("tossing", [5.0, 10.0, 50.0]), ("collision", [4.0, 6.0, 20.0])] {
        let (task, train, test) = (task(name), simulated(name, 1000, 32), simulated(name, 1001, 256));
        for (method, margin) in METHODS.into_iter().zip(margins) {
            let gain =
                task.error(&test.inputs.prior, &test.y) / error(&fit(method, &*task, &train), &*task, &test);
            assert!(gain > margin, "{method} on {name}: {gain}");
        }
    }
}

#[test]
fn a_saved_model_predicts_the_same_bits_for_a_row_alone() {
    let (task, train, test) =
        (task("collision"), simulated("collision", 1000, 16), simulated("collision", 1001, 99));
    for method in METHODS {
        let model = fit(method, &*task, &train).model;
        let loaded = crate::testing::reloaded(method, &*model);
        let row = test.inputs.select(&[70]);
        assert_eq!(
            loaded.predict(&*task, &row).unwrap(),
            model.predict(&*task, &test.inputs).unwrap().select(&[70])
        );
        let together = model.margins(&*task, &test.inputs, 0.9).unwrap().map(|margins| margins.select(&[70]));
        assert_eq!(loaded.margins(&*task, &row, 0.9).unwrap(), together);
    }
}

#[test]
fn noise_leaves_the_prediction_near_the_prior() {
    let task = table(6, "x0 + x1");
    let exact = draw(&task, 200, 99, |x, _| x[0] + x[1]);
    let stray =
        |seed| error(&fit("auto", &task, &draw(&task, 32, seed, |x, e| x[0] + x[1] + e)), &task, &exact);
    let squares: f64 = (0..8).map(stray).map(|stray| stray * stray).sum();
    assert!(squares / 8.0 < 0.1, "{squares}");
}

#[test]
fn auto_calibrates_the_prior_and_says_so() {
    let task = table(2, "exp(k * x0)");
    let fit = fit("auto", &task, &draw(&task, 24, 0, |x, e| libm::exp(2.5 * x[0]) + 0.1 * e));
    assert!(fit.choice.unwrap().starts_with("calibrated prior; y"));
    assert!((fit.fitted[0].value - 2.5).abs() < 0.01);
    assert!(fit.fitted[0].standard_error.unwrap() < 0.01 && fit.fitted[0].identified == Some(true));
}

#[test]
fn auto_learns_a_factor_on_the_prior_as_a_factor() {
    let task = table(3, "exp(5 * x0) + exp(5 * x1)");
    let law = |x: &mut [f64], e| (libm::exp(5.0 * x[0]) + libm::exp(5.0 * x[1])) * (x[2] + 0.01 * e);
    let choice = fit("auto", &task, &draw(&task, 32, 0, law)).choice.unwrap();
    assert!(choice.starts_with("y over its prior"), "{choice}");
}

#[test]
fn auto_turns_to_trees_where_the_law_has_regimes() {
    let task = table(4, "x0");
    let law = |x: &mut [f64], e: f64| x[0] + f64::from(x[1] > 1.4 && x[2] < 1.7 && x[3] > 1.2) + 0.05 * e;
    let (train, test) = (draw(&task, 128, 0, law), draw(&task, 1000, 1, law));
    let [auto, gp] = ["auto", "gp"].map(|method| fit(method, &task, &train));
    assert!(error(&auto, &task, &test) < error(&gp, &task, &test));
    let loaded = crate::testing::reloaded("auto", &*auto.model);
    assert_eq!(
        loaded.predict(&task, &test.inputs).unwrap(),
        auto.model.predict(&task, &test.inputs).unwrap()
    );
    assert!(auto.choice.unwrap().contains(" trees"));
}

#[test]
fn intervals_hold_new_groups_though_replicates_agree_closely() {
    let task = table(3, "x0");
    let law = |x: &mut [f64], e| x[1] * x[2] + 0.3 * e;
    let test = draw(&task, 500, 99, law);
    for method in ["gp", "auto"] {
        let of_seed = |seed| {
            let groups: Vec<usize> = (0..60).map(|row| row % 20).collect();
            let mut train = draw(&task, 20, seed, law).select(&groups);
            (0..60).for_each(|row| train.y.row_mut(row)[0] += 1e-4 * row as f64);
            train.groups = Some(groups.into_iter().map(|group| group as u32).collect());
            coverage(&fit(method, &task, &train), &task, &test)
        };
        let mean = (0..6).map(of_seed).sum::<f64>() / 6.0;
        assert!((0.82..0.97).contains(&mean), "{method}: {mean}");
    }
}

#[test]
fn many_rows_reach_the_noise_with_true_intervals() {
    let task = table(2, "x0");
    let law = |x: &mut [f64], e| libm::sin(6.0 * x[0] * x[1]) + 0.1 * e;
    let test = draw(&task, 2000, 1, law);
    for count in [600, 2100] {
        let fit = fit("gp", &task, &draw(&task, count, 0, law));
        assert!(error(&fit, &task, &test) < 0.11);
        assert!((0.85..0.95).contains(&coverage(&fit, &task, &test)));
    }
}

#[test]
fn awkward_tables_give_finite_predictions_and_intervals() {
    type Law = fn(&mut [f64], f64) -> f64;
    let cases: [(&str, usize, usize, Law); 7] = [
        ("an exact prior", 2, 12, |x, _| x[0]),
        ("a constant error", 2, 12, |x, _| x[0] + 3.0),
        ("constant columns", 2, 12, |x, e| (x.fill(1.0), e).1),
        ("dependent columns", 4, 12, |x, _| ((x[1], x[2]) = (x[0], x[0] - 2.0 * x[3]), x[3]).1),
        ("more columns than rows", 40, 10, |x, _| x[1] - x[2]),
        ("the fewest rows", 1, 4, |x, e| x[0] + e),
        ("extreme units", 3, 12, |x, _| ((x[1], x[2]) = (1e30 * x[1], 1e-30 * x[2]), x[1]).1),
    ];
    for (case, inputs, count, law) in cases {
        let task = table(inputs, "x0");
        let (mut train, test) = (draw(&task, count, 0, law), draw(&task, 50, 1, law));
        for (groups, method) in
            [1, 2, count].into_iter().flat_map(|groups| METHODS.map(|method| (groups, method)))
        {
            train.groups = Some((0..count).map(|row| (row % groups) as u32).collect());
            let fit = fit(method, &task, &train);
            let (own, of_prior) = (error(&fit, &task, &test), task.error(&test.inputs.prior, &test.y));
            assert!(
                own <= 3.0 * of_prior,
                "{method} with {case} in {groups} groups: {own} against {of_prior}"
            );
            let margins = fit.model.margins(&task, &test.inputs, 0.99).unwrap().into_iter();
            assert!(
                margins.flat_map(|all| all.values().to_vec()).all(f64::is_finite),
                "{method} with {case}"
            );
        }
    }
}

#[test]
fn classes_are_predicted_without_intervals() {
    let (task, test) = (task("projectile"), simulated("projectile", 1001, 100));
    let fit = fit("auto", &*task, &simulated("projectile", 1000, 32));
    assert_eq!(error(&fit, &*task, &test), 0.0);
    assert!(fit.model.margins(&*task, &test.inputs, 0.9).unwrap().is_none());
}

#[test]
fn intervals_hold_with_eight_rows_and_keep_growing_with_distance() {
    let (task, law) = (table(2, "0"), |x: &mut [f64], noise: f64| x[0] + libm::sin(4.0 * x[1]) + 0.2 * noise);
    let test = draw(&task, 100, 0, law);
    for method in ["gp", "auto"] {
        let fits: Vec<_> = (1..=60).map(|seed| fit(method, &task, &draw(&task, 8, seed, law))).collect();
        let held = fits.iter().map(|fit| coverage(fit, &task, &test)).sum::<f64>() / 60.0;
        assert!(held > 0.86, "{method}: {held}");
        let far = task.inputs(Matrix::new(3, 2, vec![3.0, 1.5, 12.0, 1.5, 102.0, 1.5])).unwrap();
        for fit in &fits {
            let margins = fit.model.margins(&task, &far, 0.9).unwrap().unwrap();
            assert!(margins.values().is_sorted_by(|near, far| 2.0 * near < *far), "{margins:?}");
        }
    }
}

#[test]
fn copies_of_rows_change_no_model() {
    let task = table(2, "0");
    let once = draw(&task, 20, 0, |x, noise| x[0] + noise);
    let numbers: Vec<usize> = (0..60).map(|row| row % 20).collect();
    let groups = Some(numbers.iter().map(|&row| row as u32).collect());
    let thrice = Rows { groups, repeats: crate::data::copies::Repeats::Copies, ..once.select(&numbers) };
    assert_eq!(fit("auto", &task, &thrice).model.save(), fit("auto", &task, &once).model.save());
}
