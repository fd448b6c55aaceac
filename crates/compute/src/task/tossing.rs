//! Tossing: from three positions of a thrown object, the next fifteen. The prior knows no air.

use physweep_records::{Column, Layout, Schema};

use super::{
    DRAG, FRAME, GRAVITY, NOISE, PaperSearch, Penalty, Physics, PhysicsFormulas, Simulator, Task, TaskKind,
    metric,
};
use crate::ComputeError;
use crate::data::rows::Matrix;
use crate::formula::Program;
use crate::kernel::Block;
use crate::seed::Stream;
use crate::setting::{Kind, Setting};

const SEEN: usize = 3;
const AHEAD: usize = 15;
/// Gravity's acceleration along each axis.
const FALL: [f64; 2] = [0.0, -GRAVITY];

static WIND: Setting =
    Setting::new("wind", Kind::Real(0.0, 100.0), "Largest acceleration by the wind on each axis, in m/s²");

pub fn kind() -> TaskKind {
    let kind = TaskKind::new(
        "tossing",
        1,
        "From three positions of a thrown object, predict the next fifteen",
        Tossing::new(),
        |settings| {
            Ok(Box::new(Air {
                wind: settings.real(&WIND, 1.0),
                drag: settings.real(&DRAG, 0.2),
                noise: settings.real(&NOISE, 0.0),
            }))
        },
    );
    kind.with_settings(&[&WIND, &DRAG, &NOISE])
}

struct Air {
    wind: f64,
    drag: f64,
    noise: f64,
}

impl Simulator for Air {
    fn draw(&self, stream: &mut Stream, x: &mut [f64], y: &mut [f64]) -> Result<(), ComputeError> {
        for (axis, centre) in [0.0, 50.0].into_iter().enumerate() {
            let start = stream.normal(centre, 10.0);
            let velocity = stream.uniform(-10.0, 10.0) + stream.normal(0.0, 4.0);
            let wind = stream.uniform(-self.wind, self.wind);
            let path = fly(start, velocity, wind + FALL[axis], self.drag);
            for (seen, position) in x[axis * SEEN..][..SEEN].iter_mut().zip(path) {
                *seen = stream.normal(position, self.noise);
            }
            y[axis * AHEAD..][..AHEAD].copy_from_slice(&path[SEEN..]);
        }
        Ok(())
    }
}

/// The positions along one axis.
pub(super) fn fly(mut position: f64, mut velocity: f64, push: f64, drag: f64) -> [f64; SEEN + AHEAD] {
    std::array::from_fn(|_| {
        let now = position;
        position += velocity * FRAME + push * FRAME * FRAME / 2.0;
        velocity += (push - drag * velocity * velocity.abs()) * FRAME;
        now
    })
}

/// The time of a frame, and how far gravity has moved the object along `axis` by then.
fn time_and_fall(axis: usize, frame: usize) -> (f64, f64) {
    let time = frame as f64 * FRAME;
    (time, FALL[axis] * time * time / 2.0)
}

/// Each predicted position's column, axis, time and fall.
fn predicted_frames() -> impl Iterator<Item = (usize, usize, f64, f64)> {
    (0..2 * AHEAD).map(|column| {
        let (time, fall) = time_and_fall(column / AHEAD, SEEN + column % AHEAD);
        (column, column / AHEAD, time, fall)
    })
}

struct Tossing(Schema);

impl Tossing {
    fn new() -> Self {
        let positions = |frames: std::ops::RangeInclusive<usize>| {
            let along = |axis| frames.clone().map(move |frame| Column::new(format!("{axis}{frame}"), "m"));
            along('x').chain(along('y')).collect()
        };
        Self(Schema {
            columns: positions(1..=SEEN),
            inputs: 2 * SEEN,
            outputs: positions(SEEN + 1..=SEEN + AHEAD),
            layout: Layout::Trajectory,
            metric: Column::new("mean_distance", "m"),
        })
    }
}

impl Task for Tossing {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<(), ComputeError> {
        let mut launch = [0.0; 4];
        FreeFall.operands_of_prior(x, &mut launch);
        for (column, axis, time, fall) in predicted_frames() {
            prior[column] = launch[2 * axis] + launch[2 * axis + 1] * time + fall;
        }
        Ok(())
    }

    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        metric::mean_distance(predicted, truth)
    }

    fn physics(&self) -> Option<&dyn Physics> {
        Some(&FreeFall)
    }

    fn penalty(&self) -> Option<&dyn Penalty> {
        Some(&NoTurningBack)
    }

    fn paper_search(&self) -> PaperSearch {
        PaperSearch { epochs: 5500, learning_rate: 0.01, arch_learning_rate: 0.03 }
    }
}

