//! Chooses the target transform under which a smooth Gaussian process finds the errors likeliest.

use super::base_model::BaseModel;
use super::cluster::{Cluster, Member};
use super::shrinkage::Shrunk;
use super::targets::{Errors, stated_noise};
use super::transform::Transform;
use crate::data::rows::Rows;
use crate::gp::{Form, View, subsample};
use crate::learner::Job;

pub const SELECTION_ROWS: usize = 128;
/// The nats that a transform other than the plain one must earn.
const TRANSFORM_PENALTY: f64 = 3.0;
/// The same with a single output. There a transform often wins by fitting the size of the noise alone.
const SINGLE_OUTPUT_PENALTY: f64 = 9.0;

/// `all` has the base model as its prior. `None` if no transform beats the plain one.
pub fn select_transform(
    job: Job,
    all: &Rows,
    base: &BaseModel,
    shrunk: Option<&Shrunk>,
) -> Option<Transform> {
    let rows = all.select(&subsample(all.len(), SELECTION_ROWS));
    let mut others = Transform::candidates(job.task, &rows.inputs);
    others.retain(|transform| transform.unevenness(job.task, &all.inputs).is_some());
    if others.is_empty() {
        return None;
    }
    let rate = |transform: &Transform| {
        transformed(job, &rows, base, shrunk, transform)
            .map_or(f64::INFINITY, |(errors, volume)| volume + loss(&errors))
    };
    let penalty = if all.y.width() == 1 { SINGLE_OUTPUT_PENALTY } else { TRANSFORM_PENALTY };
    let rated = job.parallel.map([None].into_iter().chain(others.into_iter().map(Some)), |transform| {
        (transform.as_ref().map_or_else(|| rate(&Transform::Plain), |it| rate(it) + penalty), transform)
    });
    rated.into_iter().reduce(|best, other| if other.0 < best.0 { other } else { best })?.1
}

/// Also gives the nats that the change of variables adds to a loss. `None` if it is singular on some row.
pub fn transformed<'a>(
    job: Job<'a>,
    rows: &'a Rows,
    base: &BaseModel,
    shrunk: Option<&'a Shrunk>,
    transform: &Transform,
) -> Option<(Errors<'a>, f64)> {
    let mut all = base.sensitivities(job.task, &rows.inputs);
    all.push(rows.errors());
    let volume = transform.apply(job.task, &rows.inputs, &mut all)?;
    let (errors, mut noise) = (all.pop()?, stated_noise(rows));
    let is_plain = matches!(transform, Transform::Plain);
    if rows.weights.is_some() && !is_plain {
        // Stated uncertainties are in the outputs' own units.
        let mut sizes = [noise.map(f64::sqrt)];
        transform.apply(job.task, &rows.inputs, &mut sizes)?;
        noise = stated_noise(&Rows { weights: Some(sizes[0].map(|size| 1.0 / size.abs())), ..rows.clone() });
    }
    Some((Errors { job, rows, errors, sensitivities: all, noise, shrunk, is_plain }, volume))
}

/// The negative logarithm of the errors' density.
fn loss(errors: &Errors) -> f64 {
    // A single output's transform only scales its errors, which a modulated covariance can do by degrees.
    let view = if errors.errors.width() == 1 { View::Physical } else { View::Reshaped };
    let of_output = |output| {
        let cluster = Cluster { members: vec![Member::new(&errors.errors, &errors.noise, output).0] };
        let data = errors.targets(&cluster).data;
        let scale = cluster.representative().scale.max(f64::MIN_POSITIVE);
        Form::Smooth.fit(view, &[], &data).1 + data.len() as f64 * libm::log(scale)
    };
    (0..errors.errors.width()).map(of_output).sum()
}
