//! Equations of motion, from a sweep file to a prediction, on systems whose truth is known.

use physweep_records::{Status, TrialResult};

use crate::support::{TestDir, assert_has};

const SPRING: &str = r#"task = "ode"
[data]
path = "runs.csv"
run = "run"
time = "t"
outputs = "x"
[equations]
x = "v"
v = "-stiffness * x - damping * v"
[initial]
v = "0"
[parameters]
stiffness = 1
damping = 0.5
[grid]
method = "calibrated"
"#;

/// x'' = −9.04 x − 0.4 x', from rest at `start`.
fn spring(start: f64, time: f64) -> f64 {
    start * libm::exp(-0.2 * time) * (libm::cos(3.0 * time) + 0.2 / 3.0 * libm::sin(3.0 * time))
}

/// Unevenly spaced runs whose rows take turns in the file. Every seventh measurement is missing.
fn with_springs(sweep: &str, runs: u32) -> TestDir {
    let (dir, mut table) = (TestDir::with(sweep), "run,t,x\n".to_owned());
    for (sample, run) in (0..80).flat_map(|sample| (1..=runs).map(move |run| (sample, run))) {
        let time = 0.2 * f64::from(sample) + 0.05 * libm::sin(f64::from(sample * run));
        let measured = if sample % 7 == 6 { String::new() } else { spring(run.into(), time).to_string() };
        table += &format!("{run},{time},{measured}\n");
    }
    dir.write("runs.csv", table);
    dir
}

/// The sweep's trials, in the order of its plan.
fn trials(dir: &TestDir) -> Vec<TrialResult> {
    dir.sweep("out");
    let results = dir.results("out");
    results.plan.trials.iter().map(|trial| *results.trials[&trial.id].clone()).collect()
}

#[test]
fn calibration_finds_an_oscillator_from_a_third_of_its_frequency() {
    // A single run is cut in time, and its test part needs the speed that the simulation has reached by then.
    for (runs, rows) in [(4, (240, 80)), (1, (60, 20))] {
        let trial = &trials(&with_springs(SPRING, runs))[0];
        assert_eq!((trial.train_rows, trial.test_rows), (Some(rows.0), Some(rows.1)));
        for (estimate, truth) in trial.fitted.iter().zip([0.4, 9.04]) {
            assert!((estimate.value - truth).abs() < 1e-6, "{estimate}");
        }
        assert!(trial.test_error.unwrap() < 1e-6 && trial.message.is_none(), "{trial:?}");
    }
}

#[test]
fn an_exported_model_makes_a_run_of_a_first_row() {
    let dir = with_springs(SPRING, 4);
    dir.sweep("out");
    dir.succeed("export out --label calibrated --out spring.model");
    dir.write("new.csv", "run,t,x\na,0,7\nb,0,-1\na,1,\nb,2.5,99\n");
    let table = dir.succeed("predict spring.model new.csv").stdout;
    assert!(table.starts_with("run,t,x,prior_x,predicted_x,outside\n"), "{table}");
    let predicted: Vec<f64> =
        table.lines().skip(1).map(|it| it.split(',').nth(4).unwrap().parse().unwrap()).collect();
    let expected = [7.0, -1.0, spring(7.0, 1.0), spring(-1.0, 2.5)];
    assert!(
        predicted.len() == 4 && predicted.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
        "{table}"
    );
    dir.write("new.csv", "t,x\n0,\n1,2\n");
    assert_has(
        &dir.refuse("predict spring.model new.csv"),
        "line 2, column `x`: a run starts from its first row",
    );
}

#[test]
fn auto_finds_the_missing_friction_and_adds_nothing_to_right_equations() {
    let dir = TestDir::with(
        "task = 'damped_pendulum'\n[grid]\nmethod = ['calibrated', 'auto', 'residual']\n\
         mismatch = [{ pivot_friction = 0 }, { pivot_friction = 0.5 }]",
    );
    let trials = trials(&dir);
    let error = |at: usize| trials[at].test_error.unwrap();
    assert_eq!(trials[2].choice.as_deref(), Some("the fitted equations"));
    for (estimate, truth) in trials[0].fitted.iter().zip([1.0, 9.8]) {
        let standard_error = estimate.standard_error.unwrap();
        assert!((estimate.value - truth).abs() < 4.0 * standard_error && standard_error < 0.01, "{estimate}");
    }
    assert_has(trials[3].choice.as_deref().unwrap(), "speed * abs(speed)");
    assert!(error(3) < 0.007 && error(5) < 0.2 * error(1), "{:?}", [1, 3, 5].map(error));
}

