//! Fits a blend: chooses its baseline and its frame, fits its parts, and calibrates its intervals.

use std::borrow::Cow;

use physweep_records::Layout;

use super::Repertoire;
use super::baseline::Baseline;
use super::choice::describe;
use super::committee::Lesson;
use super::family::Family;
use super::footing::footing;
use super::frame::Frame;
use super::interval::Scores;
use super::model::Blend;
use super::part::{Findings, Part};
use super::range::TrainingRange;
use crate::data::rows::{Matrix, Rows};
use crate::data::split::groups;
use crate::learner::{Fit, Job};
use crate::seed::Stream;
use crate::task::Task;
use crate::task::visible;

pub fn fit(repertoire: &Repertoire, Job { task, train, seed, .. }: Job) -> Fit {
    let mut rows = shuffled(&train.without_copies(), seed);
    let (baseline, frame) =
        if repertoire.reworks_prior { footing(task, &rows, seed) } else { (Baseline::Given, Frame::Plain) };
    rows.inputs = baseline.apply(task, Cow::Owned(rows.inputs)).into_owned();
    let entered = frame.enter(task, &rows.inputs, rows.errors()).map(|(errors, _)| (errors, frame));
    let (errors, frame) = entered.unwrap_or_else(|| (rows.errors(), Frame::Plain));

    let fit_part = |family: Family| {
        let (sample, targets) = family.sample(task, &rows, &errors);
        Part::fit(family, repertoire, &Lesson::new(sample, targets, seed), seed)
    };
    let (parts, findings): (Vec<_>, Vec<_>) = Family::all(&errors).into_iter().map(fit_part).unzip();
    let range = TrainingRange::of(&visible(task, &rows.inputs));
    let mut blend = Blend { baseline, frame, parts, scores: Vec::new(), range };
    if task.schema().layout != Layout::Classes {
        blend.scores = scores(task, &blend, &rows, &findings);
    }
    let (fitted, warning) = blend.baseline.assess(task, &rows);
    Fit { choice: Some(describe(task, &blend, &findings)), fitted, warning, ..Fit::of(blend) }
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
fn scores(task: &dyn Task, blend: &Blend, rows: &Rows, findings: &[Findings]) -> Vec<Scores> {
    let count = findings.iter().map(|findings| findings.doubts.len()).min().unwrap_or(0);
    let checked = rows.select(&(rows.len() - count..rows.len()).collect::<Vec<_>>());
    let mut errors = Matrix::zeros(count, rows.y.width());
    for (part, findings) in blend.parts.iter().zip(findings) {
        for (member, own) in part.family.members.iter().zip(findings.errors.rows()) {
            for (row, error) in own[own.len() - count..].iter().enumerate() {
                errors.row_mut(row)[member.output] = member.scale * error;
            }
        }
    }
    let errors = blend.frame.leave(task, &checked.inputs, errors);
    let doubts: Vec<&[f64]> = findings.iter().map(|each| &each.doubts[each.doubts.len() - count..]).collect();
    let variances = blend.variances(task, &checked.inputs, &doubts);
    let groups = groups(&checked).len();
    (0..errors.width()).map(|at| Scores::new(errors.column(at), variances.column(at), groups)).collect()
}
