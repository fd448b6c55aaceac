//! Chooses the base model and the transform: those in which a smooth process finds the errors likeliest.

use std::borrow::Cow;

use super::base_model::BaseModel;
use super::cluster::{Cluster, Member};
use super::transform::Transform;
use crate::data::rows::Rows;
use crate::gp::{Form, View, subsample};
use crate::task::Task;

const MOST_ROWS: usize = 128;
/// The nats that a transform other than the plain one must earn, and each fitted parameter.
const TRANSFORM_PENALTY: f64 = 3.0;
const PARAMETER_PENALTY: f64 = 0.5;

pub fn select(task: &dyn Task, all: &Rows, seed: u64) -> (BaseModel, Transform) {
    let mut options = Vec::new();
    for base in [BaseModel::Given].into_iter().chain(BaseModel::calibrated(task, all, seed)) {
        let inputs = base.apply(task, Cow::Borrowed(&all.inputs));
        let chosen = subsample(all.len(), MOST_ROWS);
        let rows = Rows { inputs: inputs.select(&chosen), ..all.select(&chosen) };
        let others = Transform::candidates(task, &rows.inputs).into_iter();
        let others = others.filter(|transform| transform.unevenness(task, &inputs).is_some());
        for (transform, penalty) in [(Transform::Plain, 0.0)]
            .into_iter()
            .chain(others.map(|transform| (transform, TRANSFORM_PENALTY)))
        {
            let penalty = penalty + PARAMETER_PENALTY * base.parameter_count() as f64;
            options.push((base.clone(), transform, rows.clone(), penalty));
        }
    }
    let has_choice = options.len() > 1;
    let rated = options
        .into_iter()
        .filter(|_| has_choice)
        .map(|(base, transform, rows, penalty)| (loss(task, &rows, &transform) + penalty, (base, transform)));
    let best = rated.filter(|(loss, _)| loss.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or((BaseModel::Given, Transform::Plain), |(_, select)| select)
}

/// The negative logarithm of the errors' density, in the outputs' own units.
fn loss(task: &dyn Task, rows: &Rows, transform: &Transform) -> f64 {
    let Some((errors, volume)) = transform.apply(task, &rows.inputs, rows.errors()) else {
        return f64::INFINITY;
    };
    let of_output = |output| {
        let cluster = Cluster { members: vec![Member::new(&errors, output).0] };
        let data = cluster.data(task, rows, &errors).0;
        let scale = cluster.representative().scale.max(f64::MIN_POSITIVE);
        Form::Smooth.fit(View::Reshaped, &[], &data).1 + rows.len() as f64 * libm::log(scale)
    };
    volume + (0..errors.width()).map(of_output).sum::<f64>()
}
