//! Collision: the velocities of two sliding bodies just after impact. The prior knows no friction.

use std::ops::{Add, Div, Mul, Sub};

use physweep_records::{Column, Layout, Schema};

use super::{FRAME, GRAVITY, NOISE, Penalty, Physics, PhysicsFormulas, Simulator, Task, TaskKind, metric};
use crate::ComputeError;
use crate::data::rows::Matrix;
use crate::formula::Program;
use crate::kernel::Block;
use crate::seed::Stream;
use crate::setting::{Kind, Setting};

/// The columns of `x` that hold the first velocities and the masses.
const BODIES: [usize; 4] = [0, 1, 4, 5];

static FRICTION: Setting = Setting::new("friction", Kind::Real(0.0, 10.0), "Mean coefficient of friction");
static FRICTION_SPREAD: Setting = Setting::new(
    "friction_spread",
    Kind::Real(0.0, 10.0),
    "How far a row's friction may lie from the mean; at most `friction`",
);
static DISTANCE: Setting = Setting::new(
    "distance",
    Kind::Choice(&["exact", "released"]),
    "Whether the starting gap allows for friction; the released data's does not",
);

pub fn kind() -> TaskKind {
    let kind = TaskKind::new(
        "collision",
        1,
        "Predict the velocities of two sliding bodies just after they collide",
        Collision::new(),
        |settings| {
            let friction = settings.real(&FRICTION, 0.3);
            let spread = settings.real(&FRICTION_SPREAD, friction.min(0.02));
            if spread > friction {
                return Err(ComputeError(format!(
                    "`friction_spread` ({spread}) is above `friction` ({friction}), so friction could be negative"
                )));
            }
            let exact_distance = settings.text(&DISTANCE, "exact") == "exact";
            Ok(Box::new(Floor { friction, spread, exact_distance, noise: settings.real(&NOISE, 0.0) }))
        },
    );
    kind.with_settings(&[&FRICTION, &FRICTION_SPREAD, &DISTANCE, &NOISE])
}

struct Floor {
    friction: f64,
    spread: f64,
    exact_distance: bool,
    noise: f64,
}

impl Simulator for Floor {
    fn draw(&self, stream: &mut Stream, x: &mut [f64], y: &mut [f64]) -> Result<(), ComputeError> {
        let [ua, ub] = [(); 2].map(|()| stream.uniform(3.0, 10.0).copysign(stream.uniform(-1.0, 1.0)));
        let [ma, mb] = [(); 2].map(|()| stream.uniform(1.0, 5.0));
        let friction = stream.uniform(self.friction - self.spread, self.friction + self.spread);
        x.copy_from_slice(&approach([ua, ub, ma, mb], friction, self.exact_distance));
        for velocity in &mut x[..4] {
            *velocity = stream.normal(*velocity, self.noise);
        }
        y.copy_from_slice(&elastic([ua, ub, ma, mb]));
        Ok(())
    }
}

/// What is seen of two bodies that will meet with velocities `ua` and `ub`.
pub(super) fn approach([ua, ub, ma, mb]: [f64; 4], friction: f64, exact_distance: bool) -> [f64; 7] {
    let braking = friction * GRAVITY;
    let time = 4.0 / ua.max(ub).abs();
    let [va1, vb1] = [ua, ub].map(|u| u + u.signum() * braking * time);
    let [va2, vb2] = [va1, vb1].map(|v| v - v.signum() * braking * FRAME);
    let head_on = if exact_distance && ua * ub < 0.0 { braking * time * time } else { 0.0 };
    [va1, vb1, va2, vb2, ma, mb, (ua - ub).abs() * time + head_on]
}

pub(super) fn elastic<T>([a, b, ma, mb]: [T; 4]) -> [T; 2]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
{
    [((ma - mb) * a + (mb + mb) * b) / (ma + mb), ((mb - ma) * b + (ma + ma) * a) / (ma + mb)]
}

struct Collision(Schema);

