//! `trials`, `scores`, `summary` and `blocks`: the tables whose rows belong to a place of the grid.

use std::collections::BTreeSet;

use physweep_records::{Cell, Plan, Results, Sampling, Value, ValueType};

use super::scoring::{self, Seed, Summary, Trial};
use super::writer::{Columns, Destination};
use crate::Result;
use crate::grid::Grid;
use crate::stats::{self, Influence};

pub fn write(results: &Results, out: Destination) -> Result<()> {
    let plan = &results.plan;
    trials(plan).write(out, "trials", plan.trials.iter().map(|planned| Trial::new(results, planned)))?;
    let seeds = scoring::seeds(results);
    scores(plan).write(out, "scores", seeds.iter().copied())?;
    let summaries: Vec<Summary> = scoring::summaries(results, &seeds).collect();
    summary(plan).write(out, "summary", &summaries)?;
    let influences = summaries.iter().flat_map(|it| it.influences.iter().map(|block| (it.cell, block)));
    blocks(plan).write(out, "blocks", influences)
}

fn trials<'a>(plan: &'a Plan) -> Columns<'a, Trial<'a>> {
    let outputs = || plan.schema.outputs.iter().map(|output| output.name.as_str());
    coordinates(plan, |it: Trial<'a>| it.cell)
        .integer("seed", |it| Some(it.planned.seed))
        .integer("retrain", |it| Some(it.planned.retrain))
        .id("trial_id", |it| Some(it.planned.id))
        .id("data_hash", |it| Some(it.planned.data_hash))
        .integer("method_version", |it| Some(it.cell.method_version))
        .text("status", |it| Some(it.result.status.name()))
        .text("message", |it| it.result.message.as_deref())
        .integer("train_rows", |it| it.result.train_rows)
        .integer("test_rows", |it| it.result.test_rows)
        .real("test_error", Trial::error)
        .real("train_error", |it| it.result.train_error)
        .real("prior_error", |it| it.result.prior_error)
        .map("output_errors", move |it| outputs().zip(it.result.output_errors.iter().copied()))
        .real("coverage", |it| it.result.coverage)
        .map("fitted", |it| it.result.fitted.iter().map(|it| (it.label(), it.value)))
        .text("choice", |it| it.result.choice.as_deref())
        .integer("parameter_count", |it| it.result.parameter_count)
        .integer("epochs_run", |it| it.result.epochs_run)
        .id("search_id", |it| it.planned.search)
        .text("architecture", |it| match it.search {
            Some(search) => (!search.diverged).then_some(search.architecture.as_str()),
            None => as_text(it.cell.settings.get("architecture")?),
        })
        .flag("collapsed", |it| it.search.filter(|search| !search.diverged).map(|search| search.collapsed))
        .id("model_hash", |it| it.result.model_hash)
}

fn scores<'a>(plan: &'a Plan) -> Columns<'a, Seed<'a>> {
    coordinates(plan, |it: Seed<'a>| it.cell)
        .integer("seed", |it| Some(it.seed))
        .integer("trials", |it| Some(it.retrains.len()))
        .text("status", |it| Some(it.status.name()))
        .real("test_error", |it| it.error)
        .real("prior_error", |it| it.prior_error)
}

fn summary<'a>(plan: &'a Plan) -> Columns<'a, &'a Summary<'a>> {
    coordinates(plan, |it: &'a Summary<'a>| it.cell)
        .integer("seeds", |it| Some(it.counts.total()))
        .integer("ok", |it| Some(it.counts.ok))
        .integer("diverged", |it| Some(it.counts.diverged))
        .integer("failed", |it| Some(it.counts.failed))
        .integer("pending", |it| Some(it.counts.pending))
        .real("median", |it| it.median)
        .real("mean", |it| it.mean)
        .text("estimator", |_| Some(stats::name(plan.report.estimator)))
        .real("interval_low", |it| Some(it.interval?.0))
        .real("interval_high", |it| Some(it.interval?.1))
        .real("prior_error", |it| it.prior_error)
        .text("sampling", |it| Some(files(it.cell).0))
        .integer("train_file_rows", |it| Some(files(it.cell).1?.0))
        .integer("test_file_rows", |it| Some(files(it.cell).1?.1))
        .real("mean_train_rows", |it| it.sizes[0])
        .real("mean_test_rows", |it| it.sizes[1])
}

/// The name of a cell's sampling, and the sizes of the files that its training and test rows come from.
fn files(cell: &Cell) -> (&'static str, Option<(usize, usize)>) {
    match cell.sampling {
        Sampling::Simulated => ("simulated", None),
        Sampling::Resplit { rows } => ("resplit", Some((rows, rows))),
        Sampling::Fixed { train_rows, test_rows } => ("fixed", Some((train_rows, test_rows))),
    }
}

fn blocks<'a>(plan: &'a Plan) -> Columns<'a, (&'a Cell, &'a Influence)> {
    let grid = Grid(plan.axes.clone());
    Columns::<(&Cell, &Influence)>::new()
        .integer("grid_index", move |it| Some(grid.place(&it.0.coordinates)))
        .integer("block", |it| Some(it.1.block))
        .real("share", |it| Some(it.1.share))
        .real("excess", |it| Some(it.1.excess))
}

/// The columns that say which cell a row belongs to.
fn coordinates<'a, R: Copy + 'a>(plan: &'a Plan, cell: fn(R) -> &'a Cell) -> Columns<'a, R> {
    let grid = Grid(plan.axes.clone());
    let mut columns = Columns::new()
        .text("sweep", |_| Some(&plan.sweep))
        .text("task", |_| Some(&plan.task))
        .id("cell_id", move |row| Some(cell(row).id))
        .integer("grid_index", move |row| Some(grid.place(&cell(row).coordinates)))
        .text("method", move |row| Some(&cell(row).method))
        .text("label", move |row| Some(&cell(row).label))
        .text("mismatch", move |row| Some(&cell(row).mismatch))
        .integer("mismatch_level", move |row| Some(cell(row).mismatch_level));
    // Most settings are NULL throughout, and are not worth a look-up for each row.
    let mut used = BTreeSet::new();
    used.extend(plan.cells.iter().flat_map(|cell| cell.settings.keys().copied()));
    for setting in &plan.settings {
        let name = setting.name.as_str();
        let used = used.contains(name);
        let value = move |row| if used { cell(row).settings.get(name) } else { None };
        columns = match setting.value_type {
            ValueType::Flag => columns.flag(name, move |row| Some(*value(row)? == Value::Flag(true))),
            ValueType::Integer => columns.integer(name, move |row| as_integer(value(row)?)),
            ValueType::Real => columns.real(name, move |row| crate::number::numeric(value(row)?)),
            ValueType::Text => columns.text(name, move |row| as_text(value(row)?)),
        };
    }
    columns
        .map("parameters", move |row| entries(&cell(row).parameters))
        .text("metric", |_| Some(&plan.schema.metric.name))
}

fn entries(pairs: &[(String, f64)]) -> impl Iterator<Item = (&str, f64)> {
    pairs.iter().map(|(name, value)| (name.as_str(), *value))
}

fn as_integer(value: &Value) -> Option<i64> {
    if let Value::Integer(integer) = value { Some(*integer) } else { None }
}

fn as_text(value: &Value) -> Option<&str> {
    if let Value::Text(text) = value { Some(text) } else { None }
}
