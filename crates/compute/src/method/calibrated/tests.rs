//! Laws with known minima, from poor starts.

use std::collections::BTreeMap;

use physweep_records::Estimate;

use super::*;
use crate::data::rows::Rows;
use crate::learner::Unobserved;
use crate::seed::Stream;
use crate::task::Parameter;
use crate::task::table::{Definition, Table};
use crate::testing::{job, shared};

/// Parameters are written as `name=value` or `name=value:min:max`.
fn table(inputs: &[&str], priors: &[&str], parameters: &str) -> Table {
    let parameter = |text: &str| {
        let (name, numbers) = text.split_once('=').unwrap();
        let number = |at| numbers.split(':').nth(at).and_then(|text: &str| text.parse().ok());
        Parameter { name: name.into(), value: number(0).unwrap(), min: number(1), max: number(2) }
    };
    let definition = Definition {
        inputs: inputs.iter().map(|&name| name.into()).collect(),
        outputs: (0..priors.len()).map(|at| format!("y{at}")).collect(),
        priors: priors.iter().map(|&prior| prior.into()).collect(),
        parameters: parameters.split_whitespace().map(parameter).collect(),
        constraints: Vec::new(),
        ..Definition::default()
    };
    Table::new(definition).unwrap()
}

/// Rows of `law`, with each output's noise as a share of its spread.
fn draw(law: &Table, [low, high]: [f64; 2], noises: &[f64], count: usize, seed: u64) -> Rows {
    let mut stream = Stream::new(seed, "test", 0);
    let inputs = law.inputs(Matrix::from_fn(count, 1, |_, _| stream.uniform(low, high))).unwrap();
    let spreads = crate::task::metric::spreads(&inputs.prior);
    let y = Matrix::from_fn(count, noises.len(), |row, at| {
        stream.normal(inputs.prior.row(row)[at], noises[at] * spreads[at])
    });
    Rows::new(inputs, y)
}

fn calibrate(table: &Table, rows: &Rows) -> Fit {
    Calibrate.fit(job(table, rows), &mut Unobserved).unwrap()
}

/// Fits `prior` to 100 rows of `law` between 1 and 5.
fn fit_law(law: &str, prior: &str, start: &str, seed: u64) -> Fit {
    let rows = draw(&table(&["x"], &[law], ""), [1.0, 5.0], &[0.05], 100, seed);
    calibrate(&table(&["x"], &[prior], start), &rows)
}

const PEAK: &str = "a * exp(-((x - m) / w)^2)";
const PEAKS: &str = "a * exp(-((x - m) / w)^2) + b * exp(-((x - n) / v)^2)";
/// The formula, the true values, the start, and the range of `x`.
const LAWS: &[(&str, &str, &str, [f64; 2])] = &[
    ("a * exp(-k * x)", "a=3 k=0.5", "a=2 k=1", [0.0, 5.0]),
    ("A * exp(-E / (8.314 * x))", "A=1e13 E=1e5", "A=1e10 E=5e4", [300.0, 400.0]),
    ("A * exp(-E / (1.38e-23 * x))", "A=1e13 E=1.6e-19", "A=1:0: E=1e-21:0:", [300.0, 400.0]),
    ("a * exp(-k * x)", "a=3e15 k=2e-8", "a=5 k=1e-8", [1.7e9, 1.8e9]),
    ("a * exp(-k * x)", "a=3 k=1e-4", "a=1 k=1", [1e3, 2e4]),
    ("a * exp(-x / t) + c", "a=3e-12 t=2e-9 c=1e-12", "a=-1 t=1 c=0", [0.0, 1e-8]),
    (PEAK, "a=4 m=52 w=3", "a=1 m=1 w=1", [40.0, 60.0]),
    (PEAK, "a=-4 m=-6563 w=2", "a=0 m=0 w=100", [-6600.0, -6500.0]),
    (PEAKS, "a=4 m=30 w=3 b=2 n=70 v=5", "a=1 m=1 w=1 b=1 n=2 v=1", [0.0, 100.0]),
    ("c + a / (1 + ((x - m) / w)^2)", "c=1 a=-0.5 m=5.003e9 w=2e5", "c=1 a=1 m=1 w=1", [5e9, 5.01e9]),
    ("a * sin(w * x)", "a=2 w=3", "a=1 w=3.9", [0.0, 10.0]),
    ("a * sin(w * x + p) + c", "a=2 w=17 p=2 c=5", "a=1 w=1 p=0 c=0", [0.0, 10.0]),
    ("a * sin(2 * pi * x / t + p)", "a=2 t=365 p=-1", "a=1 t=100 p=0", [0.0, 3000.0]),
    ("a * exp(-k * x) * cos(w * x + p)", "a=2 k=0.3 w=9 p=1", "a=1 k=1 w=1 p=0", [0.0, 10.0]),
    ("a * sin(w * x) + b * sin(v * x)", "a=2 w=3 b=0.5 v=7", "a=1 w=1 b=1 v=2", [0.0, 10.0]),
    ("a / (1 + exp(-k * (x - m)))", "a=900 k=0.2 m=1990", "a=1 k=1 m=0", [1950.0, 2030.0]),
    ("a * sqrt(x - c)", "a=2 c=0.9", "a=-1 c=-50", [1.0, 5.0]),
    ("a * x^b", "a=1e-9 b=-2.5", "a=1 b=1", [1e-3, 1e-2]),
    ("a * b * x / (1 + b * x)", "a=5 b=300", "a=0 b=0:0:1e4", [0.0, 0.05]),
    ("a + b * max(x - c, 0)", "a=1 b=2 c=30", "a=0 b=1 c=100", [10.0, 50.0]),
];

