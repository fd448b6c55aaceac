//! Chooses the baseline and the frame: those in which a smooth process finds the errors likeliest.

use std::borrow::Cow;

use super::baseline::Baseline;
use super::family::{Family, Member};
use super::frame::Frame;
use crate::data::rows::Rows;
use crate::gp::{Form, View, spread};
use crate::task::Task;

const MOST_ROWS: usize = 128;
/// The nats that a frame other than the plain one must earn, and each fitted parameter.
const FRAME_PRICE: f64 = 3.0;
const PARAMETER_PRICE: f64 = 0.5;

pub fn footing(task: &dyn Task, all: &Rows, seed: u64) -> (Baseline, Frame) {
    let mut footings = Vec::new();
    for baseline in [Baseline::Given].into_iter().chain(Baseline::calibrated(task, all, seed)) {
        let inputs = baseline.apply(task, Cow::Borrowed(&all.inputs));
        let chosen = spread(all.len(), MOST_ROWS);
        let rows = Rows { inputs: inputs.select(&chosen), ..all.select(&chosen) };
        let others = Frame::candidates(task, &rows.inputs).into_iter();
        let others = others.filter(|frame| frame.unevenness(task, &inputs).is_some());
        for (frame, price) in
            [(Frame::Plain, 0.0)].into_iter().chain(others.map(|frame| (frame, FRAME_PRICE)))
        {
            let price = price + PARAMETER_PRICE * baseline.parameter_count() as f64;
            footings.push((baseline.clone(), frame, rows.clone(), price));
        }
    }
    let has_choice = footings.len() > 1;
    let rated = footings
        .into_iter()
        .filter(|_| has_choice)
        .map(|(baseline, frame, rows, price)| (loss(task, &rows, &frame) + price, (baseline, frame)));
    let best = rated.filter(|(loss, _)| loss.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or((Baseline::Given, Frame::Plain), |(_, footing)| footing)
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
