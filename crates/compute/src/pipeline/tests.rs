//! Categories, gaps, weights and metrics, as every method meets them.

use std::sync::Arc;

use super::*;
use crate::Registry;
use crate::data::rows::Matrix;
use crate::formula::Category;
use crate::seed::Stream;
use crate::task::Parameter;
use crate::task::metric::Metric;
use crate::task::table::{Definition, DerivedColumn, Table};

/// y from x, with the prior `k * x` and k = 1.
fn line() -> Definition {
    Definition {
        inputs: vec!["x".into()],
        outputs: vec!["y".into()],
        priors: vec!["k * x".into()],
        parameters: vec![Parameter { name: "k".into(), value: 1.0, min: None, max: None }],
        ..Definition::default()
    }
}

/// With the category `hull`, whose levels are a, b, c, …
fn with_hulls(count: u8) -> Definition {
    let levels = (0..count).map(|at| char::from(b'a' + at).to_string()).collect();
    Definition { categories: vec![Category { name: "hull".into(), levels }], ..line() }
}

/// Each row has the file's columns, followed by the target.
fn rows(table: &Table, count: usize, mut row: impl FnMut(usize, &mut Stream) -> Vec<f64>) -> Rows {
    let (derivation, mut stream) = (table.derivation(&[]).unwrap(), Stream::new(0, "test", 0));
    let width = derivation.sources.len();
    let values = Matrix::new(count, width + 1, (0..count).flat_map(|at| row(at, &mut stream)).collect());
    Rows::new(
        table.inputs(derivation.apply(values.columns(0..width))).unwrap(),
        values.columns(width..width + 1),
    )
}

fn fit(method: &str, definition: &Definition, given: &Values, train: &Rows) -> Fit<Predictor> {
    let task = Arc::new(Table::new(definition.clone()).unwrap());
    let pipeline = Pipeline::new(task, Registry::default().method(method).unwrap(), given).unwrap();
    pipeline.fit(train, &FitOptions::default()).unwrap()
}

/// The predictions for rows of the file's columns.
fn predict(fit: &Fit<Predictor>, table: &Table, given: &[&[f64]]) -> Vec<f64> {
    let rows = rows(table, given.len(), |at, _| [given[at], &[1.0]].concat());
    fit.model.predict(&rows.inputs).unwrap().values().to_vec()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64], tolerance: f64) {
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} is not {wanted:?}");
}

#[test]
fn a_level_that_training_never_saw_gets_the_common_behaviour_and_is_outside() {
    let (definition, offsets) = (with_hulls(3), [10.0, 20.0]);
    let table = Table::new(definition.clone()).unwrap();
    let train = rows(&table, 60, |at, stream| {
        let x = stream.unit();
        vec![x, (at % 2) as f64, stream.normal(x + offsets[at % 2], 0.01)]
    });
    let new: [&[f64]; 4] = [&[0.5, 0.0], &[0.5, 1.0], &[0.5, 2.0], &[0.5, Category::UNKNOWN]];
    let linear = fit("linear", &definition, &Values::new(), &train);
    assert_near(&predict(&linear, &table, &new), &[10.5, 20.5, 15.5, 15.5], 0.05);
    let x = table.derivation(&[]).unwrap().apply(Matrix::new(4, 2, new.concat()));
    let outside: Vec<_> = x.rows().filter_map(|row| linear.model.preparation.is_outside(row)).collect();
    assert_eq!(outside, [false, false, true, true]);
}

#[test]
fn a_gap_can_itself_tell_something() {
    let definition =
        Definition { inputs: vec!["x".into(), "z".into()], may_be_empty: vec!["z".into()], ..line() };
    let table = Table::new(definition.clone()).unwrap();
    let train = rows(&table, 90, |at, stream| {
        let (x, z) = (stream.unit(), stream.unit());
        if at % 3 == 0 { vec![x, f64::NAN, x + 7.0] } else { vec![x, z, x + 2.0 * z] }
    });
    let linear = fit("linear", &definition, &Values::new(), &train);
    assert_near(&predict(&linear, &table, &[&[0.5, 0.25], &[0.5, f64::NAN]]), &[1.0, 7.5], 0.01);
}

#[test]
fn levels_of_a_parameter_are_partly_pooled() {
    let definition = Definition { by: [("k".into(), "hull".into())].into(), ..with_hulls(8) };
    let (table, slopes) = (Table::new(definition.clone()).unwrap(), [1.7, 1.9, 2.0, 2.1, 2.3, 2.0]);
    // Six levels have many rows, the seventh has one that lies high, and the eighth has none.
    let train = rows(&table, 241, |at, stream| {
        let x = stream.uniform(0.5, 1.5);
        if at == 240 {
            vec![1.0, 6.0, 2.6]
        } else {
            vec![x, (at % 6) as f64, stream.normal(slopes[at % 6] * x, 0.2)]
        }
    });
    let fitted = fit("calibrated", &definition, &Values::new(), &train).fitted;
    let values: Vec<f64> = fitted.iter().map(|estimate| estimate.value).collect();
    let errors: Vec<f64> = fitted.iter().map(|estimate| estimate.standard_error.unwrap()).collect();
    assert_near(&values[1..7], &slopes, 0.1);
    assert!(
        (values[0] + 0.1..2.5).contains(&values[7]) && (values[8] - values[0]).abs() < 1e-6,
        "{values:?}"
    );
    assert!(
        (0.025..0.04).contains(&errors[1]) && errors[1] < errors[7] && errors[7] < errors[8],
        "{errors:?}"
    );
    assert_eq!([fitted[0].label(), fitted[2].label()], ["k", "k[b]"]);
}

