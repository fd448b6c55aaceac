//! The neural methods, called as a sweep calls them.

use std::collections::BTreeSet;

use physweep_records::SearchOutcome;
use proptest::prelude::*;

use crate::data::rows::{Matrix, Rows};
use crate::learner::{Fit, Job, Model, Observer, Progress, Unobserved};
use crate::net::architecture::Architecture;
use crate::setting::{Settings, Values};
use crate::task::Task;
use crate::testing::{job, seeded, simulated, simulated_with, task, values};
use crate::{Registry, Value};

const MANUAL: [&str; 5] = ["naive", "fusion", "residual", "regularized", "embedded"];
const SEARCHED: [&str; 4] = ["physics_nas", "adaptive_nas", "random_nas", "random_search"];
const SHORT: &str = "hidden=12 epochs=6 steps=24 search_epochs=6 search_steps=12 nodes=3";

pub(super) fn search(method: &str, settings: &Values, job: Job) -> Option<SearchOutcome> {
    let configure = Registry::default().method(method).unwrap().search.clone()?;
    Some(configure(&mut Settings::new(settings), job.task).unwrap().search(job).unwrap())
}

pub(super) fn fit_observed(method: &str, settings: &Values, job: Job, observer: &mut dyn Observer) -> Fit {
    let found = search(method, settings, job);
    let learner =
        (Registry::default().method(method).unwrap().learner)(&mut Settings::new(settings), job.task)
            .unwrap();
    learner
        .fit(Job { architecture: found.as_ref().map(|found| &*found.architecture), ..job }, observer)
        .unwrap()
}

pub(super) fn fit(method: &str, settings: &str, task: &dyn Task, rows: &Rows) -> Fit {
    fit_observed(method, &values(settings), job(task, rows), &mut Unobserved)
}

pub(super) fn error(fit: &Fit, task: &dyn Task, rows: &Rows) -> f64 {
    task.error(&fit.model.predict(task, &rows.inputs).unwrap(), &rows.y)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_width_batch_and_row_count_works(
        method in prop::sample::select([&MANUAL[..], &SEARCHED[..]].concat()),
        protocol in prop::sample::select(&["paper", "tuned"]),
        (hidden, batch, rows) in (1..80usize, 1..70usize, 4..70usize),
    ) {
        let (task, rows) = (task("tossing"), simulated("tossing", 1000, rows));
        let fit = fit(method, &format!("{SHORT} protocol={protocol} hidden={hidden} batch_size={batch}"), &*task, &rows);
        let predicted = fit.model.predict(&*task, &rows.inputs).unwrap();
        prop_assert!(!fit.diverged && predicted.values().iter().all(|value| value.is_finite()));
        prop_assert_eq!(fit.model.predict(&*task, &rows.inputs.select(&[3])).unwrap(), predicted.select(&[3]));
        let loaded = crate::testing::reloaded(method, &*fit.model);
        prop_assert_eq!(loaded.predict(&*task, &rows.inputs).unwrap(), predicted);
    }
}

#[test]
fn the_paper_s_steps_allocate_nothing() {
    let (task, rows) = (task("collision"), simulated("collision", 1000, 37));
    let allocations = |length: usize, run: &dyn Fn(&Values)| {
        let settings = values(&format!("protocol=paper epochs={length} search_epochs={length}"));
        allocation_counter::measure(|| run(&settings)).count_total
    };
    for method in MANUAL {
        let run =
            |settings: &Values| drop(fit_observed(method, settings, job(&*task, &rows), &mut Unobserved));
        assert_eq!(allocations(3, &run), allocations(30, &run), "{method}");
    }
    // The architecture found, and so the text that is written for it, differs with the length.
    let run = |settings: &Values| drop(search("physics_nas", settings, job(&*task, &rows)));
    assert!(allocations(300, &run).abs_diff(allocations(3, &run)) < 100);
}

#[test]
fn a_floor_holds_operands_and_a_pole_does_no_harm_without_one() {
    let rows = |seed, count| simulated_with("collision", "friction=0.6", seed, count);
    let (task, test) = (task("collision"), rows(2000, 2000));
    let errors = |fall: f64| {
        let settings = format!("steps=3000 operand_fall={fall}");
        let of_seed = |seed| error(&fit("embedded", &settings, &*task, &rows(seed, 64)), &*task, &test);
        (1000..1016).map(of_seed).collect::<Vec<_>>()
    };
    let (free, floored) = (errors(1e9), errors(0.9));
    assert_ne!(free, floored, "no operand meets its floor");
    assert!(free.iter().chain(&floored).all(|&it| it < 0.5 * task.error(&test.inputs.prior, &test.y)));
}

