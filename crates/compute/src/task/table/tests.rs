//! The table task's checks, its physics operation, its penalty and its calibration.

use super::*;
use crate::data::rows::Rows;
use crate::kernel::Block;
use crate::method::calibrated::fit_parameters;
use crate::task::Parameter;

fn parameter(name: &str, value: f64, min: Option<f64>, max: Option<f64>) -> Parameter {
    Parameter { name: name.into(), value, min, max }
}

/// From the input `x` to the output `y`.
fn definition(prior: &str, parameters: &[Parameter], constraints: &[&str]) -> Definition {
    Definition {
        inputs: vec!["x".into()],
        outputs: vec!["y".into()],
        priors: vec![prior.into()],
        parameters: parameters.to_vec(),
        constraints: constraints.iter().map(|&text| text.into()).collect(),
        ..Definition::default()
    }
}

fn column(values: &[f32]) -> Block {
    let mut block = Block::new(1, values.len());
    block.column_mut(0)[..values.len()].copy_from_slice(values);
    block
}

/// The operation's outputs at x = 1, and their slopes.
fn operate(table: &Table, operands: &[f32]) -> [Vec<f32>; 2] {
    let (physics, rows) = (table.physics().unwrap(), operands.len());
    let (operands, ones) = (column(operands), column(&vec![1.0; rows]));
    let [mut scratch, mut outputs, mut slopes] =
        [physics.scratch(), 1, 1].map(|width| Block::new(width, rows));
    physics.forward(&operands, &ones, &mut scratch, &mut outputs);
    physics.backward(&operands, &ones, &mut scratch, &ones, &mut slopes);
    [outputs, slopes].map(|block| block.column(0)[..rows].to_vec())
}

#[test]
fn flaws_are_placed() {
    let a = [parameter("a", 1.0, None, None)];
    let cases = [
        (definition("y + 1", &[], &[]), Place::Prior(0), "uses the output `y`"),
        (
            Definition { inputs: vec!["y".into()], ..definition("1", &[], &[]) },
            Place::Input(0),
            "both an output",
        ),
        (definition("x", &a, &[]), Place::Parameter(0), "no formula uses"),
        (definition("x", &[parameter("x", 1.0, None, None)], &[]), Place::Parameter(0), "both an input"),
        (definition("a", &[parameter("a", 1.0, Some(2.0), None)], &[]), Place::Parameter(0), "outside"),
        (definition("x", &[], &["y > 0", "x > 0"]), Place::Constraint(1), "must name an output"),
        (definition("x", &[], &["y + 1"]), Place::Constraint(0), "is a comparison"),
        (definition("x", &[], &["y != 1"]), Place::Constraint(0), "is a comparison"),
    ];
    for (definition, place, expected) in cases {
        let flaw = Table::new(definition).err().unwrap();
        assert!(flaw.place == place && flaw.message.contains(expected), "{flaw:?}");
    }
}

#[test]
fn columns_that_only_formulas_read_follow_the_inputs() {
    let g = [parameter("g", 2.0, Some(2.0), Some(2.0))];
    let table = Table::new(definition("simulated + g * pi", &g, &["y < cap"])).unwrap();
    assert_eq!(table.schema().columns, ["x", "simulated", "cap"].map(|name| Column::new(name, "")));
    assert!(table.schema().inputs == 1 && table.physics().is_none() && table.calibration().is_none());
    let inputs = table.inputs(Matrix::from_fn(300, 3, |row, _| row as f64)).unwrap();
    assert_eq!(inputs.prior.row(299), [299.0 + std::f64::consts::TAU]);
}

#[test]
fn the_fingerprint_follows_meaning_and_not_spelling() {
    let fingerprint = |prior| Table::new(definition(prior, &[], &[])).unwrap().fingerprint();
    assert_eq!(fingerprint("0.10*x^2"), fingerprint("(1e-1) * `x` ** 2"));
    assert_ne!(fingerprint("0.10*x^2"), fingerprint("0.11*x^2"));
}

#[test]
fn operands_start_at_the_given_value_and_stay_in_bounds() {
    for min in [None, Some(-1e6), Some(1.0), Some(4.0)] {
        for max in [None, Some(4.5), Some(4.0)].into_iter().filter(|&max| max.is_none() || max != min) {
            let table = Table::new(definition("a * x", &[parameter("a", 4.0, min, max)], &[])).unwrap();
            let [values, slopes] = operate(&table, &[0.0, 0.29, 0.3, 0.31, -1e30, -50.0, 50.0, 1e30]);
            let bounds = min.unwrap_or(f64::MIN)..=max.unwrap_or(f64::MAX);
            assert!(
                values[0] == 4.0 && values.iter().all(|&value| bounds.contains(&value.into())),
                "{values:?}"
            );
            assert!((0.4..=4.0).contains(&slopes[0].abs()), "{bounds:?}: {slopes:?}");
            assert!((slopes[2] - (values[3] - values[1]) / 0.02).abs() < 1e-3, "{bounds:?}: {slopes:?}");
        }
    }
}

