//! `explanations`: what a model learnt to add to the formula, with a row for each plotted point.

use std::collections::{HashMap, HashSet};

use physweep_records::{Correction, Explanation, Id, InputEffect, Results};

use super::writer::{Columns, Destination};
use super::{Row, TableSet};
use crate::Result;

const TABLE: &str = "explanations";

#[derive(Clone, Copy)]
struct Point<'a> {
    input: &'a InputEffect,
    kind: &'static str,
    at: f64,
    value: f64,
    margin: Option<f64>,
}

fn points(input: &InputEffect) -> impl Iterator<Item = Point<'_>> {
    let error = move |&[at, value]: &[f64; 2]| Point { input, kind: "error", at, value, margin: None };
    let correction =
        move |&Correction { at, mean, margin }| Point { input, kind: "correction", at, value: mean, margin };
    input.points.iter().map(error).chain(input.curve.iter().map(correction))
}

pub fn write(results: &Results, out: Destination) -> Result<()> {
    let mut seen = HashSet::new();
    let trials = results.explanations.iter().filter(|trial| seen.insert(trial.0));
    let outputs = trials.flat_map(|(id, outputs)| outputs.iter().map(move |output| (*id, output)));
    let rows = outputs.flat_map(|(id, output)| {
        let points = output.inputs.iter().flat_map(points).map(Some);
        points.chain(output.inputs.is_empty().then_some(None)).map(move |point| (id, output, point))
    });
    Columns::<(Id, &Explanation, Option<Point>)>::new()
        .id("trial_id", |it| Some(it.0))
        .text("output", |it| Some(&it.1.output))
        .flag("is_fitted", |it| Some(it.1.is_fitted))
        .flag("is_logarithmic", |it| Some(it.1.is_logarithmic))
        .real("formula_error", |it| Some(it.1.error))
        .real("correction_mean", |it| Some(it.1.offset))
        .real("correction_deviation", |it| Some(it.1.variation))
        .text("input", |it| Some(&it.2?.input.name))
        .real("importance", |it| Some(it.2?.input.importance))
        .text("kind", |it| Some(it.2?.kind))
        .real("input_value", |it| Some(it.2?.at))
        .text("level", |it| {
            it.2.filter(|point| point.at >= 0.0).and_then(|it| it.input.levels.get(it.at as usize))
        })
        .real("value", |it| Some(it.2?.value))
        .real("margin", |it| it.2?.margin)
        .write(out, TABLE, rows)
}

impl TableSet {
    /// By trial. Folders of earlier versions have none.
    pub fn explanations(&self) -> Result<HashMap<u128, Vec<Explanation>>> {
        let mut trials: HashMap<u128, Vec<Explanation>> = HashMap::new();
        if self.has(TABLE) {
            let columns = "trial_id output is_fitted is_logarithmic formula_error correction_mean \
                           correction_deviation input importance kind input_value level value margin";
            self.scan(TABLE, columns, |row| add_row(trials.entry(row.id("trial_id")?).or_default(), row))?;
        }
        Ok(trials)
    }
}

fn add_row(outputs: &mut Vec<Explanation>, row: Row) -> Option<()> {
    let output = row.text("output")?;
    if outputs.last().is_none_or(|last| last.output != output) {
        outputs.push(Explanation {
            output: output.into(),
            is_fitted: row.flag("is_fitted")?,
            is_logarithmic: row.flag("is_logarithmic")?,
            error: row.real_or_infinite("formula_error"),
            offset: row.real_or_infinite("correction_mean"),
            variation: row.real_or_infinite("correction_deviation"),
            inputs: Vec::new(),
        });
    }
    let (Some(name), Some(at)) = (row.text("input"), row.real("input_value")) else { return Some(()) };
    let inputs = &mut outputs.last_mut()?.inputs;
    if inputs.last().is_none_or(|last| last.name != name) {
        let importance = row.real("importance").unwrap_or_default();
        inputs.push(InputEffect { name: name.into(), importance, ..InputEffect::default() });
    }
    let (input, value) = (inputs.last_mut()?, row.real_or_infinite("value"));
    if let Some(level) = row.text("level") {
        input.levels.resize(input.levels.len().max(at as usize + 1), String::new());
        input.levels[at as usize] = level.into();
    }
    match row.text("kind")? {
        "error" => input.points.push([at, value]),
        _ => input.curve.push(Correction { at, mean: value, margin: row.real("margin") }),
    }
    Some(())
}
