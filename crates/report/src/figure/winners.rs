//! The winner map: the best method at each place of the grid, and who ties with it.

use super::{Context, Figure, Series, thinned};
use crate::draw::{Drawing, INK, LINE, Panel, Pen, SOFT, Scale, clipped, widest};
use crate::number::rounded;
use crate::question::Question;
use crate::study::{Cell, Ranking};
use crate::table::usual_axes;

const MOST_TILES: usize = 14;
const MOST_LINES: usize = 3;
const MARK: f64 = 11.0;
/// The room around a method's name in its tile.
const PADDING: f64 = 16.0;

pub fn map(context: &Context) -> Option<Figure> {
    let (study, grid) = (context.study, context.study.grid());
    let axes = usual_axes(study, &[study.methods]);
    let cells = context.cells(|cell| cell.estimate.is_some());
    let keys = context.legend(cells.iter().copied());
    let (Some((&across, up)), 2..) = (axes.split_last(), keys.len()) else { return None };
    // A lone axis runs downwards, where there is room for many tiles and long names.
    let sides = up.first().map_or([None, Some(across)], |&up| [Some(across), Some(up)]);
    let shown = sides.map(|axis| {
        let all: Vec<usize> = (0..axis.map_or(1, |axis| grid.len(axis))).collect();
        thinned(&all, MOST_TILES).into_iter().copied().collect::<Vec<_>>()
    });
    let scale = |side: usize, shown: &[usize]| match sides[side] {
        Some(axis) => {
            let values = grid.values(axis);
            Scale::of_names(grid.name(axis), shown.iter().map(|&at| values[at].clone()))
        }
        None => Scale::of_names("", [String::new()]),
    };
    let y = scale(1, &shown[1]).reversed();
    let margins = 70.0 + widest(y.ticks.iter().map(|tick| &tick.1)).min(0.36 * context.width);
    let tile_width = (widest(keys.iter().map(|key| &key.text)) + PADDING).clamp(80.0, 130.0);
    // Tiles that do not fit side by side go on in further panels.
    let columns = (((context.width - margins) / tile_width) as usize).clamp(1, shown[0].len());
    let parts: Vec<&[usize]> = shown[0].chunks(columns).collect();
    let lines = keys.iter().map(|key| clipped(&key.text, tile_width - PADDING, MOST_LINES).len()).max()?;
    let height = ((lines + 2) as f64 * LINE + 10.0) * shown[1].len() as f64;
    let others = grid.others(&[&axes[..], &[study.methods]].concat());

    let draw = |cells: &[&Cell], part: &[usize], width| {
        let x = scale(0, part);
        let mut panel = Panel::new(&grid.describe(cells[0].place, &others), &x, &y, (width, height));
        for setting in study.group(cells.iter().copied(), &axes) {
            let position = |side: usize, shown: &[usize]| {
                let coordinate = sides[side].map_or(0, |axis| grid.coordinate(setting[0].place, axis));
                shown.binary_search(&coordinate).ok().map(|at| at as f64)
            };
            if let Some(centre) = position(0, part).zip(position(1, &shown[1])) {
                let (corner, size) =
                    panel.between((centre.0 - 0.5, centre.1 - 0.5), (centre.0 + 0.5, centre.1 + 0.5));
                panel.drawing.place(corner, &tile(context, &Ranking::of(&setting), size));
            }
        }
        panel.finish()
    };
    let mut caption = format!(
        "The leading method and its {} error. After \"tie\" stand the markers of the others that no method beats; \
         \"untested\" means too few seeds to tell.",
        study.estimator()
    );
    if axes.iter().any(|&axis| grid.len(axis) > MOST_TILES) {
        caption += &format!(" An axis shows at most {MOST_TILES} of its values.");
    }
    let series = Series {
        name: "winners",
        title: "Which method leads where",
        caption: &caption,
        keys: &keys,
        question: Question::Choice,
        narrowest: margins + columns as f64 * tile_width,
        most: 18 / parts.len(),
    };
    let figure =
        series.draw(context, &study.group(cells.iter().copied(), &others), parts.len(), |cells, width| {
            parts.iter().map(|part| draw(cells, part, width)).collect::<Vec<_>>()
        })?;
    Some(Figure { counts_every_method: true, ..figure })
}

fn tile(context: &Context, ranking: &Ranking, (width, height): (f64, f64)) -> Drawing {
    let mut tile = Drawing::new(width, height);
    let centre = width / 2.0;
    let Some(winner) = ranking.winner() else {
        tile.lines((centre, height / 2.0), &["all diverged".into()], SOFT);
        return tile;
    };
    let method = |cell: &&Cell| {
        format!(
            "{} {}{}",
            context.study.label(cell),
            cell.shown(),
            if cell.standing.best { " (best)" } else { "" }
        )
    };
    let methods: Vec<_> = ranking.0.iter().take(20).map(method).collect();
    tile.open_tip(&format!("{}\n{}", context.study.condition(winner), methods.join("\n")));
    tile.block((1.0, 1.0), (width - 2.0, height - 2.0), context.pen(winner).colour, 0.2);
    tile.block((1.0, 1.0), (4.0, height - 2.0), context.pen(winner).colour, 1.0);

    let tied: Vec<Pen> = ranking.tied().map(|cell| context.pen(cell)).collect();
    let crowded = tied.len() as f64 * MARK + 34.0 > width;
    let mut lines = clipped(&context.study.label(winner), width - PADDING, MOST_LINES);
    lines.push(rounded(winner.error()));
    let last_line = (height + lines.len() as f64 * LINE) / 2.0;
    match tied.len() {
        0 => lines.extend(winner.standing.untested.then(|| "untested".into())),
        count if crowded => lines.push(format!("tie with {count}")),
        count => {
            let left = centre - (count as f64 * MARK + 18.0) / 2.0;
            tile.lines((left + 7.0, last_line), &["tie".into()], INK);
            for (index, pen) in tied.into_iter().enumerate() {
                tile.marker((left + 24.0 + index as f64 * MARK, last_line), pen);
            }
            lines.push(String::new());
        }
    }
    tile.lines((centre, height / 2.0), &lines, INK);
    tile.close();
    tile
}
