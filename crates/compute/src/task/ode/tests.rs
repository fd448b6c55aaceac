//! The integrator against closed forms, and its derivatives against finite differences.

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

/// The first state is measured, and the others start at the parameter `start`.
fn ode(equations: &[(&str, &str)], parameters: &[(&str, f64)]) -> Ode {
    let parameter =
        |&(name, value): &(&str, f64)| Parameter { name: name.into(), value, min: None, max: None };
    Ode::new(Definition {
        run: None,
        time: "t".into(),
        inputs: vec!["u".into()],
        outputs: vec![equations[0].0.into()],
        equations: equations.iter().map(|&(state, text)| (state.into(), text.into())).collect(),
        initial: equations[1..].iter().map(|&(state, _)| (state.into(), "start".into())).collect(),
        parameters: parameters.iter().map(parameter).collect(),
    })
    .unwrap()
}

/// One run that starts at 1, with the row's number as its input.
fn run(ode: &Ode, times: &[f64], restart: Option<usize>) -> Inputs {
    let values = Matrix::from_fn(times.len(), 3, |row, at| [times[row], row as f64, 1.0][at]);
    ode.rows(&values, &(0..times.len() as u32).collect::<Vec<_>>(), restart).inputs
}

fn system(ode: &Ode) -> System {
    System::new(ode, ode.free.len(), |graph, at| ode.slopes(graph, at))
}

#[test]
fn inputs_are_held_and_time_runs_between_samples() {
    let prior = run(&ode(&[("x", "u + cos(t)")], &[]), &[0.0, 1.0, 3.0, 3.0, 13.0], None).prior;
    let expected = [(0.0, 0.0), (1.0, 0.0), (3.0, 2.0), (3.0, 2.0), (13.0, 32.0)];
    for (found, (time, pushed)) in prior.column(0).zip(expected) {
        assert!((found - 1.0 - pushed - libm::sin(time)).abs() < 1e-7, "{found} at {time}");
    }
}

#[test]
fn fixed_steps_are_of_fifth_order() {
    let ode = ode(&[("x", "-x^2")], &[]);
    let x = run(&ode, &[0.0, 1.0], None).x;
    let error = |substeps| (system(&ode).predict(&[], &x, Some(substeps)).unwrap().row(1)[0] - 0.5).abs();
    assert!(error(16) > 0.0 && error(8) > 25.0 * error(16), "{} and {}", error(8), error(16));
}

#[test]
fn stiffness_is_an_error_and_a_blow_up_is_not_finite() {
    let stiff = ode(&[("x", "-1e9 * (x - cos(t))")], &[]);
    let error = system(&stiff).predict(&[], &run(&stiff, &[0.0, 1.0], None).x, None).unwrap_err();
    assert!(error.0.contains("too stiff"), "{error}");
    let prior = run(&ode(&[("x", "x^2")], &[]), &[0.0, 0.5, 2.0], None).prior;
    assert!((prior.row(1)[0] - 2.0).abs() < 1e-7 && prior.row(2)[0].is_nan(), "{prior:?}");
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn an_oscillator_follows_its_closed_form(
        rate in 0.1..10.0f64, gaps in prop::collection::vec(0.001..3.0f64, 1..12),
    ) {
        let ode = ode(&[("x", "v"), ("v", "-rate^2 * x")], &[("rate", rate), ("start", 0.0)]);
        let times: Vec<f64> = (0..=gaps.len()).map(|row| gaps[..row].iter().sum()).collect();
        for (found, time) in run(&ode, &times, None).prior.column(0).zip(times) {
            prop_assert!((found - libm::cos(rate * time)).abs() < 1e-6, "{found} at {time}");
        }
    }

    #[test]
    fn sensitivities_match_finite_differences(values in prop::array::uniform3(0.2..2.0f64), restart in 1..30usize) {
        let equations = [("x", "v"), ("v", "sin(u * t) - a * x^3 - b * tanh(v)")];
        let ode = ode(&equations, &[("a", 1.0), ("b", 1.0), ("start", 1.0)]);
        let times: Vec<f64> = (0..20).map(|row| f64::from(row * (row + 9)) / 100.0).collect();
        let (system, x) = (system(&ode), run(&ode, &times, Some(restart)).x);
        let simulate = |values: &[f64]| system.simulate(values, &x, Stepping::new(1.0, Some(3)), true).unwrap();
        let mut exact = Vec::new();
        system.sensitivities(&values, &x, &simulate(&values), |_, slopes| exact.extend_from_slice(slopes));
        for by in 0..3 {
            let [up, down] = [1e-6, -1e-6].map(|change| {
                let mut moved = values;
                moved[by] += change;
                simulate(&moved).states
            });
            for (at, (up, down)) in up.values().iter().zip(down.values()).enumerate() {
                prop_assert!((exact[3 * at + by] - (up - down) / 2e-6).abs() < 1e-6);
            }
        }
    }
}