#[test]
fn naive_never_sees_the_prior() {
    let (task, rows) = (task("collision"), simulated("collision", 1000, 20));
    let mut blind = rows.clone();
    blind.inputs.prior = Matrix::from_fn(20, 2, |_, _| f64::NAN);
    for protocol in ["paper", "tuned"] {
        let predict = |rows| {
            fit("naive", &format!("{SHORT} protocol={protocol}"), &*task, rows)
                .model
                .predict(&*task, &rows.inputs)
                .unwrap()
        };
        assert_eq!(predict(&rows), predict(&blind));
    }
}

#[test]
fn a_pasted_architecture_gives_the_retraining_bit_for_bit() {
    let (task, rows) = (task("tossing"), simulated("tossing", 1000, 20));
    for (method, protocol) in [("physics_nas", "paper"), ("physics_nas", "tuned"), ("adaptive_nas", "tuned")]
    {
        let (mut settings, job) = (values(&format!("{SHORT} protocol={protocol}")), job(&*task, &rows));
        let searched = fit_observed(method, &settings, job, &mut Unobserved);
        settings.insert("architecture", Value::Text(search(method, &settings, job).unwrap().architecture));
        assert_eq!(
            fit_observed("graph", &settings, job, &mut Unobserved).model.save(),
            searched.model.save()
        );
    }
}

#[test]
fn watching_a_training_changes_nothing() {
    struct Steps(Vec<u64>);
    impl Observer for Steps {
        fn observe(&mut self, progress: Progress, _: &dyn Model) {
            self.0.push(progress.step);
        }
    }
    let (task, rows) = (task("tossing"), simulated("tossing", 1000, 40));
    let (settings, mut steps) =
        (values("protocol=paper hidden=8 epochs=100 search_epochs=9"), Steps(Vec::new()));
    let watched =
        fit_observed("physics_nas", &settings, Job { curve_points: 3, ..job(&*task, &rows) }, &mut steps);
    assert_eq!(steps.0, [3, 30, 300]);
    assert_eq!(
        watched.model.save(),
        fit_observed("physics_nas", &settings, job(&*task, &rows), &mut Unobserved).model.save()
    );
}

#[test]
fn a_loss_that_is_not_finite_ends_the_training() {
    let (task, rows) = (task("collision"), simulated("collision", 1000, 40));
    let fit = fit("naive", "hidden=8 protocol=paper", &*task, &scaled(&rows, 1e30));
    assert!(fit.diverged);
    assert_eq!(fit.epochs_run, Some(1));
}

fn scaled(rows: &Rows, factor: f64) -> Rows {
    let times = |matrix: &Matrix| {
        Matrix::from_fn(matrix.height(), matrix.width(), |row, at| matrix.row(row)[at] * factor)
    };
    let mut scaled = rows.clone();
    (scaled.inputs.x, scaled.inputs.prior, scaled.y) =
        (times(&rows.inputs.x), times(&rows.inputs.prior), times(&rows.y));
    scaled
}

#[test]
fn tuned_results_do_not_depend_on_units() {
    let (task, rows) = (task("collision"), simulated("collision", 1000, 30));
    let [plain, tiny] = [1.0, 0.5f64.powi(40)].map(|factor| {
        let rows = scaled(&rows, factor);
        error(&fit("residual", "hidden=8 steps=200", &*task, &rows), &*task, &rows) / factor / factor
    });
    assert!((tiny / plain - 1.0).abs() < 1e-3);
}

