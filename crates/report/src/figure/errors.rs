//! Test error against each axis of the grid, and seed by seed.

use super::{Context, Figure, Series, thinned};
use crate::draw::{Panel, Pen, Scale};
use crate::number::{self, rounded};
use crate::question::Question;
use crate::study::Cell;

const MOST_LINES: usize = 60;
const MOST_POINTS: usize = 200;
const MOST_SEEDS: usize = 100;
const ROW: f64 = 18.0;

pub fn against(context: &Context, axis: usize) -> Option<Figure> {
    let (study, grid) = (context.study, context.study.grid());
    let (key, name) = (study.about.axes.name(axis), grid.name(axis));
    let label = if name == "train_size" { "train_size (rows)" } else { name };
    let numbers: Option<Vec<f64>> = grid.0[axis].values.iter().map(number::numeric).collect();
    let x = match &numbers {
        Some(numbers) => Scale::of_settings(label, numbers),
        None => Scale::of_names(label, grid.values(axis)),
    };
    let across = |cell: &Cell| {
        let at = grid.coordinate(cell.place, axis);
        numbers.as_ref().map_or(at as f64, |numbers| numbers[at])
    };
    let cells = context.cells(|cell| cell.estimate.is_some());
    let ends = cells.iter().filter_map(|cell| cell.interval).flat_map(<[f64; 2]>::from);
    let y = error_scale(context, &cells, ends);
    let others = grid.others(&[study.methods, axis]);
    let groups = study.group(cells.iter().copied(), &others);

    let draw = |cells: &Vec<&Cell>, width| {
        let mut panel = Panel::chart(&grid.describe(cells[0].place, &others), &x, &y, width);
        let mut lines = study.group(cells.iter().copied(), &[study.methods]);
        lines.truncate(MOST_LINES);
        let count = lines.len();
        for line in &mut lines {
            line.sort_by(|a, b| across(a).total_cmp(&across(b)));
            *line = thinned(line, MOST_POINTS).into_iter().copied().collect();
            let spans: Vec<_> = line.iter().filter_map(|cell| Some((across(cell), cell.interval?))).collect();
            panel.drawing.open_method(study.method(line[0]));
            panel.band(&spans, context.pen(line[0]).colour, count);
            panel.drawing.close();
        }
        for line in &lines {
            let points: Vec<_> = line.iter().map(|cell| (across(cell), cell.error())).collect();
            let pen = context.pen(line[0]);
            panel.drawing.open_method(study.method(line[0]));
            panel.line(&points, pen);
            line.iter().zip(points).for_each(|(cell, point)| panel.point(point, pen, &study.tip(cell)));
            panel.drawing.close();
        }
        [panel.finish()]
    };
    Series {
        name: &format!("error-by-{}", key.replace(|letter: char| !letter.is_alphanumeric(), "_")),
        title: &format!("Error against {name}"),
        caption: &format!(
            "The {} over seeds, with a band for its {}.",
            study.estimator(),
            study.statistics().0
        ),
        keys: &context.legend(cells.iter().copied()),
        question: match key {
            "train_size" => Question::Rows,
            "mismatch" | "physics" => Question::Physics,
            _ => Question::Details,
        },
        narrowest: 210.0,
        most: 27,
    }
    .draw(context, &groups, 1, draw)
}

pub fn by_seed(context: &Context) -> Option<Figure> {
    let study = context.study;
    let settings = context.settings(|cell| cell.estimate.is_some());
    let all = settings.concat();
    let x = error_scale(context, &all, all.iter().flat_map(|cell| &cell.scores).map(|score| score.error));
    let draw = |cells: &Vec<&Cell>, width| {
        let cells = &cells[..cells.len().min(MOST_LINES)];
        let y = context.method_axis(cells.iter().copied());
        let mut panel =
            Panel::new(&study.condition(cells[0]), &x, &y, (width, ROW * cells.len().max(2) as f64));
        for (row, cell) in cells.iter().enumerate() {
            let (row, pen) = (row as f64, context.pen(cell));
            panel.drawing.open_method(study.method(cell));
            let scores = thinned(&cell.scores, MOST_SEEDS);
            for (index, score) in scores.iter().enumerate() {
                let spread = 0.6 * ((index as f64 + 0.5) / scores.len() as f64 - 0.5);
                let tip = format!("{}, seed {}: {}", study.label(cell), score.seed, rounded(score.error));
                panel.point((score.error, row + spread), Pen::plain(pen.colour, 0.0), &tip);
            }
            panel.estimate((cell.error(), row), cell.interval, &study.tip(cell));
            panel.drawing.close();
        }
        [panel.finish()]
    };
    Series {
        name: "seeds",
        title: "Every seed",
        caption: &format!(
            "A dot for each seed. In black, the {} and its {}.",
            study.estimator(),
            study.statistics().0
        ),
        keys: &[],
        question: Question::Trust,
        narrowest: 300.0,
        most: 36,
    }
    .draw(context, &settings, 1, draw)
}

fn error_scale(context: &Context, cells: &[&Cell], extras: impl Iterator<Item = f64>) -> Scale {
    Scale::of_errors(
        &context.study.error_name(),
        &cells.iter().map(|cell| cell.error()).collect::<Vec<_>>(),
        extras,
    )
}
