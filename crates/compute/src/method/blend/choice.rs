//! Says in one line what a blend is made of.

use super::base_model::BaseModel;
use super::cluster::{Cluster, weighted_mean};
use super::cluster_fit::Diagnostics;
use super::model::Blend;
use super::targets::Errors;
use super::transform::Transform;
use crate::gp::Candidate;
use crate::task::Task;

/// Such as `calibrated prior; range: offset -0.2 + 0.70 sparse [speed, abs(angle)] + 0.30 smooth reshaped`.
pub fn describe(errors: &Errors, blend: &Blend, diagnostics: &[Diagnostics]) -> String {
    let task = errors.job.task;
    let calibrated = matches!(blend.base, BaseModel::Calibrated(_)).then(|| "calibrated prior".into());
    let parts = blend.parts.iter().zip(diagnostics).map(|(part, diagnostics)| {
        let names = part.cluster.column_names(task);
        let terms: Vec<String> =
            offset(errors, &part.cluster).into_iter().chain(mixture(diagnostics, &names)).collect();
        format!("{}: {}", subject(task, &blend.transform, &part.cluster), terms.join(" + "))
    });
    calibrated.into_iter().chain(parts).collect::<Vec<String>>().join("; ")
}

fn subject(task: &dyn Task, transform: &Transform, cluster: &Cluster) -> String {
    let (schema, representative) = (task.schema(), cluster.representative().output);
    let first = match transform {
        Transform::Plain => schema.outputs[representative].name.clone(),
        Transform::Relative => format!("{} over its prior", schema.outputs[representative].name),
        Transform::Shifted(shifts) => {
            format!("shift of {}", schema.columns[shifts[representative].column].name)
        }
    };
    match cluster.members.len() - 1 {
        0 => first,
        others => format!("{first} and {others} more"),
    }
}

/// The representative's mean error, to three digits, where it is three standard errors from zero.
fn offset(errors: &Errors, cluster: &Cluster) -> Option<String> {
    let member = cluster.representative();
    let mean = weighted_mean(&errors.errors, &errors.noise, member.output).0;
    let is_clear = mean.abs() * (errors.rows.len() as f64).sqrt() > 3.0 * member.scale;
    let rounded: f64 = format!("{mean:.2e}").parse().ok()?;
    (is_clear || member.centre != 0.0).then(|| format!("offset {rounded:?}"))
}

fn mixture(diagnostics: &Diagnostics, names: &[String]) -> Vec<String> {
    let mut terms = Vec::new();
    for (weight, candidate, covariance) in diagnostics.weights.iter().filter(|(weight, ..)| *weight >= 0.005)
    {
        terms.push(if *candidate == Candidate::Sparse {
            let formulas: Vec<String> =
                covariance.searched_features().iter().map(|each| each.spell(names)).collect();
            format!("{weight:.2} {candidate} [{}]", formulas.join(", "))
        } else {
            format!("{weight:.2} {candidate}")
        });
    }
    terms.extend((diagnostics.of_trees >= 0.005).then(|| format!("{:.2} trees", diagnostics.of_trees)));
    let of_prior =
        1.0 - diagnostics.of_trees - diagnostics.weights.iter().map(|(weight, ..)| weight).sum::<f64>();
    terms.extend((of_prior >= 0.005).then(|| format!("{of_prior:.2} prior")));
    terms
}