#[test]
fn uncertain_rows_count_less() {
    let table = Table::new(line()).unwrap();
    let mut train = rows(&table, 80, |at, stream| {
        let x = stream.uniform(1.0, 2.0);
        vec![x, stream.normal(3.0 * x, 0.01) + if at % 2 == 0 { 5.0 } else { 0.0 }]
    });
    train.weights = Some(Matrix::from_fn(80, 1, |at, _| if at % 2 == 0 { 0.1 } else { 100.0 }));
    for method in ["calibrated", "linear"] {
        assert_near(&predict(&fit(method, &line(), &Values::new(), &train), &table, &[&[1.5]]), &[4.5], 0.02);
    }
}

#[test]
fn learners_aim_at_the_metric() {
    // The median of y / x is 1, its mean 25.75, its geometric mean 10^0.5, and 1 has the least relative error.
    let table = Table::new(line()).unwrap();
    let train = rows(&table, 80, |at, _| vec![1.0, if at % 4 == 0 { 100.0 } else { 1.0 }]);
    for (metric, best) in
        [(Metric::Rmse, 25.75), (Metric::Mae, 1.0), (Metric::Mape, 1.0), (Metric::LogRmse, 10f64.sqrt())]
    {
        for method in ["calibrated", "linear"] {
            let found = predict(
                &fit(method, &Definition { metric, ..line() }, &Values::new(), &train),
                &table,
                &[&[1.0]],
            );
            assert_near(&found, &[best], 0.02 * best);
        }
    }
}

#[test]
fn without_physics_the_formula_changes_nothing() {
    let given = Values::from([(PHYSICS.name, Value::Flag(false))]);
    let [first, second] = ["k * x", "k * exp(x)"].map(|prior| {
        let definition = Definition { priors: vec![prior.into()], ..line() };
        let table = Table::new(definition.clone()).unwrap();
        let train = rows(&table, 20, |_, stream| vec![stream.unit(), stream.unit()]);
        predict(&fit("auto", &definition, &given, &train), &table, &[&[0.3], &[2.0]])
    });
    assert_eq!(first, second);
}

#[test]
fn derived_columns_and_levels_enter_formulas() {
    let derived = |name: &str, formula: &str| DerivedColumn { name: name.into(), formula: formula.into() };
    let definition = Definition {
        priors: vec!["k * x + if(hull == \"b\", 100, 0) + 10 * ('a' != hull)".into()],
        derived: vec![derived("x", "2 * half"), derived("half", "raw / 4")],
        ..with_hulls(3)
    };
    let table = Table::new(definition.clone()).unwrap();
    assert_eq!(table.derivation(&[]).unwrap().sources, ["raw", "hull"]);
    assert_eq!(rows(&table, 3, |at, _| vec![6.0, at as f64, 0.0]).inputs.prior.values(), [3.0, 113.0, 13.0]);

    for (prior, half, cause) in [
        ("k * x", "x / 2", "in a circle: x → half → x"),
        ("k * x", "y / 2", "`half` uses the output `y`"),
        ("k * x", "k / 2", "`k` is fitted"),
        ("k * hull", "raw", "`hull` is a category"),
        ("k * (hull == 'd')", "raw", "`hull` has no level \"d\""),
        ("k * (x == 'd')", "raw", "only one of `categories`"),
    ] {
        let derived = vec![derived("x", "2 * half"), derived("half", half)];
        let error = Table::new(Definition { priors: vec![prior.into()], derived, ..definition.clone() })
            .err()
            .unwrap();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn a_cancelled_fit_gives_no_model() {
    let table = Arc::new(Table::new(line()).unwrap());
    let (train, options) = (rows(&table, 20, |_, stream| vec![stream.unit(); 2]), FitOptions::default());
    let endless = Values::from([("steps", Value::Integer(1_000_000_000))]);
    let pipeline = Pipeline::new(table, Registry::default().method("residual").unwrap(), &endless).unwrap();
    options.cancel.cancel();
    assert_eq!(pipeline.fit(&train, &options).err().unwrap().0, "it was cancelled");
}

#[test]
fn an_explanation_finds_the_offset_and_the_inputs_that_matter() {
    let inputs = ["x", "idle", "z"].map(String::from).into();
    let definition = Definition { inputs, priors: vec!["x".into()], parameters: Vec::new(), ..with_hulls(2) };
    let table = Table::new(definition.clone()).unwrap();
    let train = rows(&table, 100, |at, stream| {
        let ([x, idle, z], hull) = ([(); 3].map(|()| stream.uniform(-1.0, 1.0)), (at % 2) as f64);
        vec![x, idle, z, hull, stream.normal(x + 5.0 + 3.0 * z + hull, 0.05)]
    });
    let fit = fit("gp", &definition, &Values::new(), &train);
    let mut explanations = fit.model.explain(&train, &fit.fitted).unwrap();
    CorrectedFormula { task: &table, fitted: &fit.fitted }.add_points(&train, &mut explanations);
    let [z, hull] = &explanations[0].inputs[..] else { panic!("{explanations:?}") };
    assert_eq!((&*z.name, &*hull.name, z.points.len(), hull.curve.len()), ("z", "hull", 100, 2));
    assert!(z.importance > 0.8 && (explanations[0].offset - 5.5).abs() < 0.4);
    assert!(
        z.curve.iter().all(|knot| (knot.mean - 5.5 - 3.0 * knot.at).abs() < knot.margin.unwrap().min(0.6))
    );
}
