//! Fits `auto` to columns in memory with a formula, predicts with intervals, and saves the model.
//!
//! `cargo run --release --example fit`

use physweep::{Regressor, columns};

fn main() -> Result<(), physweep::Error> {
    let speed = vec![1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5];
    let drag = vec![2.2, 4.4, 8.3, 13.1, 19.9, 27.0, 34.1, 41.2, 50.9, 63.0];
    let regressor = Regressor::new(&["speed"], "drag", "a * speed^b").parameter("a", 1.0).parameter("b", 2.0);
    let model = regressor.fit(&columns([("speed", speed), ("drag", drag)]))?;
    println!("{}", model.explain());

    let predicted = model.predict(&columns([("speed", vec![3.2, 8.0])]), Some(0.9))?;
    println!("{:?}\n{:?}", predicted.values, predicted.intervals);
    model.save("drag.model")
}
