//! Sample predictions: trajectories, or predicted against true values.

use physweep_records::{Column, Layout};

use super::{Context, Figure, Series};
use crate::draw::{INK, LegendEntry, Marker, Panel, Pen, Point, SOFT, Scale};
use crate::number::rounded;
use crate::question::Question;
use crate::study::{Cell, Role};

const PATHS: usize = 3;
/// The height of a plane over its width.
const ASPECT: f64 = 0.85;
const MOST_METHODS: usize = 24;
const MOST_OUTPUTS: usize = 4;
const MOST_ROWS: usize = 100;

pub fn predictions(context: &Context) -> Option<Figure> {
    let mut settings = context.settings(|cell| !context.details.samples(cell).is_empty());
    settings.iter_mut().for_each(|cells| cells.truncate(MOST_METHODS));
    match context.study.about.schema.layout {
        Layout::Trajectory => trajectories(context, &settings),
        Layout::Values => against_truth(context, &settings),
        Layout::Runs => super::runs::against_time(context, &settings),
        Layout::Classes => None,
    }
}

fn path(values: &[f64]) -> Vec<Point> {
    let (across, up) = values.split_at(values.len() / 2);
    across.iter().copied().zip(up.iter().copied()).collect()
}

fn trajectories(context: &Context, settings: &[Vec<&Cell>]) -> Option<Figure> {
    let (study, details) = (context.study, context.details);
    let unit = study.about.schema.outputs.first().map_or("", |output| &output.unit);
    let [across, up] = ["x", "y"].map(|name| study.column_name(&Column::new(name, unit)));
    let (seen, truth) = (Pen::plain(INK, 0.0).marked(Marker::Circle), Pen::plain(INK, 2.6));
    let prior = Pen::plain(SOFT, 1.6).dashed(1);
    let learned = |cell: &&Cell| cell.role != Role::Formula;
    let mut keys = vec![
        LegendEntry::new("observed", seen),
        LegendEntry::new("true", truth),
        LegendEntry::new("prior", prior),
    ];
    keys.extend(context.legend(settings.iter().flatten().copied().filter(learned)));

    let draw = |cells: &[&Cell], row: usize, width| {
        let sample = details.samples(cells[0]).get(row)?;
        let known = [&sample.inputs, &sample.truth, &sample.prior].map(|values| path(values));
        let predicted = cells.iter().copied().filter(learned);
        let predicted: Vec<_> = predicted
            .filter_map(|cell| Some((cell, path(&details.samples(cell).get(row)?.predicted))))
            .collect();
        let (known_x, known_y): (Vec<f64>, Vec<f64>) = known.iter().flatten().copied().unzip();
        let (guessed_x, guessed_y): (Vec<f64>, Vec<f64>) =
            predicted.iter().flat_map(|it| &it.1).copied().unzip();
        let (x, y) = (Scale::around(&across, &known_x, &guessed_x), Scale::around(&up, &known_y, &guessed_y));
        let (x, y) = Scale::to_scale(x, y, (1.0, ASPECT));
        let title = format!("test row {}\n{}", sample.row, study.condition(cells[0]));
        let mut panel = Panel::shaped(&title, &x, &y, width, ASPECT);
        known[0].iter().for_each(|&point| panel.point(point, seen, "observed"));
        panel.line(&known[1], truth);
        panel.line(&known[2], prior);
        for (cell, path) in &predicted {
            let (pen, &end, &goal) = (context.pen(cell), path.last()?, known[1].last()?);
            let miss = rounded(libm::hypot(end.0 - goal.0, end.1 - goal.1));
            panel.drawing.open_method(study.method(cell));
            panel.line(path, Pen { width: 1.2, ..pen });
            panel.point(end, pen, &format!("{}: ends {miss} {unit} from the true end", study.label(cell)));
            panel.drawing.close();
        }
        Some(panel.finish())
    };
    Series {
        name: "trajectories",
        title: "True and predicted trajectories",
        caption: "The first test rows of the first seed, in each setting.",
        keys: &keys,
        question: Question::Trust,
        narrowest: 210.0,
        most: 12,
    }
    .draw(context, settings, PATHS, |cells, width| {
        (0..PATHS).filter_map(|row| draw(cells, row, width)).collect::<Vec<_>>()
    })
}

fn against_truth(context: &Context, settings: &[Vec<&Cell>]) -> Option<Figure> {
    let (study, details) = (context.study, context.details);
    let outputs = &study.about.schema.outputs;
    let shown = outputs.len().min(MOST_OUTPUTS);
    let draw = |cell: &Cell, output: usize, width| {
        let samples = details.samples(cell).iter().take(MOST_ROWS);
        let points: Vec<(u32, Point)> = samples
            .filter_map(|it| Some((it.row, (*it.truth.get(output)?, *it.predicted.get(output)?))))
            .collect();
        let (truths, guesses): (Vec<f64>, Vec<f64>) = points.iter().map(|it| it.1).unzip();
        let [x, y] = ["true", "predicted"].map(|which| {
            Scale::around(&format!("{which} {}", study.column_name(&outputs[output])), &truths, &guesses)
        });
        let mut panel = Panel::shaped(&context.heading(cell), &x, &y, width, 1.0);
        panel.rule((f64::MIN, f64::MIN), (f64::MAX, f64::MAX), Pen::plain(SOFT, 0.8));
        for (row, point) in points {
            let tip = format!("test row {row}: true {}, predicted {}", rounded(point.0), rounded(point.1));
            panel.point(point, Pen::plain(context.pen(cell).colour, 0.0), &tip);
        }
        panel.finish().of_method(study.method(cell))
    };
    let which =
        if shown < outputs.len() { format!(", and the first {shown} outputs") } else { String::new() };
    let each = shown * settings.iter().map(Vec::len).max().unwrap_or(0);
    Series {
        name: "predictions",
        title: "Predicted against true",
        caption: &format!("The first test rows of the first seed{which}."),
        keys: &[],
        question: Question::Trust,
        narrowest: 160.0,
        most: (12 / each.max(1)).max(3),
    }
    .draw(context, settings, each, |cells, width| {
        cells
            .iter()
            .flat_map(|cell| (0..shown).map(move |output| draw(cell, output, width)))
            .collect::<Vec<_>>()
    })
}