/// A flight without air, from the operands (x0, vx, y0, vy).
struct FreeFall;

impl Physics for FreeFall {
    fn operands(&self) -> usize {
        4
    }

    /// The least-squares line through three evenly spaced points, once gravity is taken out.
    fn operands_of_prior(&self, x: &[f64], operands: &mut [f64]) {
        for axis in 0..2 {
            let [a, b, c] = [0, 1, 2].map(|frame| x[axis * SEEN + frame] - time_and_fall(axis, frame).1);
            let velocity = (c - a) / (2.0 * FRAME);
            operands[2 * axis] = (a + b + c) / 3.0 - velocity * FRAME;
            operands[2 * axis + 1] = velocity;
        }
    }

    fn formulas(&self) -> Option<PhysicsFormulas> {
        let (names, axes) = ("x1 x2 x3 y1 y2 y3 x0 vx y0 vy", ["x", "y"]);
        let launch = (0..2).flat_map(|axis| {
            let [a, b, c] = [0, 1, 2]
                .map(|frame| format!("({}{} - {})", axes[axis], frame + 1, time_and_fall(axis, frame).1));
            [format!("({a} + {b} + {c}) / 3 - ({c} - {a}) / 2"), format!("({c} - {a}) / (2 * {FRAME})")]
        });
        let path = predicted_frames()
            .map(|(_, axis, time, fall)| format!("{0}0 + v{0} * {time} + {fall}", axes[axis]));
        Some(PhysicsFormulas {
            operands_of_prior: Program::of(launch, names),
            outputs: Program::of(path, names),
        })
    }

    fn forward(&self, operands: &Block, _: &Block, _: &mut Block, outputs: &mut Block) {
        for (column, axis, time, fall) in predicted_frames() {
            let launches = operands.column(2 * axis).iter().zip(operands.column(2 * axis + 1));
            for (output, (start, velocity)) in outputs.column_mut(column).iter_mut().zip(launches) {
                *output = start + velocity * time as f32 + fall as f32;
            }
        }
    }

    fn backward(&self, _: &Block, _: &Block, _: &mut Block, of_outputs: &Block, of_operands: &mut Block) {
        of_operands.values_mut().fill(0.0);
        for (column, axis, time, _) in predicted_frames() {
            for (operand, slope) in [(2 * axis, 1.0), (2 * axis + 1, time as f32)] {
                for (sum, part) in of_operands.column_mut(operand).iter_mut().zip(of_outputs.column(column)) {
                    *sum += slope * part;
                }
            }
        }
    }
}

/// An object keeps its horizontal heading, unless its true path shows otherwise.
struct NoTurningBack;

impl Penalty for NoTurningBack {
    fn scratch(&self) -> usize {
        2
    }

    fn apply(
        &self,
        x: &Block,
        truth: &Block,
        predicted: &Block,
        scratch: &mut Block,
        weight: f32,
        gradient: &mut Block,
    ) -> f32 {
        let (rows, stride) = (x.rows(), x.stride());
        let (headings, totals) = scratch.values_mut().split_at_mut(stride);
        let (headings, totals) = (&mut headings[..rows], &mut totals[..rows]);
        for ((heading, first), second) in headings.iter_mut().zip(x.column(0)).zip(x.column(1)) {
            *heading = f32::from(second > first) - f32::from(second < first);
        }
        for frame in 1..AHEAD {
            for (heading, moved) in headings.iter_mut().zip(moves(truth, frame)) {
                *heading = if *heading * moved < 0.0 { 0.0 } else { *heading };
            }
        }
        totals.fill(0.0);
        let share = 1.0 / (AHEAD - 1) as f32;
        for frame in 1..AHEAD {
            let (before, after) = gradient.values_mut()[(frame - 1) * stride..].split_at_mut(stride);
            let rows = headings.iter().zip(moves(predicted, frame)).zip(&mut *totals);
            for (((heading, moved), total), (before, after)) in rows.zip(before.iter_mut().zip(after)) {
                let backward = if heading * moved < 0.0 { -heading * share } else { 0.0 };
                *total += backward * moved;
                *before -= weight * backward;
                *after += weight * backward;
            }
        }
        totals.iter().sum()
    }
}

/// Each row's horizontal move into `frame`.
fn moves(path: &Block, frame: usize) -> impl Iterator<Item = f32> {
    path.column(frame).iter().zip(path.column(frame - 1)).map(|(after, before)| after - before)
}
