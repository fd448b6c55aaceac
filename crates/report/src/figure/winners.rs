//! The winner map: the best method at each place of the grid, and who ties with it.

use super::{Context, Figure, Series, thinned};
use crate::draw::{Drawing, INK, Panel, Pen, SOFT, Scale, shortened, widest};
use crate::number::rounded;
use crate::study::{Cell, Ranking};
use crate::table::usual_axes;

const MOST_TILES: usize = 14;
const TILE_HEIGHT: f64 = 52.0;
const MARK: f64 = 11.0;

pub fn map(context: &Context) -> Vec<Figure> {
    let (study, grid) = (context.study, context.study.grid());
    let axes = usual_axes(study, &[study.methods]);
    let cells = context.cells(|cell| cell.estimate.is_some());
    let keys = context.legend(cells.iter().copied());
    let (Some((&across, up)), 2..) = (axes.split_last(), keys.len()) else { return Vec::new() };
    // A lone axis runs downwards, where there is room for many tiles and long names.
    let sides = up.first().map_or([None, Some(across)], |&up| [Some(across), Some(up)]);
    let shown = sides.map(|axis| {
        let all: Vec<usize> = (0..axis.map_or(1, |axis| grid.len(axis))).collect();
        thinned(&all, MOST_TILES).into_iter().copied().collect::<Vec<_>>()
    });
    let [x, y] = [0, 1].map(|side| match sides[side] {
        Some(axis) => {
            let values = grid.values(axis);
            Scale::of_names(grid.name(axis), shown[side].iter().map(|&at| values[at].clone()))
        }
        None => Scale::of_names("", [String::new()]),
    });
    let y = y.reversed();
    let tile_width = (widest(keys.iter().map(|key| &key.text)) + 26.0)
        .clamp(if up.is_empty() { 220.0 } else { 100.0 }, 220.0);
    let size = (tile_width * shown[0].len() as f64, TILE_HEIGHT * shown[1].len() as f64);
    let others = grid.others(&[&axes[..], &[study.methods]].concat());

    let draw = |cells: &Vec<&Cell>| {
        let mut panel = Panel::new(&grid.describe(cells[0].place, &others), &x, &y, size);
        for setting in study.group(cells.iter().copied(), &axes) {
            let position = |side: usize| {
                let coordinate = sides[side].map_or(0, |axis| grid.coordinate(setting[0].place, axis));
                shown[side].binary_search(&coordinate).ok().map(|at| at as f64)
            };
            if let Some(centre) = position(0).zip(position(1)) {
                let (corner, size) =
                    panel.between((centre.0 - 0.5, centre.1 - 0.5), (centre.0 + 0.5, centre.1 + 0.5));
                panel.drawing.place(corner, &tile(context, &Ranking::of(&setting), size));
            }
        }
        [panel.finish()]
    };
    let mut caption = format!(
        "The best method and its {} error. After \"tie\" stand the markers of the others that no method beats; \
         \"untested\" means too few seeds to tell.",
        study.estimator()
    );
    if axes.iter().any(|&axis| grid.len(axis) > MOST_TILES) {
        caption += &format!(" An axis shows at most {MOST_TILES} of its values.");
    }
    let columns = (1000.0 / (size.0 + 80.0)).max(1.0) as usize;
    Series {
        name: "winners",
        title: "Which method wins where",
        caption: &caption,
        keys: &keys,
        columns,
        rows: 3,
    }
    .draw(&study.group(cells.iter().copied(), &others), 1, draw)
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
    tile.block((1.0, 1.0), (width - 2.0, height - 2.0), context.pen(winner).colour, 0.3);
    tile.block((1.0, 1.0), (4.0, height - 2.0), context.pen(winner).colour, 1.0);

    let tied: Vec<Pen> = ranking.tied().map(|cell| context.pen(cell)).collect();
    let crowded = tied.len() as f64 * MARK + 34.0 > width;
    let mut lines = vec![shortened(&context.study.label(winner), width - 14.0), rounded(winner.error())];
    match tied.len() {
        0 => lines.extend(winner.standing.untested.then(|| "untested".into())),
        count if crowded => lines.push(format!("tie with {count}")),
        count => {
            let left = centre - (count as f64 * MARK + 18.0) / 2.0;
            tile.lines((left + 7.0, height / 2.0 + 14.0), &["tie".into()], INK);
            for (index, pen) in tied.into_iter().enumerate() {
                tile.marker((left + 24.0 + index as f64 * MARK, height / 2.0 + 14.0), pen);
            }
            lines.push(String::new());
        }
    }
    tile.lines((centre, height / 2.0), &lines, INK);
    tile.close();
    tile
}
