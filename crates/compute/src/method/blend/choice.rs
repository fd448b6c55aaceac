//! Says in one line what a blend is made of.

use super::baseline::Baseline;
use super::family::Family;
use super::frame::Frame;
use super::model::Blend;
use super::part::Findings;
use crate::gp::Recipe;
use crate::task::Task;

/// Such as `calibrated prior; range: 0.70 sparse [speed, abs(angle)] + 0.30 smooth reshaped`.
pub fn describe(task: &dyn Task, blend: &Blend, findings: &[Findings]) -> String {
    let calibrated = matches!(blend.baseline, Baseline::Calibrated(_)).then(|| "calibrated prior".into());
    let parts = blend.parts.iter().zip(findings).map(|(part, findings)| {
        let names = part.family.column_names(task);
        format!("{}: {}", subject(task, &blend.frame, &part.family), mixture(findings, &names))
    });
    calibrated.into_iter().chain(parts).collect::<Vec<String>>().join("; ")
}

fn subject(task: &dyn Task, frame: &Frame, family: &Family) -> String {
    let (schema, founder) = (task.schema(), family.founder().output);
    let first = match frame {
        Frame::Plain => schema.outputs[founder].name.clone(),
        Frame::Relative => format!("{} over its prior", schema.outputs[founder].name),
        Frame::Shifted(shifts) => format!("shift of {}", schema.columns[shifts[founder].column].name),
    };
    match family.members.len() - 1 {
        0 => first,
        others => format!("{first} and {others} more"),
    }
}

fn mixture(findings: &Findings, names: &[String]) -> String {
    let mut terms = Vec::new();
    for (weight, recipe, covariance) in findings.weights.iter().filter(|(weight, ..)| *weight >= 0.005) {
        terms.push(if *recipe == Recipe::Sparse {
            let formulas: Vec<String> =
                covariance.features().iter().map(|each| each.formula.spell(names)).collect();
            format!("{weight:.2} {recipe} [{}]", formulas.join(", "))
        } else {
            format!("{weight:.2} {recipe}")
        });
    }
    terms.extend((findings.of_trees >= 0.005).then(|| format!("{:.2} trees", findings.of_trees)));
    let of_prior = 1.0 - findings.of_trees - findings.weights.iter().map(|(weight, ..)| weight).sum::<f64>();
    terms.extend((of_prior >= 0.005).then(|| format!("{of_prior:.2} prior")));
    terms.join(" + ")
}
