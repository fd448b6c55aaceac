//! The yardstick of `python/bench.py`: the same fits and predictions, without Python.
//!
//! `library_calls METHOD ROWS FITS PREDICTIONS`

use std::hint::black_box;

use physweep::{Regressor, columns};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [rows, fits, predictions] = [2, 3, 4].map(|at| arguments[at].parse::<u32>());
    let rows = 0..rows?;
    let speed: Vec<f64> =
        rows.clone().map(|row| 1.0 + 4.0 * (f64::from(row) * 0.618_034_3).fract()).collect();
    let drag =
        rows.zip(&speed).map(|(row, v)| 3.0 * v * v + (f64::from(row) * 0.414_213_7).fract()).collect();
    let table = columns([("drag", drag), ("speed", speed)]);

    let regressor = Regressor::new(&["speed"], "drag", "a * speed^b").method(&arguments[1]);
    let regressor = regressor.parameter("a", 1.0).parameter("b", 1.5);
    let model = regressor.fit(&table)?;
    for _ in 0..fits? {
        black_box(regressor.fit(&table)?);
    }
    for _ in 0..predictions? {
        black_box(model.predict(&table, None)?);
    }
    Ok(())
}
