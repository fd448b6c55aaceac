//! What the tuned protocol promises on measured tables.

use crate::Cancel;
use crate::data::rows::{Matrix, Rows};
use crate::formula::Category;
use crate::learner::{Job, Model, Observer, Progress, Unobserved};
use crate::method::neural::tests::{error, fit, fit_observed, search};
use crate::net::architecture::Architecture;
use crate::seed::Stream;
use crate::task::metric::Metric;
use crate::task::table::{Definition, Table};
use crate::task::{Parameter, Task};
use crate::testing::{job, simulated, task, values};

/// A table of `y` against `u` and `v`, whose formula has the one parameter `k`.
fn definition(prior: &str, k: f64) -> Definition {
    Definition {
        inputs: vec!["u".into(), "v".into()],
        outputs: vec!["y".into()],
        priors: vec![prior.into()],
        parameters: vec![Parameter { name: "k".into(), value: k, min: None, max: None }],
        ..Definition::default()
    }
}

fn table(prior: &str, k: f64) -> Table {
    Table::new(definition(prior, k)).unwrap()
}

/// Rows whose inputs lie between 0.5 and 2.
fn rows(task: &Table, seed: u64, count: usize, noise: f64, law: impl Fn(f64, f64) -> f64) -> Rows {
    let mut stream = Stream::new(seed, "test", 0);
    let x = Matrix::from_fn(count, 2, |_, _| stream.uniform(0.5, 2.0));
    let y = Matrix::from_fn(count, 1, |row, _| stream.normal(law(x.row(row)[0], x.row(row)[1]), noise));
    Rows::new(task.inputs(x).unwrap(), y)
}

#[test]
fn formulas_with_a_domain_or_a_pole_never_diverge() {
    for prior in ["sqrt(k * u)", "ln(k * u + 1)", "u / k", "(k * u)^1.5", "asin(k * u / 2.1)"] {
        let (task, law) = (table(prior, 1.0), |u: f64, v: f64| u.sqrt() * (v - 0.5) * (v - 0.5));
        for (seed, method) in (0..).zip(["embedded", "physics_nas", "adaptive_nas"]) {
            let (train, test) = (rows(&task, seed, 64, 0.02, law), rows(&task, 9, 200, 0.0, law));
            let fit = fit(method, "steps=1000 search_steps=100", &task, &train);
            let ratio = error(&fit, &task, &test) / task.error(&test.inputs.prior, &test.y);
            assert!(!fit.diverged && ratio < 1.0, "{method} on {prior}: {ratio}");
            let far = task.inputs(Matrix::new(2, 2, vec![1.0, 1e12, 1.0, -1e12])).unwrap();
            assert!(fit.model.predict(&task, &far).unwrap().values().iter().all(|it| it.abs() < 100.0));
        }
    }
}

#[test]
fn noise_about_a_right_formula_is_not_learnt() {
    let (task, law) = (table("k * u", 2.0), |u: f64, _| 2.0 * u);
    for method in ["residual", "embedded"] {
        let of_seed = |seed| {
            error(
                &fit(method, "", &task, &rows(&task, seed, 48, 1.0, law)),
                &task,
                &rows(&task, 9, 200, 0.0, law),
            )
        };
        let mean = (0..6).map(of_seed).sum::<f64>() / 6.0;
        assert!(mean < 0.3, "{method} is off by {mean} of the noise");
    }
}

#[test]
fn the_formula_is_fitted_even_from_a_rough_start() {
    let (task, law) = (table("k * u^3", 1e-3), |u: f64, _| 40.0 * u * u * u);
    for method in ["residual", "embedded"] {
        let fit = fit(method, "steps=400", &task, &rows(&task, 0, 32, 0.1, law));
        let far = task.inputs(Matrix::new(1, 2, vec![10.0, 1.0])).unwrap();
        let predicted = fit.model.predict(&task, &far).unwrap().values()[0];
        assert!((predicted / 40_000.0 - 1.0).abs() < 0.01, "{method}: {predicted}");
    }
}

#[test]
fn a_parameter_that_the_rows_barely_see_stays_near_its_given_value() {
    let (task, law) = (table("v + k * (u / 10)^4", 1.0), |_, v| v);
    let fit = fit("residual", "steps=400", &task, &rows(&task, 0, 32, 0.1, law));
    let predicted = fit.model.predict(&task, &task.inputs(Matrix::new(1, 2, vec![20.0, 1.0])).unwrap());
    assert!((predicted.unwrap().values()[0] - 17.0).abs() < 2.0);
}

#[test]
fn each_level_gets_its_own_parameter() {
    let categories = vec![Category { name: "kind".into(), levels: vec!["a".into(), "b".into()] }];
    let by = [("k".into(), "kind".into())].into();
    let task = Table::new(Definition { categories, by, ..definition("k * u", 2.0) }).unwrap();
    let (derivation, mut stream) = (task.derivation(&[]).unwrap(), Stream::new(0, "test", 0));
    assert_eq!(derivation.sources, ["u", "v", "kind"]);
    let inputs = |sources| task.inputs(derivation.apply(sources)).unwrap();
    let x =
        Matrix::from_fn(40, 3, |row, at| if at == 2 { (row % 2) as f64 } else { stream.uniform(0.5, 2.0) });
    let y = Matrix::from_fn(40, 1, |row, _| stream.normal((1.0 + 2.0 * x.row(row)[2]) * x.row(row)[0], 0.02));
    let (train, far) =
        (Rows::new(inputs(x), y), inputs(Matrix::new(2, 3, vec![100.0, 1.0, 0.0, 100.0, 1.0, 1.0])));
    for method in ["residual", "embedded"] {
        let predicted = fit(method, "steps=400", &task, &train).model.predict(&task, &far).unwrap();
        assert!((predicted.values()[0] - 100.0).abs() < 3.0 && (predicted.values()[1] - 300.0).abs() < 3.0);
    }
}

