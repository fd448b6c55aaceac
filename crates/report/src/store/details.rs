//! The tables that are keyed by a trial or a search, each of which they hold once.

use std::collections::HashSet;

use physweep_records::{
    Candidate, Column, CurvePoint, Edge, Estimate, Field, FieldGrid, Id, Phase, Predicted, Probabilities,
    Results, TestPrediction, TestSet, Timing,
};

use super::scoring::Trial;
use super::writer::{Columns, Destination};
use crate::Result;

pub fn write(results: &Results, out: Destination) -> Result<()> {
    [parameters, predictions, curves, edges, search, samples, fields, timings]
        .iter()
        .try_for_each(|table| table(results, out))
}

/// The plan's trials that have a key, and only the first of each key.
fn distinct<'a>(results: &'a Results, key: fn(Trial) -> Option<Id>) -> impl Iterator<Item = (Id, Trial<'a>)> {
    let mut seen = HashSet::new();
    let trials = results.plan.trials.iter().map(|planned| Trial::new(results, planned));
    trials.filter_map(move |trial| key(trial).filter(|&id| seen.insert(id)).map(|id| (id, trial)))
}

fn parameters(results: &Results, out: Destination) -> Result<()> {
    let trials = distinct(results, |it| (!it.result.fitted.is_empty()).then_some(it.planned.id));
    Columns::<(Id, &Estimate)>::new()
        .id("trial_id", |it| Some(it.0))
        .text("name", |it| Some(&it.1.name))
        .text("level", |it| it.1.level.as_ref())
        .real("value", |it| Some(it.1.value))
        .real("standard_error", |it| it.1.standard_error)
        .flag("at_bound", |it| it.1.at_bound)
        .flag("identified", |it| it.1.identified)
        .write(
            out,
            "parameters",
            trials.flat_map(|(id, it)| it.result.fitted.iter().map(move |one| (id, one))),
        )
}

fn predictions(results: &Results, out: Destination) -> Result<()> {
    let Some(predictions) = &results.predictions else { return Ok(()) };
    let outputs = &results.plan.schema.outputs;
    let values = predictions
        .iter()
        .flat_map(|(id, test, predicted)| (0..test.truth.len()).map(move |at| (*id, &**test, predicted, at)));
    Columns::<(Id, &TestSet, &Predicted, usize)>::new()
        .id("trial_id", |it| Some(it.0))
        .integer("row", |it| Some(it.1.numbers[it.3 / outputs.len()]))
        .text("name", |it| Some(&outputs[it.3 % outputs.len()].name))
        .real("truth", |it| Some(it.1.truth[it.3]))
        .real("prior", |it| Some(it.1.prior[it.3]))
        .real("predicted", |it| Some(it.2.values[it.3]))
        .real("lower", |it| it.2.lower.get(it.3).copied())
        .real("upper", |it| it.2.upper.get(it.3).copied())
        .flag("outside", |it| Some(it.2.outside[it.3 / outputs.len()]))
        .write(out, "predictions", values)
}

fn curves(results: &Results, out: Destination) -> Result<()> {
    let trials = distinct(results, |it| (!it.result.curve.is_empty()).then_some(it.planned.id));
    Columns::<(Id, &CurvePoint)>::new()
        .id("trial_id", |it| Some(it.0))
        .integer("epoch", |it| Some(it.1.epoch))
        .integer("step", |it| Some(it.1.step))
        .real("train_loss", |it| Some(it.1.train_loss))
        .real("test_error", |it| Some(it.1.test_error))
        .write(
            out,
            "curves",
            trials.flat_map(|(id, it)| it.result.curve.iter().map(move |point| (id, point))),
        )
}

fn edges(results: &Results, out: Destination) -> Result<()> {
    fn of(trial: Trial<'_>) -> &[Edge] {
        trial.search.filter(|search| !search.diverged).map_or(&trial.result.edges, |search| &search.edges)
    }
    let trials = distinct(results, |it| (!of(it).is_empty()).then_some(it.planned.id));
    let columns = Columns::<(Id, &Edge)>::new().id("trial_id", |it| Some(it.0));
    candidate(columns, |it| &it.1.candidate).flag("live", |it| Some(it.1.live)).write(
        out,
        "edges",
        trials.flat_map(|(id, it)| of(it).iter().map(move |edge| (id, edge))),
    )
}