#[test]
fn tuned_takes_constant_and_repeated_columns_and_few_rows() {
    let task = task("tossing");
    let mut constant = simulated("tossing", 1000, 12);
    constant.inputs = constant.inputs.select(&[0; 12]);
    let mut repeated = simulated("tossing", 1000, 12);
    repeated.inputs.x =
        Matrix::from_fn(12, 6, |row, column| repeated.inputs.x.row(row)[column / 3] * f64::from(column < 5));
    let mut exact = simulated("tossing", 1000, 12);
    exact.y = exact.inputs.prior.clone();
    for rows in [constant, repeated, exact, simulated("tossing", 1000, 4)] {
        for method in MANUAL.into_iter().chain(SEARCHED) {
            assert!(error(&fit(method, SHORT, &*task, &rows), &*task, &rows).is_finite(), "{method}");
        }
    }
}

#[test]
fn tuned_networks_improve_much_on_the_prior() {
    let (task, train, unseen) =
        (task("tossing"), simulated("tossing", 1000, 32), simulated("tossing", 1001, 200));
    let of_prior = task.error(&unseen.inputs.prior, &unseen.y);
    for method in ["residual", "embedded", "adaptive_nas"] {
        let fit = fit(method, "hidden=16 steps=1500 search_steps=200", &*task, &train);
        assert!(error(&fit, &*task, &unseen) < of_prior / 3.0, "{method}");
    }
}

#[test]
fn under_paper_only_the_adaptive_search_keeps_single_edges() {
    let (task, rows) = (task("collision"), simulated("collision", 1000, 24));
    let edge_counts = |method| -> BTreeSet<usize> {
        let found = (0..4).map(|seed| {
            search(method, &values(&format!("{SHORT} protocol=paper")), Job { seed, ..job(&*task, &rows) })
                .unwrap()
        });
        let graphs: Vec<Architecture> = found.map(|found| found.architecture.parse().unwrap()).collect();
        let nodes = graphs.iter().flat_map(|graph| graph.links().chunk_by(|a, b| a.node == b.node));
        nodes.map(<[_]>::len).collect()
    };
    assert_eq!(edge_counts("adaptive_nas"), BTreeSet::from([1, 2]));
    for method in ["physics_nas", "random_nas", "random_search"] {
        assert_eq!(edge_counts(method), BTreeSet::from([2]), "{method}");
    }
}

#[test]
fn both_classifiers_learn() {
    let (task, train, unseen) =
        (task("projectile"), simulated("projectile", 1000, 420), simulated("projectile", 1001, 500));
    assert!(error(&fit("physics_feature", "", &*task, &train), &*task, &unseen) < 0.03);
    assert!(error(&fit("raw_mlp", "", &*task, &train), &*task, &unseen) < 0.08);
}

#[test]
fn offsets_and_units_of_the_target_do_no_harm() {
    use crate::task::Parameter;
    use crate::task::table::{Definition, Table};
    // The target is `offset + unit × …`, and the formula knows the offset or not.
    let error_in = |method: &str, offset: f64, known: f64, unit: f64| {
        let task = Table::new(Definition {
            inputs: vec!["u".into(), "v".into()],
            outputs: vec!["y".into()],
            priors: vec![format!("{known:e} + k * u")],
            parameters: vec![Parameter { name: "k".into(), value: 2.0 * unit, min: None, max: None }],
            constraints: vec![format!("y > {offset:e} + {unit:e} * u")],
            ..Definition::default()
        });
        let (task, mut stream) = (task.unwrap(), crate::seed::Stream::new(0, "test", 0));
        let [train, test] = [100, 200].map(|count| {
            let x = Matrix::from_fn(count, 2, |_, _| stream.uniform(0.5, 2.0));
            let law = |x: &[f64]| 2.0 * x[0] * (1.0 + 0.3 * libm::sin(2.0 * x[1]));
            let y = Matrix::from_fn(count, 1, |row, _| offset + unit * stream.normal(law(x.row(row)), 0.02));
            Rows::new(task.inputs(x).unwrap(), y)
        });
        error(&fit(method, "steps=1000 hidden=16 search_steps=100", &task, &train), &task, &test) / unit
    };
    for method in MANUAL {
        let plain = error_in(method, 0.0, 0.0, 1.0);
        for (offset, known, unit) in
            [(1e10, 1e10, 1.0), (1e10, 0.0, 1.0), (0.0, 0.0, 1e-60), (0.0, 0.0, 1e50)]
        {
            let changed = error_in(method, offset, known, unit);
            assert!(
                changed < 2.0 * plain,
                "{method} at {offset:e}, {known:e}, {unit:e}: {changed}, not {plain}"
            );
        }
    }
}
