//! Tasks: a problem's columns, its prior, its physics, and how errors are measured.

mod collision;
mod columns;
mod kind;
pub mod metric;
pub mod ode;
mod physics;
mod projectile;
pub mod table;
#[cfg(test)]
mod tests;
mod tossing;

use std::sync::Arc;

use physweep_records::{Column, Schema};

pub use columns::{ColumnKind, visible, with_prior, with_priors};
pub use kind::TaskKind;
pub use physics::{Calibration, Parameter, ParameterLevel, Penalty, Physics, PhysicsFormulas};

use self::metric::Metric;
use crate::Result;
use crate::data::rows::{Inputs, Matrix, Rows};
use crate::seed::Stream;
use crate::setting::{Kind, Setting};

const GRAVITY: f64 = 9.8;
const FRAME: f64 = 1.0 / 30.0;

static NOISE: Setting =
    Setting::new("noise", Kind::Real(0.0, 100.0), "Standard deviation of the sensor noise on the inputs");
static DRAG: Setting = Setting::new("drag", Kind::Real(0.0, 1.0), "Quadratic air drag, per metre");

pub(crate) fn built_in() -> Vec<TaskKind> {
    vec![tossing::kind(), collision::kind(), projectile::kind(), ode::pendulum::kind()]
}

/// What is known of a problem, wherever its rows come from.
pub trait Task: Send + Sync {
    fn schema(&self) -> &Schema;

    /// What each of the schema's columns holds. It may be empty if they are all plain numbers.
    fn column_kinds(&self) -> &[ColumnKind] {
        &[]
    }

    /// Writes the physical model's prediction for one row.
    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<()>;

    /// The schema's metric.
    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64;

    /// Each output's own error, where that tells more than [`Task::error`].
    fn output_errors(&self, _predicted: &Matrix, _truth: &Matrix) -> Vec<f64> {
        Vec::new()
    }

    /// What learners should aim at. Under [`Metric::LogRmse`], they are given [`Task::logarithmic`] instead.
    fn target_metric(&self) -> Metric {
        Metric::Rmse
    }

    /// The same problem for the outputs' logarithms, where the error is measured on those.
    fn logarithmic(&self) -> Option<Arc<dyn Task>> {
        None
    }

    fn physics(&self) -> Option<&dyn Physics> {
        None
    }

    fn penalty(&self) -> Option<&dyn Penalty> {
        None
    }

    fn calibration(&self) -> Option<&dyn Calibration> {
        None
    }

    /// The equations of motion, where the rows are samples of runs. A row's prediction then depends on
    /// the earlier rows of its run.
    fn dynamics(&self) -> Option<&ode::Ode> {
        None
    }

    /// The column of `x` in which physics sums up a row, for `physics_feature`.
    fn physics_feature(&self) -> Option<usize> {
        None
    }

    /// The search's defaults under `protocol = "paper"`. No other protocol reads them.
    fn paper_search(&self) -> PaperSearch {
        PaperSearch { epochs: 5000, learning_rate: 0.015, arch_learning_rate: 0.015 }
    }

    /// Adds the prior to rows of `x`.
    fn inputs(&self, x: Matrix) -> Result<Inputs> {
        let mut prior = Matrix::zeros(x.height(), self.schema().outputs.len());
        for row in 0..x.height() {
            self.prior(x.row(row), prior.row_mut(row))?;
        }
        Ok(Inputs { x, prior })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PaperSearch {
    pub epochs: usize,
    pub learning_rate: f64,
    pub arch_learning_rate: f64,
}

/// The true process behind a task, at one level of mismatch.
pub trait Simulator: Send + Sync {
    /// Writes one row. It takes the same draws whatever the settings, so that levels share them.
    fn draw(&self, stream: &mut Stream, x: &mut [f64], y: &mut [f64]) -> Result<()>;

    /// The first `count` rows of runs, for equations of motion. They take the place of [`Simulator::draw`].
    fn runs(&self, _stream: &mut Stream, _count: usize) -> Option<Rows> {
        None
    }

    /// A plane of noiseless rows on which to show a classifier's decisions.
    fn plane(&self) -> Option<Plane> {
        None
    }
}

/// Rows on a grid of two quantities, running along `across` first.
#[derive(Clone, Debug)]
pub struct Plane {
    pub across: (Column, Vec<f64>),
    pub up: (Column, Vec<f64>),
    pub x: Matrix,
    pub classes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Train,
    Test,
}

/// The first `count` rows of a seed's training or test set.
pub fn simulate(
    task: &dyn Task,
    simulator: &dyn Simulator,
    seed: u64,
    part: Part,
    count: usize,
) -> Result<Rows> {
    let mut stream = Stream::new(seed, "rows", part as u64);
    if let Some(rows) = simulator.runs(&mut stream, count) {
        return Ok(rows);
    }
    let schema = task.schema();
    let mut x = Matrix::zeros(count, schema.columns.len());
    let mut y = Matrix::zeros(count, schema.outputs.len());
    for row in 0..count {
        simulator.draw(&mut stream, x.row_mut(row), y.row_mut(row))?;
    }
    Ok(Rows::new(task.inputs(x)?, y))
}
