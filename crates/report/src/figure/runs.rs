//! Free runs of equations of motion: the runs themselves, and the error against the horizon.
//!
//! A sample's inputs begin with its number in its run, and its time.

use physweep_records::Layout;

use super::{Context, Figure, Series};
use crate::draw::{LegendEntry, Marker, Panel, Pen, Point, SOFT, Scale};
use crate::question::Question;
use crate::study::{Cell, Prediction, Role};

const MOST_RUNS: usize = 2;
const MOST_OUTPUTS: usize = 3;
/// A longer run is drawn only up to here, since its swings would merge.
const MOST_SAMPLES: usize = 1024;
/// A run with at most this many samples has its measurements drawn as points.
const MOST_POINTS: usize = 100;
const HORIZONS: usize = 16;
/// No method has this grey, and their thin lines show on it.
const MEASURED: &str = "#a9afb7";

fn runs(samples: &[Prediction]) -> impl Iterator<Item = &[Prediction]> {
    samples.chunk_by(|_, next| next.inputs[0] > 0.0)
}

fn time(sample: &Prediction) -> f64 {
    sample.inputs[1]
}

fn is_learned(cell: &&Cell) -> bool {
    cell.role != Role::Formula
}

pub fn against_time(context: &Context, settings: &[Vec<&Cell>]) -> Option<Figure> {
    let (study, details) = (context.study, context.details);
    let (schema, outputs) = (&study.about.schema, study.about.schema.outputs.len().min(MOST_OUTPUTS));
    let (measured, prior) = (Pen::plain(MEASURED, 3.5), Pen::plain(SOFT, 1.2).dashed(1));
    let mut keys = vec![LegendEntry::new("measured", measured), LegendEntry::new("prior", prior)];
    keys.extend(context.legend(settings.iter().flatten().copied().filter(is_learned)));
    // Only measurements are drawn as points, so a method's marker would be taken for them.
    keys.iter_mut().for_each(|key| key.pen.marker = Marker::None);

    let draw = |cells: &[&Cell], run: usize, output: usize, width| {
        let curve = |cell: &Cell, value: fn(&Prediction) -> &[f64]| -> Option<Vec<Point>> {
            let samples = runs(details.samples(cell)).nth(run)?.iter().take(MOST_SAMPLES);
            Some(samples.map(|it| (time(it), value(it)[output])).filter(|it| it.1.is_finite()).collect())
        };
        let (truth, given) = (curve(cells[0], |it| &it.truth)?, curve(cells[0], |it| &it.prior)?);
        let learned = cells.iter().copied().filter(is_learned);
        let predicted: Vec<_> =
            learned.filter_map(|cell| Some((cell, curve(cell, |it| &it.predicted)?))).collect();
        let guesses: Vec<f64> = predicted.iter().flat_map(|it| &it.1).chain(&given).map(|it| it.1).collect();
        let x =
            Scale::linear(&study.column_name(&schema.columns[1]), truth.iter().chain(&given).map(|it| it.0));
        let known: Vec<f64> = truth.iter().map(|it| it.1).collect();
        let y = Scale::around(&study.column_name(&schema.outputs[output]), &known, &guesses);
        let title = format!("test run {}\n{}", run + 1, study.condition(cells[0]));
        let mut panel = Panel::shaped(&title, &x, &y, width, 0.45);
        panel.line(&given, prior);
        if truth.len() <= MOST_POINTS {
            truth.iter().for_each(|&point| panel.point(point, measured, "measured"));
        } else {
            panel.line(&truth, measured);
        }
        for (cell, curve) in &predicted {
            panel.drawing.open_method(study.method(cell));
            panel.line(curve, Pen { width: 1.0, ..context.pen(cell) });
            panel.drawing.close();
        }
        Some(panel.finish())
    };
    let shown = settings.iter().map(|cells| runs(details.samples(cells[0])).count()).max()?.min(MOST_RUNS);
    Series {
        name: "runs",
        title: "Measured and predicted runs",
        caption: &format!(
            "The first test runs of the first seed, up to {MOST_SAMPLES} samples. Each is simulated from its first row \
             and its inputs alone."
        ),
        keys: &keys,
        question: Question::Trust,
        narrowest: 280.0,
        most: 9,
    }
    .draw(context, settings, shown * outputs, |cells, width| {
        (0..shown * outputs).filter_map(|at| draw(cells, at / outputs, at % outputs, width)).collect::<Vec<_>>()
    })
}

pub fn against_horizon(context: &Context) -> Option<Figure> {
    let (study, details, schema) = (context.study, context.details, &context.study.about.schema);
    if schema.layout != Layout::Runs {
        return None;
    }
    let settings = context.settings(|cell| !details.samples(cell).is_empty());
    let outputs = schema.outputs.len().min(MOST_OUTPUTS);
    let draw = |cells: &[&Cell], output: usize, width| {
        let curves: Vec<_> =
            cells.iter().map(|&cell| (cell, errors(details.samples(cell), output))).collect();
        let points = || curves.iter().flat_map(|it| &it.1);
        let label = format!("{} since the first row", study.column_name(&schema.columns[1]));
        let x = Scale::linear(&label, points().map(|it| it.0).chain([0.0]));
        let label = format!("RMSE of {}", study.column_name(&schema.outputs[output]));
        let y = Scale::fitting(&label, points().map(|it| it.1));
        let mut panel = Panel::chart(&study.condition(cells[0]), &x, &y, width);
        for (cell, curve) in &curves {
            panel.drawing.open_method(study.method(cell));
            panel.line(curve, context.pen(cell));
            curve
                .last()
                .into_iter()
                .for_each(|&last| panel.point(last, context.pen(cell), &study.label(cell)));
            panel.drawing.close();
        }
        panel.finish()
    };
    Series {
        name: "horizon",
        title: "Error against horizon",
        caption: "The error of the first seed's test runs, in stretches of the time since a run's first row. \
                  At most 5,000 values are used.",
        keys: &context.legend(settings.iter().flatten().copied()),
        question: Question::Trust,
        narrowest: 210.0,
        most: 9,
    }
    .draw(context, &settings, outputs, |cells, width| {
        (0..outputs).map(|output| draw(cells, output, width)).collect::<Vec<_>>()
    })
}

/// The mean horizon and the root mean square error, in stretches with equally many measurements.
fn errors(samples: &[Prediction], output: usize) -> Vec<Point> {
    let mut misses: Vec<Point> = Vec::new();
    for run in runs(samples) {
        let measured = run.iter().filter(|it| it.truth[output].is_finite());
        misses.extend(measured.map(|it| (time(it) - time(&run[0]), it.predicted[output] - it.truth[output])));
    }
    misses.sort_by(|a, b| a.0.total_cmp(&b.0));
    let summary = |stretch: &[Point]| {
        let mean = |of: fn(&Point) -> f64| stretch.iter().map(of).sum::<f64>() / stretch.len() as f64;
        (mean(|it| it.0), mean(|it| it.1 * it.1).sqrt())
    };
    misses.chunks(misses.len().div_ceil(HORIZONS).max(4)).map(summary).filter(|it| it.1.is_finite()).collect()
}
