//! `gp` and `auto` on what measured tables carry: outliers, weights, categories and other metrics.

use super::tests::{draw, error, fit, table};
use crate::data::rows::{Matrix, Rows};
use crate::formula::Category;
use crate::learner::{Job, Unobserved};
use crate::seed::Stream;
use crate::setting::{Settings, Values};
use crate::task::Task;
use crate::task::metric::Metric;
use crate::task::table::{Definition, Table};
use crate::testing::job;
use crate::{Cancel, Registry};

fn curve(x: &[f64]) -> f64 {
    x[0] + libm::sin(4.0 * x[1])
}

#[test]
fn a_few_wrong_targets_hardly_move_the_fit() {
    let task = table(2, "k * x0");
    let exact = draw(&task, 200, 99, |x, _| curve(x));
    for (method, seed) in [("gp", 0), ("auto", 1), ("auto", 2)] {
        let mut train = draw(&task, 48, seed, |x, noise| curve(x) + 0.05 * noise);
        [(3, 4.0), (17, -60.0), (40, 9999.0)].into_iter().for_each(|(row, by)| train.y.row_mut(row)[0] += by);
        let error = error(&fit(method, &task, &train), &task, &exact);
        assert!(error < 0.15, "{method}: {error}");
    }
}

#[test]
fn a_steep_rise_at_the_edge_of_precise_rows_is_no_outlier() {
    let (task, law) =
        (table(2, "x0"), |x: &[f64]| x[0] + 0.3 * libm::sin(4.0 * x[1]) + libm::exp(25.0 * (1.0 - x[0])));
    let exact = draw(&task, 400, 99, |x, _| law(x));
    for seed in 0..3 {
        let error = error(
            &fit("auto", &task, &draw(&task, 96, seed, |x, noise| law(x) + 0.003 * noise)),
            &task,
            &exact,
        );
        assert!(error < 0.03, "{error}");
    }
}

#[test]
fn a_row_alone_is_predicted_to_the_bit_as_among_others() {
    let task = table(2, "k * x0");
    let model = fit("auto", &task, &draw(&task, 30, 0, |x, noise| curve(x) + 0.1 * noise)).model;
    let rows = draw(&task, 20, 1, |x, _| curve(x));
    let together = model.predict(&task, &rows.inputs).unwrap();
    for row in 0..rows.len() {
        assert_eq!(model.predict(&task, &rows.select(&[row]).inputs).unwrap().row(0), together.row(row));
    }
}

#[test]
fn imprecise_rows_count_for_little() {
    let task = table(2, "x0");
    let exact = draw(&task, 200, 99, |x, _| curve(x));
    let mut train = draw(&task, 60, 0, |x, noise| curve(x) + 0.01 * noise);
    (0..60).step_by(2).for_each(|row| train.y.row_mut(row)[0] += 1.0);
    let weights = Some(Matrix::from_fn(60, 1, |row, _| if row % 2 == 0 { 0.014 } else { 1.414 }));
    for method in ["gp", "auto"] {
        let error =
            error(&fit(method, &task, &Rows { weights: weights.clone(), ..train.clone() }), &task, &exact);
        assert!(error < 0.05, "{method}: {error}");
    }
}

#[test]
fn under_an_absolute_metric_the_fit_moves_toward_the_median() {
    let stray = |metric| {
        let task = Table::new(Definition { metric, ..table(1, "x0").definition().clone() }).unwrap();
        let train = draw(&task, 200, 0, |x, noise| x[0] + noise * noise);
        let median = draw(&task, 100, 1, |x, _| x[0] + 0.455);
        Metric::Mae
            .errors(&fit("auto", &task, &train).model.predict(&task, &median.inputs).unwrap(), &median.y)[0]
    };
    let [absolute, squared] = [Metric::Mae, Metric::Rmse].map(stray);
    assert!(absolute < 0.6 * squared, "{absolute} against {squared}");
}

#[test]
fn each_of_many_levels_gets_its_offset_and_a_new_one_gets_none() {
    let levels: Vec<String> = (0..60).map(|level| format!("site {level}")).collect();
    let categories = vec![Category { name: "site".into(), levels }];
    let task = Table::new(Definition { categories, ..table(1, "x0").definition().clone() }).unwrap();
    let mut stream = Stream::new(0, "test", 0);
    let offsets: Vec<f64> =
        (0..60).map(|level| if level < 50 { stream.normal(0.0, 1.0) } else { 0.0 }).collect();
    let mut rows = |levels: Vec<usize>, noise: f64| {
        let x = Matrix::from_fn(levels.len(), 62, |row, at| match at {
            0 => stream.uniform(1.0, 2.0),
            61 => levels[row] as f64,
            _ => f64::from(at == levels[row] + 1),
        });
        let y = Matrix::from_fn(levels.len(), 1, |row, _| {
            stream.normal(x.row(row)[0] + offsets[levels[row]], noise)
        });
        Rows::new(task.inputs(x).unwrap(), y)
    };
    let train = rows((0..200).map(|row| row % 50).collect(), 0.1);
    let (seen, new) = (rows((0..50).collect(), 0.0), rows((50..60).collect(), 0.0));
    for method in ["gp", "auto"] {
        let fit = fit(method, &task, &train);
        let errors = [&seen, &new].map(|rows| error(&fit, &task, rows));
        assert!(errors[0] < 0.12 && errors[1] < 0.35, "{method}: {errors:?}");
        let [narrow, wide] =
            [&seen, &new].map(|it| fit.model.margins(&task, &it.inputs, 0.9).unwrap().unwrap().row(0)[0]);
        assert!(wide > 3.0 * narrow, "{method}: {narrow} and {wide}");
    }
}

#[test]
fn a_constant_offset_is_named() {
    let task = table(2, "x0");
    let choice =
        fit("auto", &task, &draw(&task, 24, 0, |x, noise| x[0] + 3.0 + 0.001 * noise)).choice.unwrap();
    assert!(choice.starts_with("y: offset 3.0 + "), "{choice}");
}

#[test]
fn a_parameter_that_the_rows_hardly_fix_stays_near_its_given_value() {
    let task = table(1, "x0 + k * exp(10 * (x0 - 2.6))");
    for seed in 0..4 {
        let fit = fit("auto", &task, &draw(&task, 24, seed, |x, noise| x[0] + 0.1 * noise));
        assert!((fit.fitted[0].value - 1.0).abs() < 0.1, "{:?}", fit.fitted);
    }
}

#[test]
fn a_cancelled_fit_is_an_error() {
    let (task, cancel) = (table(2, "k * x0"), Cancel::default());
    let train = draw(&task, 3000, 0, |x, noise| curve(x) + noise);
    cancel.cancel();
    for method in ["gp", "auto"] {
        let configure = Registry::default().method(method).unwrap().learner.clone();
        let learner = configure(&mut Settings::new(&Values::new()), &task).unwrap();
        assert!(learner.fit(Job { cancel: &cancel, ..job(&task, &train) }, &mut Unobserved).is_err());
    }
}