#[test]
fn poor_starts_reach_a_fit_as_good_as_the_truth() {
    let mut misses = Vec::new();
    for &(formula, truth, start, range) in LAWS {
        let [law, prior] = [truth, start].map(|values| table(&["x"], &[formula], values));
        for (seed, count) in [40, 128, 200, 300, 2000].into_iter().enumerate() {
            let rows = draw(&law, range, &[0.03], count, seed as u64);
            let fit = calibrate(&prior, &rows);
            let error = law.error(&fit.model.predict(&prior, &rows.inputs).unwrap(), &rows.y);
            if error > law.error(&rows.inputs.prior, &rows.y) || fit.warning.is_some() {
                misses.push(format!("{formula} from {start} on {count} rows: {:?}", fit.warning));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn ties_keep_the_signs_of_the_start() {
    for seed in 0..8 {
        for (start, sign) in [("a=1 s=5", 1.0), ("a=1 s=-500", -1.0)] {
            let fit = fit_law("3 * x / (x^2 + 4)", "a * x / (x^2 + s^2)", start, seed);
            assert!((sign * fit.fitted[1].value - 2.0).abs() < 0.1, "{:?}", fit.fitted);
        }
        let wave = fit_law("2 * sin(6 * x)", "a * sin(w * x)", "a=1 w=1", seed).fitted;
        assert!(wave[0].value > 0.0 && (wave[1].value - 6.0).abs() < 0.1, "{wave:?}");
    }
}

#[test]
fn evenly_spaced_rows_give_the_frequency_nearest_to_the_start() {
    for (count, frequency) in [(40, 3.0), (50, 4.5), (64, 7.0), (100, 5.0), (101, 12.0)] {
        let law = table(&["x"], &["a * sin(w * x + p)"], &format!("a=2 w={frequency} p=1"));
        let inputs =
            law.inputs(Matrix::from_fn(count, 1, |row, _| 10.0 * row as f64 / count as f64)).unwrap();
        let rows = Rows::new(inputs.clone(), inputs.prior);
        let values = fit_parameters(
            table(&["x"], &["a * sin(w * x + p)"], "a=1 w=2 p=0").calibration().unwrap(),
            &rows,
        );
        assert!((values[1] - frequency).abs() < 1e-6, "{values:?}");
    }
}

#[test]
fn redundant_and_bounded_parameters_are_flagged() {
    let flags = |it: &Estimate| (it.identified.unwrap(), it.at_bound.unwrap(), it.standard_error.is_some());
    let product = fit_law("6 * x + 1", "a * b * x + c", "a=1 b=2 c=0", 0);
    let (redundant, sound) = ((false, false, false), (true, false, true));
    assert_eq!(product.fitted.iter().map(flags).collect::<Vec<_>>(), [redundant, redundant, sound]);
    let line = fit_law("6 * x + 1", "a * x + c", "a=1 c=0", 0).fitted;
    assert!((product.fitted[2].standard_error.unwrap() / line[1].standard_error.unwrap() - 1.0).abs() < 1e-9);
    let held = fit_law("6 * x + 1", "a * x + c", "a=1:0:5 c=0", 0);
    assert_eq!(held.fitted.iter().map(flags).collect::<Vec<_>>(), [(true, true, false), sound]);
    assert_eq!((held.fitted[0].value, held.warning, product.warning), (5.0, None, None));
}

#[test]
fn a_fit_that_cannot_converge_says_so() {
    for (law, prior, start) in [("x - 2", "sqrt(x - c)", "c=0"), ("3 * x", "floor(k) * x", "k=1")] {
        assert!(fit_law(law, prior, start, 0).warning.unwrap().contains("did not converge"), "{prior}");
    }
}

#[test]
fn standard_errors_match_the_scatter_where_outputs_differ_in_noise() {
    let law = table(&["x"], &["a * x", "b * x"], "a=2 b=300");
    let mut squares = [0.0; 2];
    for seed in 0..200 {
        let fit = calibrate(&law, &draw(&law, [1.0, 5.0], &[0.01, 0.5], 50, seed));
        for (at, truth) in [2.0, 300.0].into_iter().enumerate() {
            squares[at] += ((fit.fitted[at].value - truth) / fit.fitted[at].standard_error.unwrap()).powi(2);
        }
    }
    assert!(squares.iter().all(|squares| (0.7..1.4).contains(&(squares / 200.0))), "{squares:?}");
}

#[test]
fn a_calibration_with_only_the_required_methods_is_fitted() {
    struct ByRow(Table);
    impl Calibration for ByRow {
        fn parameters(&self) -> &[Parameter] {
            self.0.calibration().unwrap().parameters()
        }
        fn prior_with(&self, values: &[f64], x: &[f64], prior: &mut [f64], jacobian: &mut [f64]) {
            self.0.calibration().unwrap().prior_with(values, x, prior, jacobian);
        }
        fn priors_with(&self, values: &[f64], x: &Matrix) -> Matrix {
            self.0.calibration().unwrap().priors_with(values, x)
        }
    }
    let priors = ["a * exp(-k * x)", "k * x + a"];
    let rows = draw(&table(&["x"], &priors, "a=3 k=0.5"), [0.0, 5.0], &[0.0, 0.0], 150, 0);
    let values = fit_parameters(&ByRow(table(&["x"], &priors, "a=1 k=2")), &rows);
    assert!((values[0] - 3.0).abs() < 1e-9 && (values[1] - 0.5).abs() < 1e-9, "{values:?}");
}

#[derive(Deserialize)]
struct Certified {
    formula: String,
    inputs: Vec<String>,
    start1: BTreeMap<String, f64>,
    start2: BTreeMap<String, f64>,
    certified: BTreeMap<String, f64>,
    standard_errors: BTreeMap<String, f64>,
    residual_sum_of_squares: f64,
}

#[test]
#[ignore = "needs ../shared"]
fn nist_problems_reach_their_certified_values() {
    let text = std::fs::read_to_string(shared("nist/problems.json")).unwrap();
    let problems: BTreeMap<String, Certified> = serde_json::from_str(&text).unwrap();
    assert_eq!(problems.len(), 27);
    for (name, problem) in problems {
        let mut reader = csv::Reader::from_path(shared(&format!("nist/{name}.csv"))).unwrap();
        let records: Vec<BTreeMap<String, f64>> = reader.deserialize().map(Result::unwrap).collect();
        let inputs: Vec<&str> = problem.inputs.iter().map(String::as_str).collect();
        let [x, y] = [&inputs[..], &["y"]]
            .map(|names| Matrix::from_fn(records.len(), names.len(), |row, at| records[row][names[at]]));
        for (start, is_near) in [(&problem.start1, false), (&problem.start2, true)] {
            let start: Vec<String> = start.iter().map(|(name, value)| format!("{name}={value}")).collect();
            let table = table(&inputs, &[&problem.formula], &start.join(" "));
            let rows = Rows::new(table.inputs(x.clone()).unwrap(), y.clone());
            let fit = calibrate(&table, &rows);
            let squares = y.height() as f64
                * table.error(&fit.model.predict(&table, &rows.inputs).unwrap(), &y).powi(2);
            assert!(squares <= 1.000001 * problem.residual_sum_of_squares + 1e-20, "{name} from {start:?}");
            assert_eq!(fit.warning, None, "{name}");
            // From the far start, terms may swap their roles. Lanczos1's residuals are rounding errors.
            for it in fit.fitted.iter().filter(|_| is_near && name != "Lanczos1") {
                let error = it.standard_error.unwrap() / problem.standard_errors[&it.name];
                assert!((it.value / problem.certified[&it.name] - 1.0).abs() < 1e-5, "{name}: {it:?}");
                assert!((error - 1.0).abs() < 1e-3 && it.identified == Some(true), "{name}: {it:?}");
            }
        }
    }
}
