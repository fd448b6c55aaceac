//! physweep with one more task: the period of a pendulum that swings wide.
//!
//! `cargo run --release --example pendulum -- run examples/pendulum.toml`

use std::f64::consts::TAU;
use std::process::ExitCode;

use physweep::compute::rows::Matrix;
use physweep::compute::seed::Stream;
use physweep::compute::setting::{Kind, Setting};
use physweep::compute::task::{Simulator, Task, TaskKind, metric};
use physweep::compute::{Column, Layout, Registry, Result, Schema};

const GRAVITY: f64 = 9.8;

static SWING: Setting = Setting::new("swing", Kind::Real(0.0, 3.0), "Largest amplitude, in radians");

fn pendulum() -> TaskKind {
    let task = Pendulum(Schema {
        columns: vec![Column::new("length", "m"), Column::new("amplitude", "rad")],
        inputs: 2,
        outputs: vec![Column::new("period", "s")],
        layout: Layout::Values,
        metric: Column::new("mse", "s²"),
    });
    let help = "Predict a pendulum's period from its length and amplitude";
    TaskKind::new("pendulum", 1, help, task, |settings| {
        Ok(Box::new(WideSwings { largest: settings.real(&SWING, 1.0) }))
    })
    .with_settings(&[&SWING])
    .with_sizes(32, 256)
}

/// What a learner may know: the columns, and the formula for small angles.
struct Pendulum(Schema);

impl Task for Pendulum {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<()> {
        prior[0] = small_angle_period(x[0]);
        Ok(())
    }

    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        metric::mean_squared_error(predicted, truth)
    }
}

/// The truth, which makes the rows.
struct WideSwings {
    largest: f64,
}

impl Simulator for WideSwings {
    fn draw(&self, stream: &mut Stream, x: &mut [f64], y: &mut [f64]) -> Result<()> {
        let (length, amplitude) = (stream.uniform(0.2, 2.0), stream.uniform(0.0, self.largest));
        // The exact period comes from an arithmetic-geometric mean. libm's cosine has the same
        // bits on every machine, and the standard library's does not.
        let closer = |(a, b): (f64, f64), _| ((a + b) / 2.0, (a * b).sqrt());
        let (mean, _) = (0..8).fold((1.0, libm::cos(amplitude / 2.0)), closer);
        x.copy_from_slice(&[length, amplitude]);
        y[0] = small_angle_period(length) / mean;
        Ok(())
    }
}

fn small_angle_period(length: f64) -> f64 {
    TAU * (length / GRAVITY).sqrt()
}

fn main() -> ExitCode {
    let mut registry = Registry::default();
    registry.tasks.push(pendulum());
    physweep::main(&registry)
}
