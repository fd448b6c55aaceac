//! Projectile: whether a shot falls short, medium or long. The prior is the range in a vacuum.

use physweep_records::{Column, Layout, Schema};

use super::{DRAG, GRAVITY, NOISE, Plane, Simulator, Task, TaskKind, metric};
use crate::ComputeError;
use crate::data::rows::Matrix;
use crate::seed::Stream;
use crate::setting::{Kind, Setting};

const SPEEDS: (f64, f64) = (5.0, 60.0);
const DEGREES: (f64, f64) = (5.0, 85.0);
/// The ranges at which medium and long begin.
const LIMITS: [f64; 2] = [35.0, 110.0];
const RANGE_COLUMN: usize = 3;
const RANGE_UNIT: f64 = 100.0;
const PLANE_STEPS: usize = 48;

static NOISY_PRIOR: Setting =
    Setting::new("noisy_prior", Kind::Flag, "Compute the vacuum range from the noisy inputs too");

pub fn kind() -> TaskKind {
    let kind = TaskKind::new(
        "projectile",
        1,
        "Classify a shot as short, medium or long",
        Projectile::new(),
        |settings| {
            Ok(Box::new(Cannon {
                drag: settings.real(&DRAG, 0.0),
                noise: settings.real(&NOISE, 0.02),
                noisy_prior: settings.flag(&NOISY_PRIOR, false),
            }))
        },
    );
    kind.with_settings(&[&DRAG, &NOISE, &NOISY_PRIOR]).with_sizes(420, 180)
}

struct Cannon {
    drag: f64,
    noise: f64,
    noisy_prior: bool,
}

impl Cannon {
    /// The row of a shot whose sine and cosine are misread by `errors`, and its true class.
    fn shoot(&self, speed: f64, degrees: f64, errors: [f64; 2]) -> ([f64; 4], usize) {
        let (sin, cos) = libm::sincos(degrees.to_radians());
        let (seen_sin, seen_cos) = (sin + errors[0], cos + errors[1]);
        let vacuum = |sin: f64, cos: f64| 2.0 * speed * speed * sin * cos / GRAVITY;
        let guess = if self.noisy_prior { vacuum(seen_sin, seen_cos) } else { vacuum(sin, cos) };
        let range =
            if self.drag == 0.0 { vacuum(sin, cos) } else { range(speed * cos, speed * sin, self.drag) };
        ([speed / SPEEDS.1, seen_sin, seen_cos, guess / RANGE_UNIT], class(range))
    }
}

impl Simulator for Cannon {
    fn draw(&self, stream: &mut Stream, x: &mut [f64], y: &mut [f64]) -> Result<(), ComputeError> {
        let (speed, degrees) = (stream.uniform(SPEEDS.0, SPEEDS.1), stream.uniform(DEGREES.0, DEGREES.1));
        let (row, class) = self.shoot(speed, degrees, [(); 2].map(|()| stream.normal(0.0, self.noise)));
        x.copy_from_slice(&row);
        mark(class, y);
        Ok(())
    }

    fn plane(&self) -> Option<Plane> {
        let centres = |(low, high): (f64, f64)| -> Vec<f64> {
            (0..PLANE_STEPS)
                .map(|step| low + (high - low) * (step as f64 + 0.5) / PLANE_STEPS as f64)
                .collect()
        };
        let (speeds, angles) = (centres(SPEEDS), centres(DEGREES));
        let (rows, classes): (Vec<_>, Vec<_>) = angles
            .iter()
            .flat_map(|&angle| speeds.iter().map(move |&speed| self.shoot(speed, angle, [0.0; 2])))
            .map(|(row, class)| (row, class as u8))
            .unzip();
        Some(Plane {
            across: (Column::new("speed", "m/s"), speeds),
            up: (Column::new("angle", "°"), angles),
            x: Matrix::new(rows.len(), 4, rows.concat()),
            classes,
        })
    }
}

/// How far a shot flies against `drag`·|v|·v, by the midpoint rule.
pub(super) fn range(mut vx: f64, mut vy: f64, drag: f64) -> f64 {
    let slope = |vx: f64, vy: f64| {
        let braking = drag * (vx * vx + vy * vy).sqrt();
        (-braking * vx, -braking * vy - GRAVITY, braking)
    };
    let (mut x, mut y) = (0.0, 0.0);
    loop {
        let (ax, ay, braking) = slope(vx, vy);
        let step = 0.01 / braking.max(1.0);
        let (mid_x, mid_y) = (vx + ax * step / 2.0, vy + ay * step / 2.0);
        if y + mid_y * step < 0.0 {
            return x - y * mid_x / mid_y;
        }
        let (ax, ay, _) = slope(mid_x, mid_y);
        (x, y, vx, vy) = (x + mid_x * step, y + mid_y * step, vx + ax * step, vy + ay * step);
    }
}

fn class(range: f64) -> usize {
    LIMITS.iter().filter(|&&limit| range >= limit).count()
}

fn mark(class: usize, scores: &mut [f64]) {
    scores.fill(0.0);
    scores[class] = 1.0;
}

struct Projectile(Schema);

impl Projectile {
    fn new() -> Self {
        let inputs = [("speed", "60 m/s"), ("sin_angle", ""), ("cos_angle", ""), ("vacuum_range", "100 m")];
        Self(Schema {
            columns: inputs.map(|(name, unit)| Column::new(name, unit)).into(),
            inputs: 3,
            outputs: ["short", "medium", "long"].map(|name| Column::new(name, "")).into(),
            layout: Layout::Classes,
            metric: Column::new("error_rate", ""),
        })
    }
}

impl Task for Projectile {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<(), ComputeError> {
        mark(class(x[RANGE_COLUMN] * RANGE_UNIT), prior);
        Ok(())
    }

    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        metric::error_rate(predicted, truth)
    }

    fn physics_feature(&self) -> Option<usize> {
        Some(RANGE_COLUMN)
    }
}
