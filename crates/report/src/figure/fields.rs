//! A classifier's decision regions over the true boundaries, at the end and through its training.

use super::{Context, Figure, Series, thinned};
use crate::draw::{Anchor, Drawing, INK, LegendEntry, Panel, Pen, Point, Scale, legend};
use crate::question::Question;
use crate::study::{Cell, Field, FieldAxis};

/// Blue, green and red as colour-blind readers can tell them apart, then further classes.
const CLASSES: [&str; 6] = ["#7db4dc", "#a9e0c4", "#e58a5e", "#f0e442", "#cc79a7", "#bbbbbb"];
const BOUNDARY: Pen = Pen::plain(INK, 1.3);
const MOST_METHODS: usize = 6;
const MOST_FILMS: usize = 12;
const MOST_FRAMES: usize = 40;
/// The page arranges an animation's panels itself, and this width fits a phone.
const FILM_WIDTH: f64 = 320.0;

/// The methods of one setting, with a group for each logged step that the page's slider shows in turn.
pub struct Animation {
    pub title: String,
    pub legend: Drawing,
    pub panels: Vec<Drawing>,
}

pub fn regions(context: &Context) -> Option<Figure> {
    let settings = settings(context);
    let each = settings.iter().map(Vec::len).max().unwrap_or(1);
    Series {
        name: "decision-regions",
        title: "Decision regions",
        caption: "What each method of the first seed decides at the end of its training.",
        keys: &keys(context),
        question: Question::Details,
        narrowest: 200.0,
        most: 12,
    }
    .draw(context, &settings, each, |cells, width| {
        cells.iter().map(|cell| panel(context, cell, width, false)).collect::<Vec<_>>()
    })
}

pub fn films(context: &Context) -> Vec<Animation> {
    let film = |cells: &Vec<&Cell>| Animation {
        title: context.study.condition(cells[0]),
        legend: legend(&keys(context), FILM_WIDTH),
        panels: cells.iter().map(|cell| panel(context, cell, FILM_WIDTH, true)).collect(),
    };
    thinned(&settings(context), MOST_FILMS).into_iter().map(film).collect()
}

fn settings<'a>(context: &Context<'a>) -> Vec<Vec<&'a Cell>> {
    let mut settings = context.settings(|cell| !context.details.fields(cell).is_empty());
    settings.iter_mut().for_each(|cells| cells.truncate(MOST_METHODS));
    settings
}

fn keys(context: &Context) -> Vec<LegendEntry> {
    let classes = context.study.about.schema.outputs.iter().zip(CLASSES.iter().cycle());
    let classes = classes.map(|(class, colour)| LegendEntry::new(&class.name, Pen::plain(colour, 10.0)));
    classes.chain([LegendEntry::new("true boundary", BOUNDARY)]).collect()
}

/// The position of the border before a point of the side.
fn border(side: &FieldAxis, point: usize) -> f64 {
    side.from + (side.to - side.from) * (point as f64 - 0.5) / (side.points - 1) as f64
}

fn panel(context: &Context, cell: &Cell, width: f64, every_step: bool) -> Drawing {
    let frames = context.details.fields(cell);
    let last = &frames[frames.len() - 1];
    let [x, y] = [&last.x, &last.y]
        .map(|it| Scale::tight(&context.study.column_name(&it.column), border(it, 0), border(it, it.points)));
    // The title ends in an empty line, which each frame fills with its accuracy.
    let title = format!("{}\n ", context.heading(cell).trim_end());
    let mut panel = Panel::shaped(&title, &x, &y, width, 1.0);
    let (left, top) = panel.at((border(&last.x, 0), border(&last.y, last.y.points)));
    let (right, bottom) = panel.at((border(&last.x, last.x.points), border(&last.y, 0)));
    let corner = |across: usize, up: usize| {
        let share = (across as f64 / last.x.points as f64, up as f64 / last.y.points as f64);
        (left + share.0 * (right - left), bottom + share.1 * (top - bottom))
    };
    for frame in if every_step { thinned(frames, MOST_FRAMES) } else { vec![last] } {
        if every_step {
            panel.drawing.open_step(frame.step);
        } else {
            panel.drawing.open_tip(&context.study.tip(cell));
        }
        fill(&mut panel.drawing, frame, corner);
        let accuracy =
            accuracy(context, cell, frame).map_or("–".into(), |it| format!("{:.1}%", 100.0 * it));
        panel.drawing.text(
            ((left + right) / 2.0, top - 13.0),
            &format!("test accuracy {accuracy}"),
            Anchor::Middle,
            INK,
        );
        panel.drawing.close();
    }
    panel.drawing.strokes(boundaries(last, corner), BOUNDARY);
    panel.finish().of_method(context.study.method(cell))
}

fn accuracy(context: &Context, cell: &Cell, frame: &Field) -> Option<f64> {
    let trial = context.details.trials(cell).first()?;
    let logged = context.details.curve(trial).iter().find(|point| point.0 == frame.step).map(|point| point.1);
    let ended = || cell.scores.iter().find(|score| score.seed == trial.seed).map(|score| score.error);
    logged.or_else(ended).filter(|error| error.is_finite()).map(|error| 1.0 - error)
}

fn fill(drawing: &mut Drawing, field: &Field, corner: impl Fn(usize, usize) -> Point) {
    let mut areas = vec![Vec::new(); CLASSES.len()];
    for (up, row) in field.predicted.as_bytes().chunks(field.x.points).enumerate() {
        let mut from = 0;
        for run in row.chunk_by(u8::eq) {
            let (to, class) = (from + run.len(), char::from(run[0]).to_digit(36).unwrap_or(0) as usize);
            areas[class % CLASSES.len()].push([
                corner(from, up),
                corner(to, up),
                corner(to, up + 1),
                corner(from, up + 1),
            ]);
            from = to;
        }
    }
    areas.into_iter().zip(CLASSES).for_each(|(runs, colour)| drawing.areas(runs, colour, 1.0));
}

/// Marching squares: between each four points, joins the midpoints of the sides on which classes differ.
fn boundaries(field: &Field, corner: impl Fn(usize, usize) -> Point) -> Vec<Vec<Point>> {
    let class = |(across, up): (usize, usize)| field.truth.as_bytes()[up * field.x.points + across];
    let mut lines = Vec::new();
    for (across, up) in (1..field.y.points).flat_map(|up| (1..field.x.points).map(move |across| (across, up)))
    {
        let around = [(across - 1, up - 1), (across, up - 1), (across, up), (across - 1, up)];
        let beyond =
            [corner(across, up - 1), corner(across + 1, up), corner(across, up + 1), corner(across - 1, up)];
        let centre = corner(across, up);
        let crossed = (0..4).filter(|&side| class(around[side]) != class(around[(side + 1) % 4]));
        let middles: Vec<Point> = crossed
            .map(|side| (beyond[side].0.midpoint(centre.0), beyond[side].1.midpoint(centre.1)))
            .collect();
        match middles.len() {
            2 => lines.push(middles),
            _ => lines.extend(middles.into_iter().map(|middle| vec![middle, centre])),
        }
    }
    lines
}
