//! A function must act as the formula that says the same.

use super::*;
use crate::kernel::Block;
use crate::task::metric::Metric;
use crate::task::table::{Definition, Table};
use crate::task::{Parameter, Task};

/// The prior, its Jacobian, the operation's output and its gradient, at one row.
fn results(task: &dyn Task) -> Vec<f64> {
    let block = |values: &[f32]| {
        let mut block = Block::new(values.len(), 1);
        block.columns_mut().zip(values).for_each(|(column, &value)| column[0] = value);
        block
    };
    let (mut results, physics) = (vec![0.0; 4], task.physics().unwrap());
    task.prior(&[1.7], &mut results[3..]).unwrap();
    let (prior, jacobian) = results[..3].split_at_mut(1);
    task.calibration().unwrap().prior_with(&[2.5, 1.2], &[1.7], prior, jacobian);

    let (x, operands, mut scratch) = (block(&[1.7]), block(&[0.3, -0.2]), Block::new(physics.scratch(), 1));
    let (mut output, mut gradient) = (block(&[0.0]), block(&[0.0; 2]));
    physics.forward(&operands, &x, &mut scratch, &mut output);
    physics.backward(&operands, &x, &mut scratch, &block(&[0.5]), &mut gradient);
    results.extend(output.columns().chain(gradient.columns()).map(|column| f64::from(column[0])));
    results
}

#[test]
fn a_function_has_the_values_and_derivatives_of_its_formula() {
    let power = |it: &Matrix| {
        Matrix::from_fn(it.height(), 1, |row, _| it.row(row)[0] * libm::pow(it.row(row)[1], it.row(row)[2]))
    };
    let function =
        PriorFunction { arguments: ["a", "x", "b"].map(String::from).into(), call: Arc::new(power) };
    let parameter = |name: &str, value| Parameter { name: name.into(), value, min: Some(0.5), max: None };
    let formula = Definition {
        inputs: vec!["x".into()],
        outputs: vec!["y".into()],
        priors: vec!["a * x^b".into()],
        parameters: vec![parameter("a", 3.0), parameter("b", 2.0)],
        metric: Metric::LogRmse,
        ..Definition::default()
    };
    let called =
        Definition { function: Some(function), priors: vec!["power(…)".into()], ..formula.clone() };
    let [exact, found] = [formula, called]
        .map(|it| Table::new(it).unwrap())
        .map(|table| [results(&table), results(&*table.logarithmic().unwrap())].concat());
    for (exact, found) in exact.into_iter().zip(found) {
        assert!((found / exact - 1.0).abs() < 1e-6, "{found} should be {exact}");
    }
}