/// A cart whose speed is pushed by `u`, and by a slow wind that is not measured. `drag` is missing from the equations.
fn with_cart(drag: f64) -> TestDir {
    let dir = TestDir::with(
        "task = 'ode'\n[data]\npath = 'runs.csv'\ntime = 't'\ninputs = 'u'\noutputs = 'x'\n\
         [equations]\nx = 'v'\nv = 'gain * u - damping * v + offset'\n[initial]\nv = '0'\n\
         [parameters]\ngain = 2\ndamping = 2\noffset = 0\n[grid]\nmethod = ['calibrated', 'auto']",
    );
    let (mut table, mut x, mut v) = ("t,u,x\n".to_owned(), 0.0, 0.0);
    for time in (0..800).map(|sample| f64::from(sample) / 10.0) {
        let u = libm::sin(0.9 * time) + 0.7 * libm::sin(2.3 * time);
        table += &format!("{time},{u},{x}\n");
        for _ in 0..1000 {
            let wind = 0.03 * libm::sin(0.13 * time) + 0.02 * libm::sin(0.31 * time);
            (x, v) = (x + 1e-4 * v, v + 1e-4 * (u + wind - v - drag * v * v * v));
        }
    }
    dir.write("runs.csv", table);
    dir
}

#[test]
fn auto_finds_missing_physics_under_a_disturbance_that_piles_up() {
    assert_has(trials(&with_cart(0.5))[1].choice.as_deref().unwrap(), "v^3");
    let without = trials(&with_cart(0.0));
    assert!(without[1].test_error <= without[0].test_error, "{without:?}");
}

#[test]
fn networks_and_searches_learn_the_missing_friction() {
    let trials = trials(&TestDir::with(
        "task = 'damped_pendulum'\n[grid]\nmethod = ['calibrated', 'embedded', 'physics_nas', 'adaptive_nas']",
    ));
    let errors: Vec<f64> = trials.iter().map(|trial| trial.test_error.unwrap()).collect();
    assert!(errors[1..].iter().all(|&error| error < 0.3 * errors[0]), "{errors:?}");
}

#[test]
fn stiffness_and_too_few_substeps_are_reported() {
    let prior = SPRING.replace("\"calibrated\"", "\"prior\"");
    let dir = with_springs(&prior.replace("damping = 0.5", "damping = 1e9"), 4);
    dir.command("run --no-report --out out").output().unwrap();
    let trial = dir.results("out").trials.into_values().next().unwrap();
    assert_eq!(trial.status, Status::Failed);
    assert_has(&trial.message.unwrap(), "too stiff");

    let coarse = prior.replace("stiffness = 1", "stiffness = 150") + "substeps = 1\n";
    assert_has(trials(&with_springs(&coarse, 4))[0].message.as_deref().unwrap(), "have not converged");
}

#[test]
fn mistakes_are_located() {
    for (right, wrong, message) in [
        ("damping * v\"", "damping * w\"", "`w` is not a state, an input, a parameter or the time"),
        ("v = \"0\"", "", "the state `v` has no start"),
        ("v = \"0\"", "v = \"0\"\nw = 1", "[initial] has `w`"),
        ("outputs = \"x\"", "outputs = \"y\"", "no time derivative for the output `y`"),
        ("time = \"t\"", "", "[data] needs `time`"),
        ("run = \"run\"", "", "line 7, column `t`: the time goes backwards"),
        ("path = \"runs.csv\"", "train = \"runs.csv\"\ntest = \"runs.csv\"", "is also in runs.csv"),
        ("\"calibrated\"", "\"gp\"", "not made for equations of motion"),
        ("\"ode\"", "\"table\"", "[equations] is for task = \"ode\""),
    ] {
        let dir = with_springs(&SPRING.replace(right, wrong), 4);
        if right.starts_with("run") {
            dir.write("runs.csv", "t,x\n0,1\n1,2\n2,3\n3,4\n4,5\n0,1\n1,2\n");
        }
        let refusal = dir.refuse("plan");
        assert_has(&refusal, message);
        assert_has(&refusal, "sweep.toml:");
    }
}

#[test]
fn init_starts_a_sweep_whose_report_draws_the_runs() {
    let dir = with_springs("", 4);
    dir.succeed("init runs.csv --time t --out runs.toml");
    dir.write("runs.toml", dir.read("runs.toml").replace("seeds = 6", "seeds = 1"));
    dir.succeed("run runs.toml --out out");
    let page = dir.read("out/report.html");
    assert_has(&page, "Measured and predicted runs");
    assert_has(&page, "Error against horizon");
}