fn search(results: &Results, out: Destination) -> Result<()> {
    let searches = distinct(results, |it| it.planned.search).filter_map(|(id, it)| Some((id, it.search?)));
    let rows = searches.flat_map(|(id, search)| {
        let candidates = move |logged| (0..).zip(&search.candidates).map(move |(i, it)| (id, logged, i, it));
        search.history.iter().flat_map(candidates)
    });
    let columns = Columns::<(Id, &Probabilities, usize, &Candidate)>::new()
        .id("search_id", |it| Some(it.0))
        .integer("epoch", |it| Some(it.1.epoch));
    candidate(columns, |it| it.3)
        .real("edge_probability", |it| Some(it.1.edge[it.2].into()))
        .real("operation_probability", |it| Some(it.1.operation[it.2].into()))
        .write(out, "search", rows)
}

fn candidate<'a, R: Copy + 'a>(columns: Columns<'a, R>, get: fn(R) -> &'a Candidate) -> Columns<'a, R> {
    columns
        .text("node", move |row| Some(&get(row).node))
        .text("source", move |row| Some(&get(row).source))
        .text("operation", move |row| Some(&get(row).operation))
}

fn samples(results: &Results, out: Destination) -> Result<()> {
    #[derive(Clone, Copy)]
    enum Role {
        Input(usize),
        Output(usize),
    }
    let schema = &results.plan.schema;
    let output =
        |values: &[f64], role| if let Role::Output(i) = role { values.get(i).copied() } else { None };
    let mut seen = HashSet::new();
    let rows = results.samples.iter().filter(|it| seen.insert((it.trial, it.row))).flat_map(|sample| {
        let inputs = (0..sample.inputs.len()).map(Role::Input);
        inputs.chain((0..sample.truth.len()).map(Role::Output)).map(move |role| (sample, role))
    });
    Columns::<(&TestPrediction, Role)>::new()
        .id("trial_id", |it| Some(it.0.trial))
        .integer("test_row", |it| Some(it.0.row))
        .text("role", |it| Some(if matches!(it.1, Role::Input(_)) { "input" } else { "output" }))
        .text("name", |it| match it.1 {
            Role::Input(i) => Some(&schema.columns[i].name),
            Role::Output(i) => Some(&schema.outputs[i].name),
        })
        .real("truth", |(sample, role)| match role {
            Role::Input(i) => Some(sample.inputs[i]),
            Role::Output(i) => Some(sample.truth[i]),
        })
        .real("prior", |it| output(&it.0.prior, it.1))
        .real("predicted", |it| output(&it.0.predicted, it.1))
        .write(out, "samples", rows)
}

fn fields<'a>(results: &'a Results, out: Destination) -> Result<()> {
    type Frame<'a> = (&'a FieldGrid, &'a Field);
    let side = |columns: Columns<'a, Frame<'a>>,
                [name, unit, from, to, points]: [&'a str; 5],
                get: fn(Frame<'a>) -> &'a (Column, Vec<f64>)| {
        columns
            .text(name, move |it| Some(&get(it).0.name))
            .text(unit, move |it| Some(&get(it).0.unit))
            .real(from, move |it| get(it).1.first().copied())
            .real(to, move |it| get(it).1.last().copied())
            .integer(points, move |it| Some(get(it).1.len()))
    };
    let digits = |classes: &[u8]| -> Option<String> {
        classes.iter().map(|&class| char::from_digit(class.into(), 36)).collect()
    };
    let mut seen = HashSet::new();
    let grids = results.fields.iter().filter(|grid| seen.insert(grid.trial));
    let columns = Columns::<Frame>::new().id("trial_id", |it| Some(it.0.trial));
    let columns = columns.integer("step", |it| Some(it.1.step));
    let columns = side(columns, ["x_name", "x_unit", "x_from", "x_to", "x_points"], |it| &it.0.across);
    side(columns, ["y_name", "y_unit", "y_from", "y_to", "y_points"], |it| &it.0.up)
        .text("true_classes", move |it| digits(&it.0.truth))
        .text("predicted_classes", move |it| digits(&it.1.classes))
        .write(out, "fields", grids.flat_map(|grid| grid.frames.iter().map(move |frame| (grid, frame))))
}

fn timings(results: &Results, out: Destination) -> Result<()> {
    Columns::<&Timing>::new()
        .id("job_id", |it| Some(it.job))
        .text("phase", |it| Some(if it.phase == Phase::Search { "search" } else { "train" }))
        .real("seconds", |it| Some(it.seconds))
        .text("host", |it| Some(&*it.host))
        .text("simd", |it| Some(&*it.simd))
        .write(out, "timings", &results.timings)
}