impl Collision {
    fn new() -> Self {
        let velocities = ["va1", "vb1", "va2", "vb2"].map(|name| Column::new(name, "m/s"));
        let others = [Column::new("ma", "kg"), Column::new("mb", "kg"), Column::new("distance", "m")];
        Self(Schema {
            columns: velocities.into_iter().chain(others).collect(),
            inputs: 7,
            outputs: vec![Column::new("vaf", "m/s"), Column::new("vbf", "m/s")],
            layout: Layout::Values,
            metric: Column::new("mse", "m²/s²"),
        })
    }
}

impl Task for Collision {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<(), ComputeError> {
        prior.copy_from_slice(&elastic(BODIES.map(|column| x[column])));
        Ok(())
    }

    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        metric::mean_squared_error(predicted, truth)
    }

    fn physics(&self) -> Option<&dyn Physics> {
        Some(&ElasticImpact)
    }

    fn penalty(&self) -> Option<&dyn Penalty> {
        Some(&NoEnergyGain)
    }
}

/// An impact without loss, from the operands (va, vb, ma, mb). It has a pole at ma + mb = 0.
struct ElasticImpact;

impl Physics for ElasticImpact {
    fn operands(&self) -> usize {
        4
    }

    fn operands_of_prior(&self, x: &[f64], operands: &mut [f64]) {
        operands.copy_from_slice(&BODIES.map(|column| x[column]));
    }

    fn formulas(&self) -> Option<PhysicsFormulas> {
        let names = "va1 vb1 va2 vb2 ma mb distance a b m n";
        let outputs = ["((m - n) * a + 2 * n * b) / (m + n)", "((n - m) * b + 2 * m * a) / (m + n)"];
        let operands_of_prior = Program::of(["va1", "vb1", "ma", "mb"], names);
        Some(PhysicsFormulas { operands_of_prior, outputs: Program::of(outputs, names) })
    }

    fn forward(&self, operands: &Block, _: &Block, _: &mut Block, outputs: &mut Block) {
        let operands = [0, 1, 2, 3].map(|operand| operands.column(operand));
        let stride = outputs.stride();
        let (first, second) = outputs.values_mut().split_at_mut(stride);
        for row in 0..stride {
            [first[row], second[row]] = elastic(operands.map(|operand| operand[row]));
        }
    }

    fn backward(
        &self,
        operands: &Block,
        _: &Block,
        _: &mut Block,
        of_outputs: &Block,
        of_operands: &mut Block,
    ) {
        let operands = [0, 1, 2, 3].map(|operand| operands.column(operand));
        for (row, (first, second)) in of_outputs.column(0).iter().zip(of_outputs.column(1)).enumerate() {
            let [a, b, ma, mb] = operands.map(|operand| operand[row]);
            // Each output is twice the velocity of the centre of mass, less the body's own.
            let both = 2.0 * (first + second) / (ma + mb);
            let shift = both * (a - b) / (ma + mb);
            let slopes = [both * ma - first, both * mb - second, shift * mb, -shift * ma];
            for (operand, slope) in slopes.into_iter().enumerate() {
                of_operands.column_mut(operand)[row] = slope;
            }
        }
    }
}

/// The bodies cannot leave with more kinetic energy than they were first seen with.
struct NoEnergyGain;

impl Penalty for NoEnergyGain {
    fn apply(
        &self,
        x: &Block,
        _: &Block,
        predicted: &Block,
        _: &mut Block,
        weight: f32,
        gradient: &mut Block,
    ) -> f32 {
        let mut total = 0.0;
        for row in 0..x.rows() {
            let [va, vb, ma, mb] = BODIES.map(|column| x.column(column)[row]);
            let [a, b] = [0, 1].map(|body| predicted.column(body)[row]);
            let gain = 0.5 * (ma * (a * a - va * va) + mb * (b * b - vb * vb));
            if gain > 0.0 {
                total += gain;
                gradient.column_mut(0)[row] += weight * ma * a;
                gradient.column_mut(1)[row] += weight * mb * b;
            }
        }
        total
    }
}
