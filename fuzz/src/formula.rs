//! Any text, as a prior or a constraint, is refused or can be evaluated and differentiated.
#![no_main]

use physweep_compute::kernel::Block;
use physweep_compute::rows::Matrix;
use physweep_compute::task::table::{Definition, Table};
use physweep_compute::task::{Parameter, Task};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let a = Parameter { name: "a".into(), value: 1.5, min: Some(0.0), max: None };
    let (inputs, outputs) = (vec!["x".into()], vec!["y".into()]);
    let base = Definition { inputs, outputs, priors: vec!["a".into()], parameters: vec![a], constraints: vec![] };
    let as_prior = Definition { priors: vec![text.into()], ..base.clone() };
    let as_constraint = Definition { constraints: vec![text.into()], ..base };
    [as_prior, as_constraint].into_iter().flat_map(Table::new).for_each(exercise);
});

fn exercise(table: Table) {
    let width = table.schema().columns.len();
    let inputs = table.inputs(Matrix::from_fn(3, width, |row, column| row as f64 - 0.5 * column as f64));
    for (x, by_columns) in inputs.x.rows().zip(inputs.prior.values()) {
        let mut by_row = [0.0];
        table.calibration().unwrap().prior_with(&[1.5], x, &mut by_row, &mut [0.0]);
        assert!(by_row[0] == *by_columns || by_row[0].is_nan() && by_columns.is_nan());
    }
    let block = |width| Block::new(width, 3);
    let physics = table.physics().unwrap();
    let mut scratch = block(physics.scratch());
    physics.forward(&block(1), &block(width), &mut scratch, &mut block(1));
    physics.backward(&block(1), &block(width), &mut scratch, &block(1), &mut block(1));
    if let Some(penalty) = table.penalty() {
        let mut scratch = block(penalty.scratch());
        assert!(penalty.apply(&block(width), &block(1), &block(1), &mut scratch, 1.0, &mut block(1)) >= 0.0);
    }
}
