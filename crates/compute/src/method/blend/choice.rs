//! Says in one line what a blend is made of.

use super::base_model::BaseModel;
use super::cluster::Cluster;
use super::cluster_model::Diagnostics;
use super::model::Blend;
use super::transform::Transform;
use crate::gp::Candidate;
use crate::task::Task;

/// Such as `calibrated prior; range: 0.70 sparse [speed, abs(angle)] + 0.30 smooth reshaped`.
pub fn describe(task: &dyn Task, blend: &Blend, diagnostics: &[Diagnostics]) -> String {
    let calibrated = matches!(blend.base, BaseModel::Calibrated(_)).then(|| "calibrated prior".into());
    let parts = blend.parts.iter().zip(diagnostics).map(|(part, diagnostics)| {
        let names = part.cluster.column_names(task);
        format!("{}: {}", subject(task, &blend.transform, &part.cluster), mixture(diagnostics, &names))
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

fn mixture(diagnostics: &Diagnostics, names: &[String]) -> String {
    let mut terms = Vec::new();
    for (weight, candidate, covariance) in diagnostics.weights.iter().filter(|(weight, ..)| *weight >= 0.005)
    {
        terms.push(if *candidate == Candidate::Sparse {
            let formulas: Vec<String> =
                covariance.features().iter().map(|each| each.formula.spell(names)).collect();
            format!("{weight:.2} {candidate} [{}]", formulas.join(", "))
        } else {
            format!("{weight:.2} {candidate}")
        });
    }
    terms.extend((diagnostics.of_trees >= 0.005).then(|| format!("{:.2} trees", diagnostics.of_trees)));
    let of_prior =
        1.0 - diagnostics.of_trees - diagnostics.weights.iter().map(|(weight, ..)| weight).sum::<f64>();
    terms.extend((of_prior >= 0.005).then(|| format!("{of_prior:.2} prior")));
    terms.join(" + ")
}
