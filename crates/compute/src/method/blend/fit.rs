//! Fits a blend: chooses its base model and its transform, fits its parts, and calibrates its intervals.

use std::borrow::Cow;

use physweep_records::Layout;

use super::CandidateKernels;
use super::base_model::BaseModel;
use super::choice::describe;
use super::cluster::Cluster;
use super::cluster_model::{ClusterModel, Diagnostics};
use super::fold_ensemble::FoldedData;
use super::interval::Scores;
use super::model::Blend;
use super::range::TrainingRange;
use super::selection::select;
use super::transform::Transform;
use crate::data::rows::{Matrix, Rows};
use crate::data::split::groups;
use crate::learner::{Fit, Job};
use crate::seed::Stream;
use crate::task::Task;
use crate::task::visible;

pub fn fit(kernels: &CandidateKernels, Job { task, train, seed, .. }: Job) -> Fit {
    let mut rows = shuffled(&train.without_copies(), seed);
    let (base, transform) =
        if kernels.reworks_prior { select(task, &rows, seed) } else { (BaseModel::Given, Transform::Plain) };
    rows.inputs = base.apply(task, Cow::Owned(rows.inputs)).into_owned();
    let transformed =
        transform.apply(task, &rows.inputs, rows.errors()).map(|(errors, _)| (errors, transform));
    let (errors, transform) = transformed.unwrap_or_else(|| (rows.errors(), Transform::Plain));

    let fit_part = |cluster: Cluster| {
        let (data, targets) = cluster.data(task, &rows, &errors);
        ClusterModel::fit(cluster, kernels, &FoldedData::new(data, targets, seed), seed)
    };
    let (parts, diagnostics): (Vec<_>, Vec<_>) = Cluster::all(&errors).into_iter().map(fit_part).unzip();
    let range = TrainingRange::of(&visible(task, &rows.inputs));
    let mut blend = Blend { base, transform, parts, scores: Vec::new(), range };
    if task.schema().layout != Layout::Classes {
        blend.scores = scores(task, &blend, &rows, &diagnostics);
    }
    let (fitted, warning) = blend.base.assess(task, &rows);
    Fit { choice: Some(describe(task, &blend, &diagnostics)), fitted, warning, ..Fit::of(blend) }
}

/// The groups in random order, each with its rows together.
fn shuffled(rows: &Rows, seed: u64) -> Rows {
    let (mut groups, mut stream) = (groups(rows), Stream::new(seed, "blend", 0));
    stream.shuffle(&mut groups);
    groups.iter_mut().for_each(|group| stream.shuffle(group));
    let mut shuffled = rows.select(&groups.concat());
    // A single group cannot be held out, so its rows must be.
    if groups.len() == 1 || groups.len() == rows.len() {
        shuffled.groups = None;
    }
    shuffled
}

/// Each output's held-out errors, in its own units and against the variance expected there.
fn scores(task: &dyn Task, blend: &Blend, rows: &Rows, diagnostics: &[Diagnostics]) -> Vec<Scores> {
    let count = diagnostics.iter().map(|diagnostics| diagnostics.relative_variances.len()).min().unwrap_or(0);
    let checked = rows.select(&(rows.len() - count..rows.len()).collect::<Vec<_>>());
    let mut errors = Matrix::zeros(count, rows.y.width());
    for (part, diagnostics) in blend.parts.iter().zip(diagnostics) {
        for (member, own) in part.cluster.members.iter().zip(diagnostics.errors.rows()) {
            for (row, error) in own[own.len() - count..].iter().enumerate() {
                errors.row_mut(row)[member.output] = member.scale * error;
            }
        }
    }
    let errors = blend.transform.invert(task, &checked.inputs, errors);
    let relative_variances: Vec<&[f64]> = diagnostics
        .iter()
        .map(|each| &each.relative_variances[each.relative_variances.len() - count..])
        .collect();
    let variances = blend.variances(task, &checked.inputs, &relative_variances);
    let groups = groups(&checked).len();
    (0..errors.width()).map(|at| Scores::new(errors.column(at), variances.column(at), groups)).collect()
}
