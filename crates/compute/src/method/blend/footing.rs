//! Chooses the baseline and the frame: those in which a smooth process finds the errors likeliest.

use std::borrow::Cow;

use super::baseline::Baseline;
use super::family::{Family, Member};
use super::frame::Frame;
use crate::process::{Form, View, spread};
use crate::rows::Rows;
use crate::task::Task;

const MOST_ROWS: usize = 128;
/// The nats that a frame other than the plain one must earn, and each fitted parameter.
const FRAME_PRICE: f64 = 3.0;
const PARAMETER_PRICE: f64 = 0.5;

pub fn footing(task: &dyn Task, all: &Rows, seed: u64) -> (Baseline, Frame) {
    let chosen = spread(all.len(), MOST_ROWS);
    let calibrated = Baseline::calibrated(task, all, seed);
    let can_calibrate = calibrated.is_some();
    let (mut least, mut best) = (f64::INFINITY, (Baseline::Given, Frame::Plain));
    for baseline in [Baseline::Given].into_iter().chain(calibrated) {
        let inputs = baseline.apply(task, Cow::Borrowed(&all.inputs));
        let rows = Rows { inputs: inputs.select(&chosen), ..all.select(&chosen) };
        let mut frames = Frame::candidates(task, &rows.inputs);
        frames.retain(|frame| frame.unevenness(task, &inputs).is_some());
        if frames.is_empty() && !can_calibrate {
            break;
        }
        for frame in [Frame::Plain].into_iter().chain(frames) {
            let of_frame = if matches!(frame, Frame::Plain) { 0.0 } else { FRAME_PRICE };
            let price = of_frame + PARAMETER_PRICE * baseline.parameter_count() as f64;
            let score = loss(task, &rows, &frame) + price;
            if score.is_finite() && score < least {
                (least, best) = (score, (baseline.clone(), frame));
            }
        }
    }
    best
}

/// The negative logarithm of the errors' density, in the outputs' own units.
fn loss(task: &dyn Task, rows: &Rows, frame: &Frame) -> f64 {
    let Some((errors, volume)) = frame.enter(task, &rows.inputs, rows.errors()) else { return f64::INFINITY };
    let of_output = |output| {
        let family = Family { members: vec![Member::new(&errors, output).0] };
        let sample = family.sample(task, rows, &errors).0;
        let scale = family.founder().scale.max(f64::MIN_POSITIVE);
        Form::Smooth.fit(View::Reshaped, &[], &sample).1 + rows.len() as f64 * libm::log(scale)
    };
    volume + (0..errors.width()).map(of_output).sum::<f64>()
}
