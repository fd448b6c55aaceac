//! physweep with one more method: nearest neighbours on the prior's errors. The method carries
//! state, a counter that all its fits share.
//!
//! `cargo run --release --example neighbours -- run examples/neighbours.toml`

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use physweep::compute::data::Affine;
use physweep::compute::encoding::encode;
use physweep::compute::learner::{Cost, Fit, Job, Learner, Model, Observer, decode};
use physweep::compute::method::Method;
use physweep::compute::rows::{Inputs, Matrix};
use physweep::compute::setting::{Kind, Setting};
use physweep::compute::task::{Task, visible};
use physweep::compute::{ComputeError, Registry, Result};
use serde::{Deserialize, Serialize};

static NEIGHBOURS: Setting = Setting::new("neighbours", Kind::Integer(1, 1000), "How many rows are averaged");

fn method(fits: Arc<AtomicUsize>) -> Method {
    let help = "The prior, plus its mean error on the nearest training rows";
    let method = Method::new(
        "neighbours",
        1,
        help,
        move |settings, _| {
            Ok(Box::new(Neighbours { count: settings.count(&NEIGHBOURS, 3), fits: fits.clone() }))
        },
        decode::<Stored>,
    );
    method.with_settings(&[&NEIGHBOURS])
}

struct Neighbours {
    count: usize,
    fits: Arc<AtomicUsize>,
}

impl Learner for Neighbours {
    fn cost(&self, _: &dyn Task, rows: usize) -> Result<Cost> {
        if rows < self.count {
            return Err(ComputeError(format!("it needs at least {} training rows", self.count)));
        }
        Ok(Cost::default())
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit> {
        self.fits.fetch_add(1, Ordering::Relaxed);
        let inputs = visible(job.task, &job.train.inputs);
        let scaling = Affine::standardising(&inputs);
        Ok(Fit::of(Stored {
            count: self.count,
            rows: scaling.apply(&inputs),
            scaling,
            errors: job.train.errors(),
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    count: usize,
    scaling: Affine,
    rows: Matrix,
    errors: Matrix,
}

impl Model for Stored {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix> {
        let mut predicted = inputs.prior.clone();
        for (at, row) in self.scaling.apply(&visible(task, inputs)).rows().enumerate() {
            let distance = |known: &[f64]| known.iter().zip(row).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
            let mut nearest: Vec<_> = self.rows.rows().map(distance).zip(self.errors.rows()).collect();
            nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, errors) in &nearest[..self.count] {
                predicted
                    .row_mut(at)
                    .iter_mut()
                    .zip(*errors)
                    .for_each(|(sum, error)| *sum += error / self.count as f64);
            }
        }
        Ok(predicted)
    }

    fn parameter_count(&self) -> u64 {
        self.errors.values().len() as u64
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }
}

fn main() -> ExitCode {
    let (mut registry, fits) = (Registry::default(), Arc::new(AtomicUsize::new(0)));
    registry.methods.push(method(fits.clone()));
    let code = physweep::main(&registry);
    eprintln!("`neighbours` was fitted {} times.", fits.load(Ordering::Relaxed));
    code
}
