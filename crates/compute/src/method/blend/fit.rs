//! Fits a blend: its base model, its target transform, a model for each cluster, and its intervals.

use std::borrow::Cow;

use physweep_records::Layout;

use super::CandidateKernels;
use super::base_model::{BaseModel, MOST_ROWS};
use super::choice::describe;
use super::cluster::{Cluster, weighted_mean};
use super::cluster_fit::{Diagnostics, fit_cluster};
use super::extrapolation::Accuracy;
use super::interval::Scores;
use super::model::Blend;
use super::range::TrainingRange;
use super::selection::{select_transform, transformed};
use super::shrinkage::shrunk_fit;
use super::transform::Transform;
use crate::Result;
use crate::data::rows::{Matrix, Rows};
use crate::data::split::groups;
use crate::gp::subsample;
use crate::learner::{Fit, Job};
use crate::seed::Stream;
use crate::task::Task;

pub fn fit(kernels: &CandidateKernels, job @ Job { task, train, seed, cancel, .. }: Job) -> Result<Fit> {
    // Once glibc has freed a block this large, it keeps so much in hand. Otherwise it returns each
    // matrix's pages to the system and takes them again, which doubles the time of a small fit.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
    let mut rows = shuffled(&train.without_copies(), seed);
    let of_given = rows.errors();
    let calibration = task.calibration().filter(|_| kernels.reworks_prior);
    let shrunk =
        calibration.and_then(|it| shrunk_fit(it, &rows.select(&subsample(rows.len(), MOST_ROWS)), cancel));
    let base =
        shrunk.as_ref().map_or(BaseModel::Given, |shrunk| BaseModel::Calibrated(shrunk.values.clone()));
    rows.inputs = base.apply(task, Cow::Owned(rows.inputs)).into_owned();
    cancel.check()?;
    let errors_under = |transform: &Transform| {
        let (mut errors, _) = transformed(job, &rows, &base, shrunk.as_ref(), transform)?;
        errors.discount_outliers();
        Some(errors)
    };
    let plain = errors_under(&Transform::Plain).expect("the plain transform is never singular");
    let chosen = kernels
        .reworks_prior
        .then(|| select_transform(job, &plain.inliers(), &base, shrunk.as_ref()))
        .flatten();
    let (transform, errors) = chosen
        .and_then(|it| errors_under(&it).map(|errors| (it, errors)))
        .unwrap_or((Transform::Plain, plain));

    let clusters = Cluster::all(&errors.errors, &errors.noise);
    let count = clusters.len();
    let fitted = job.parallel.map(clusters, |cluster| {
        cancel.check()?;
        let targets = errors.targets(&cluster);
        Ok(fit_cluster(job, kernels, cluster, targets, count))
    });
    cancel.check()?;
    let (parts, diagnostics): (Vec<_>, Vec<_>) = fitted.into_iter().collect::<Result<_>>()?;
    let range = TrainingRange::of(task, &rows.inputs.x);
    let mut blend = Blend { base, transform, parts, scores: Vec::new(), range, accuracies: Vec::new() };
    if task.schema().layout != Layout::Classes {
        let of_blend;
        (blend.scores, of_blend) = scores(task, &blend, &rows, &diagnostics);
        let of_base = rows.errors();
        let accuracy = |output| {
            let [given, base, blend] =
                [&of_given, &of_base, &of_blend].map(|it| mean_square(it, &errors.noise, output));
            Accuracy { given, base, blend }
        };
        blend.accuracies = (0..rows.y.width()).map(accuracy).collect();
    }
    let (fitted, warning) = blend.base.assess(task, &rows);
    Ok(Fit { choice: Some(describe(&errors, &blend, &diagnostics)), fitted, warning, ..Fit::of(blend) })
}

/// Of an output's errors on the last rows. Outliers count for little.
fn mean_square(errors: &Matrix, noise: &Matrix, output: usize) -> f64 {
    let squares = errors.columns(output..output + 1).map(|error| error * error);
    let noise = Matrix::from_fn(errors.height(), 1, |row, _| {
        noise.row(noise.height() - errors.height() + row)[output]
    });
    weighted_mean(&squares, &noise, 0).0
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

/// Each output's held-out errors against the variance expected on each row, and the errors themselves.
fn scores(task: &dyn Task, blend: &Blend, rows: &Rows, diagnostics: &[Diagnostics]) -> (Vec<Scores>, Matrix) {
    let count = diagnostics.iter().map(|each| each.relative_variances.len()).min().unwrap_or(0);
    let checked = rows.select(&(rows.len() - count..rows.len()).collect::<Vec<_>>());
    // A parameter's value for a level was fitted to that level's rows, which no candidate can hold out.
    let leverage = (blend.base.level_count(task) as f64 / rows.len() as f64).min(0.3);
    let mut errors = Matrix::zeros(count, rows.y.width());
    for (part, diagnostics) in blend.parts.iter().zip(diagnostics) {
        for (member, own) in part.cluster.members.iter().zip(diagnostics.errors.rows()) {
            for (row, error) in own[own.len() - count..].iter().enumerate() {
                errors.row_mut(row)[member.output] = member.scale * error / (1.0 - leverage);
            }
        }
    }
    let errors = blend.transform.invert(task, &checked.inputs, errors);
    let relative: Vec<&[f64]> = diagnostics
        .iter()
        .map(|each| &each.relative_variances[each.relative_variances.len() - count..])
        .collect();
    let (variances, groups) = (blend.variances(task, &checked.inputs, &relative), groups(&checked).len());
    let scores = (0..errors.width()).map(|at| Scores::new(errors.column(at), variances.column(at), groups));
    (scores.collect(), errors)
}