#[test]
fn si_constants_do_not_underflow_in_training() {
    let planck = [parameter("h", 6.6e-34, Some(0.0), None)];
    let table = Table::new(definition("h * h * x * 1e67", &planck, &[])).unwrap();
    assert_eq!(operate(&table, &[0.0]), [[4.356], [8.712]]);
}

#[test]
fn the_penalty_is_the_distance_from_holding() {
    let table = Table::new(definition("x", &[], &["0 <= y <= x", "y < 1 or y > 2"])).unwrap();
    let penalty = table.penalty().unwrap();
    let (x, predicted) = (column(&[3.0; 4]), column(&[-2.0, 0.5, 1.75, 7.0]));
    let (mut scratch, mut gradient) = (Block::new(penalty.scratch(), 4), column(&[10.0; 4]));
    assert_eq!(penalty.apply(&x, &x, &predicted, &mut scratch, 0.5, &mut gradient), 2.0 + 0.25 + 4.0);
    assert_eq!(gradient.column(0), [9.5, 10.0, 9.5, 10.5, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn several_outputs_are_scored_relative_to_their_spread() {
    let (outputs, priors) = (vec!["y".into(), "z".into()], vec!["0".into(); 2]);
    let table = Table::new(Definition { outputs, priors, ..definition("0", &[], &[]) }).unwrap();
    let truth = Matrix::new(2, 2, vec![0.0, 0.0, 4.0, 200.0]);
    let predicted = Matrix::new(2, 2, vec![1.0, 10.0, 3.0, 210.0]);
    assert_eq!(table.output_errors(&predicted, &truth), [1.0, 10.0]);
    assert_eq!(table.error(&predicted, &truth), (0.5 + 0.1) / 2.0);
}

#[test]
fn calibration_finds_the_law_or_its_nearest_bound() {
    let fit = |prior, parameters: &[Parameter]| {
        let table = Table::new(definition(prior, parameters, &[])).unwrap();
        let x = Matrix::from_fn(20, 1, |row, _| row as f64 / 4.0);
        let y = Matrix::from_fn(20, 1, |row, _| 3e9 * libm::pow(x.row(row)[0], 0.7));
        fit_parameters(table.calibration().unwrap(), &Rows::new(table.inputs(x).unwrap(), y))
    };
    let close = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-8;
    let scale = parameter("a", 1e8, None, None);
    let free = fit("a * x^b", &[scale.clone(), parameter("b", 2.0, None, None)]);
    assert!(close(free[0], 3e9) && close(free[1], 0.7), "{free:?}");
    let held = fit("a * x^b", &[scale.clone(), parameter("b", 2.0, Some(1.0), None)]);
    assert!(held[1] == 1.0 && close(held[0], fit("a * x", std::slice::from_ref(&scale))[0]), "{held:?}");
    let redundant = fit("a * b * x^0.7", &[scale, parameter("b", 2.0, None, None)]);
    assert!(close(redundant[0] * redundant[1], 3e9), "{redundant:?}");
}

#[test]
fn each_operation_agrees_with_its_formulas() {
    let own = Table::new(definition("a * sin(x)", &[parameter("a", 4.0, Some(0.0), None)], &[])).unwrap();
    let built_in = crate::Registry::default().tasks.into_iter().map(|kind| kind.task);
    for task in built_in.chain([std::sync::Arc::new(own) as _]) {
        let (Some(physics), schema) = (task.physics(), task.schema()) else { continue };
        let (columns, formulas) = (schema.columns.len(), physics.formulas().unwrap());
        let mut stream = crate::seed::Stream::new(0, "test", 0);
        let row: Vec<f32> =
            (0..columns + physics.operands()).map(|_| stream.uniform(1.0, 5.0) as f32).collect();
        let [x, operands] = [&row[..columns], &row[columns..]].map(|values| {
            let mut block = Block::new(values.len(), 1);
            block.columns_mut().zip(values).for_each(|(column, &value)| column.fill(value));
            block
        });
        let mut outputs = Block::new(schema.outputs.len(), 1);
        physics.forward(&operands, &x, &mut Block::new(physics.scratch(), 1), &mut outputs);
        let row: Vec<f64> = row.into_iter().map(f64::from).collect();
        let mut computed = vec![0.0; physics.operands()];
        physics.operands_of_prior(&row[..columns], &mut computed);
        computed.extend(outputs.columns().map(|column| f64::from(column[0])));
        let written =
            [formulas.operands_of_prior, formulas.outputs].map(|program| program.run_row(|at| row[at]));
        assert_eq!(written.concat().len(), computed.len());
        assert!(written.concat().iter().zip(&computed).all(|(a, b)| (a - b).abs() < 1e-5), "{written:?}");
    }
}