#[test]
fn rows_count_by_their_weights() {
    let (task, law) = (table("k * u", 2.0), |u: f64, v: f64| 2.0 * u + libm::sin(3.0 * v));
    let (mut train, test) = (rows(&task, 0, 96, 0.01, law), rows(&task, 9, 200, 0.0, law));
    train.y = Matrix::from_fn(96, 1, |row, _| train.y.row(row)[0] + 3.0 * (row % 2) as f64);
    let weights = Matrix::from_fn(96, 1, |row, _| if row % 2 == 0 { 1.414 } else { 0.01 });
    let weighted = Rows { weights: Some(weights), ..train.clone() };
    for settings in ["steps=2000", "protocol=paper hidden=32 epochs=600 learning_rate=0.01"] {
        let [plain, weighted] =
            [&train, &weighted].map(|rows| error(&fit("residual", settings, &task, rows), &task, &test));
        assert!(plain > 0.8 && weighted < 0.15, "{settings}: {plain}, {weighted}");
    }
}

#[test]
fn an_absolute_metric_aims_at_the_median() {
    let law = |u: f64, v: f64| 2.0 * u + libm::sin(3.0 * v);
    let [squared, absolute] = [Metric::Rmse, Metric::Mae].map(|metric| {
        let task = Table::new(Definition { metric, ..definition("k * u", 2.0) }).unwrap();
        let (mut train, test) = (rows(&task, 0, 400, 0.02, law), rows(&task, 9, 200, 0.0, law));
        train.y = Matrix::from_fn(400, 1, |row, _| train.y.row(row)[0] + 2.0 * f64::from(row % 4 == 0));
        let predicted = fit("residual", "", &task, &train).model.predict(&task, &test.inputs).unwrap();
        Metric::Mae.errors(&predicted, &test.y)[0]
    });
    assert!(absolute < 0.5 * squared, "{absolute}, {squared}");
}

#[test]
fn without_a_prior_the_mean_is_the_start() {
    let task = Table::new(Definition { parameters: Vec::new(), ..definition("0", 0.0) }).unwrap();
    let train = rows(&task, 0, 20, 1.0, |_, _| 0.5);
    let fit = fit("residual", "steps=1 learning_rate=1e-12", &task, &train);
    let predicted = fit.model.predict(&task, &train.inputs).unwrap();
    assert!((predicted.values()[0] - crate::linalg::mean(train.y.values())).abs() < 1e-6);
}

#[test]
fn one_row_or_one_group_is_enough() {
    let task = table("k * u", 2.0);
    let grouped = Rows { groups: Some(vec![7; 12]), ..rows(&task, 0, 12, 0.1, |u, v| u * v) };
    for (method, train) in
        [("embedded", &grouped.select(&[0])), ("residual", &grouped), ("adaptive_nas", &grouped)]
    {
        assert!(error(&fit(method, "steps=100 search_steps=20", &task, train), &task, &grouped).is_finite());
    }
}

#[test]
fn a_cancelled_job_takes_no_step() {
    let (task, cancel) = (task("tossing"), Cancel::default());
    let (train, endless) = (simulated("tossing", 1000, 40), values("steps=1e9 search_steps=1e9"));
    cancel.cancel();
    for method in ["residual", "physics_nas", "adaptive_nas", "random_search"] {
        let fit =
            fit_observed(method, &endless, Job { cancel: &cancel, ..job(&*task, &train) }, &mut Unobserved);
        assert!(fit.epochs_run <= Some(1), "{method}");
    }
}

#[test]
fn the_curve_ends_with_the_model_and_changes_nothing() {
    struct Seen(Vec<(u64, Vec<u8>)>);
    impl Observer for Seen {
        fn observe(&mut self, progress: Progress, model: &dyn Model) {
            self.0.push((progress.step, model.save()));
        }
    }
    let (task, train, mut seen) = (task("tossing"), simulated("tossing", 1000, 40), Seen(Vec::new()));
    let watched = Job { curve_points: 4, ..job(&*task, &train) };
    let model = fit_observed("residual", &values("steps=1000"), watched, &mut seen).model.save();
    assert_eq!(seen.0.iter().map(|it| it.0).collect::<Vec<_>>(), [1, 10, 100, 1000]);
    assert_eq!(seen.0[3].1, model);
    assert_eq!(fit("residual", "steps=1000", &*task, &train).model.save(), model);
}

#[test]
fn searches_keep_to_their_nodes_and_the_gated_one_never_collapses() {
    let (task, train) = (task("collision"), simulated("collision", 1000, 64));
    for (nodes, method) in
        (1..=4).flat_map(|nodes| ["physics_nas", "adaptive_nas", "random_search"].map(|it| (nodes, it)))
    {
        let found =
            search(method, &values(&format!("steps=200 search_steps=60 nodes={nodes}")), job(&*task, &train))
                .unwrap();
        let graphs = Architecture::parse_all(&found.architecture).unwrap();
        assert!(graphs.iter().all(|graph| graph.links().chunk_by(|a, b| a.node == b.node).count() <= nodes));
        assert!(method != "physics_nas" || found.collapsed == (nodes == 1));
    }
}
