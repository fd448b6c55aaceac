//! A driven pendulum whose prior lacks friction. Only its angle is measured.

use super::{Definition, Ode, VERSION};
use crate::data::rows::{Matrix, Rows};
use crate::seed::Stream;
use crate::setting::{Kind, Setting};
use crate::task::{Parameter, Simulator, TaskKind};
use crate::{ComputeError, Result};

static DAMPING: Setting = Setting::new(
    "pivot_friction",
    Kind::Real(0.0, 10.0),
    "The pendulum's friction, which its prior lacks, per second",
);
static ANGLE_NOISE: Setting =
    Setting::new("angle_noise", Kind::Real(0.0, 1.0), "Standard deviation of the measured angle, in radians");

const SAMPLES_A_RUN: usize = 50;
const SAMPLES_A_SECOND: f64 = 10.0;
/// The torque changes after this many samples.
const SAMPLES_A_PUSH: usize = 5;

pub fn kind() -> TaskKind {
    let help = "Simulate a driven pendulum's angle over time, from equations of motion that lack friction";
    TaskKind::new("damped_pendulum", VERSION, help, equations(""), |settings| {
        let damping = settings.real(&DAMPING, 0.3);
        let truth = equations(&format!(" - {damping:?} * speed * (1 + abs(speed)) / 2"));
        Ok(Box::new(Pendulum { truth, prior: equations(""), noise: settings.real(&ANGLE_NOISE, 0.005) }))
    })
    .with_settings(&[&DAMPING, &ANGLE_NOISE])
    .with_sizes(200, 500)
}

fn equations(friction: &str) -> Ode {
    let parameter = |name: &str, value| Parameter { name: name.into(), value, min: None, max: None };
    let definition = Definition {
        run: Some("run".into()),
        time: "t".into(),
        inputs: vec!["torque".into()],
        outputs: vec!["angle".into()],
        equations: vec![
            ("angle".into(), "speed".into()),
            ("speed".into(), format!("gain * torque - stiffness * sin(angle){friction}")),
        ],
        initial: vec![("speed".into(), "0".into())],
        parameters: vec![parameter("gain", 1.0), parameter("stiffness", 9.8)],
    };
    Ode::new(definition).expect("the pendulum's equations are right")
}

struct Pendulum {
    truth: Ode,
    prior: Ode,
    noise: f64,
}

impl Simulator for Pendulum {
    fn draw(&self, _: &mut Stream, _: &mut [f64], _: &mut [f64]) -> Result<()> {
        Err(ComputeError::new("the rows of a run are drawn together"))
    }

    fn runs(&self, stream: &mut Stream, count: usize) -> Option<Rows> {
        let samples: Vec<u32> = (0..count).map(|row| (row % SAMPLES_A_RUN) as u32).collect();
        let (mut values, mut errors, mut torque) = (Matrix::zeros(count, 3), Vec::new(), 0.0);
        for (row, &sample) in samples.iter().enumerate() {
            if row % SAMPLES_A_PUSH == 0 {
                torque = stream.uniform(-2.0, 2.0);
            }
            let angle = if sample == 0 { stream.uniform(-1.5, 1.5) } else { f64::NAN };
            values.row_mut(row).copy_from_slice(&[f64::from(sample) / SAMPLES_A_SECOND, torque, angle]);
            // The angle of release is set, and so is known exactly.
            errors.push(stream.normal(0.0, self.noise) * f64::from(sample > 0));
        }
        let angles = self.truth.rows(&values, &samples, None).inputs.prior;
        (0..count).for_each(|row| values.row_mut(row)[2] = angles.row(row)[0] + errors[row]);
        Some(self.prior.rows(&values, &samples, None))
    }
}
