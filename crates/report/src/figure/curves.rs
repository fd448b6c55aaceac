//! Learning curves: test error against training steps.

use physweep_records::Layout;

use super::{Context, Figure, Series, thinned};
use crate::draw::{Panel, Pen, Scale};
use crate::number::{self, rounded};
use crate::question::Question;
use crate::stats::{self, Bootstrap};
use crate::study::{Cell, Details, Trial};

const MOST_LINES: usize = 60;
const MOST_STEPS: usize = 48;

struct Point {
    step: f64,
    error: f64,
    interval: Option<(f64, f64)>,
}

pub fn learning(context: &Context) -> Option<Figure> {
    let (study, details) = (context.study, context.details);
    let mut settings = context.settings(|cell| cell.estimate.is_some());
    let trained = |cell: &&Cell| details.trials(cell).iter().any(|trial| details.curve(trial).len() > 1);
    settings.retain(|cells| cells.iter().any(trained));
    let draw = |cells: &Vec<&Cell>, width| {
        let curves: Vec<_> = cells.iter().take(MOST_LINES).map(|cell| (cell, curve(context, cell))).collect();
        let points = || curves.iter().flat_map(|it| &it.1);
        let x = Scale::fitting("training steps", points().map(|point| point.step));
        // The ends set the scale; the start of a training may lie far above them.
        let ends: Vec<f64> = cells.iter().map(|cell| cell.error()).collect();
        let ceiling = match study.about.schema.layout {
            Layout::Classes => 1.0,
            _ => 20.0 * stats::sorted(ends.clone())[(ends.len() - 1) * 3 / 4],
        };
        let errors: Vec<f64> =
            points().map(|point| point.error).filter(|it| *it <= ceiling).chain(ends).collect();
        let spans = points().filter_map(|point| point.interval).map(|it| it.0);
        let y = Scale::of_errors(&study.error_name(), &errors, spans);
        let mut panel = Panel::chart(&study.condition(cells[0]), &x, &y, width);
        for (cell, curve) in &curves {
            let pen = context.pen(cell);
            panel.drawing.open_method(study.method(cell));
            if let Some(last) = curve.last() {
                let spans: Vec<_> = curve.iter().filter_map(|it| Some((it.step, it.interval?))).collect();
                panel.band(&spans, pen.colour, curves.len());
                panel.line(&curve.iter().map(|it| (it.step, it.error)).collect::<Vec<_>>(), pen);
                for Point { step, error, interval } in curve {
                    let interval = interval.map_or(String::new(), number::interval);
                    let tip = format!("{}, step {step}: {} {interval}", study.label(cell), rounded(*error));
                    panel.hover((*step, *error), &tip);
                }
                panel.point((last.step, last.error), pen, &study.tip(cell));
            } else {
                let level = Pen { width: 1.0, ..pen.dashed(2) };
                panel.rule((f64::MIN, cell.error()), (f64::MAX, cell.error()), level);
                panel.point(
                    (points().map(|it| it.step).fold(1.0, f64::max), cell.error()),
                    pen,
                    &study.tip(cell),
                );
            }
            panel.drawing.close();
        }
        [panel.finish()]
    };
    Series {
        name: "learning-curves",
        title: "Learning curves",
        caption: &format!(
            "The {} over seeds, with its 95% bootstrap interval. A training that has ended keeps its last error. \
             Methods that log no curve are level dotted lines.",
            study.estimator()
        ),
        keys: &context.legend(settings.iter().flatten().copied()),
        question: Question::Details,
        narrowest: 210.0,
        most: 36,
    }
    .draw(context, &settings, 1, draw)
}

/// Seeds log at different steps, so each seed's curve is read at the steps of all the seeds.
fn curve(context: &Context, cell: &Cell) -> Vec<Point> {
    let (details, estimator) = (context.details, context.study.about.report.estimator);
    let scored = |trials: &&[Trial]| cell.scores.binary_search_by_key(&trials[0].seed, |it| it.seed).is_ok();
    let seeds: Vec<&[Trial]> = details.seeds(cell).filter(scored).collect();
    let logged = seeds.iter().copied().flatten().flat_map(|trial| details.curve(trial));
    let mut steps: Vec<u64> = logged.map(|point| point.0).filter(|&step| step > 0).collect();
    steps.sort_unstable();
    steps.dedup();
    let mut bootstrap = Bootstrap::default();
    let point = |&step: &u64| {
        let of_seed = |trials: &&[Trial]| {
            let errors: Option<Vec<f64>> =
                trials.iter().map(|trial| error_at(details, trial, step)).collect();
            stats::median(&stats::sorted(errors?))
        };
        let errors = stats::sorted(seeds.iter().map(of_seed).collect::<Option<Vec<_>>>()?);
        let error = stats::estimate(estimator, &errors)?;
        Some(Point { step: step as f64, error, interval: bootstrap.interval(estimator, &errors) })
    };
    thinned(&steps, MOST_STEPS).into_iter().filter_map(point).collect()
}

fn error_at(details: &Details, trial: &Trial, step: u64) -> Option<f64> {
    let curve = details.curve(trial);
    if trial.diverged && curve.last().is_none_or(|last| last.0 < step) {
        return Some(f64::INFINITY);
    }
    curve[..curve.partition_point(|point| point.0 <= step)].last().map(|point| point.1)
}
