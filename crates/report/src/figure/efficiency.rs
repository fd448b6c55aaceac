//! Data efficiency: the rows that each method needs to match the baseline at its largest size.

use super::{Context, Figure, Series};
use crate::draw::{Anchor, INK, Panel, Scale};
use crate::question::Question;
use crate::study::{Efficiency, RowsNeeded};

const MOST_BARS: usize = 60;
const BAR: f64 = 20.0;

pub fn rows_needed(context: &Context) -> Option<Figure> {
    let (study, grid) = (context.study, context.study.grid());
    let mut groups = study.efficiency(study.baseline());
    groups.retain(|group| group.needs.len() > 1);
    let most = groups.iter().flat_map(|group| &group.needs).map(|it| it.1.rows()).fold(1.0, f64::max);
    // The room to the right is for each bar's number.
    let x = Scale::tight("training rows needed", 0.0, 1.4 * most);
    let draw = |Efficiency { target, needs }: &Efficiency, width| {
        let needs = &needs[..needs.len().min(MOST_BARS)];
        let y = context.method_axis(needs.iter().map(|it| it.0));
        let title =
            format!("to match {} ({})\n{}", study.label(target), target.shown(), study.condition(target));
        let mut panel = Panel::new(&title, &x, &y, (width, BAR * needs.len() as f64));
        for (row, &(cell, need)) in needs.iter().enumerate() {
            let ((left, top), size) =
                panel.between((0.0, row as f64 - 0.35), (need.rows(), row as f64 + 0.35));
            let opacity = if matches!(need, RowsNeeded::MoreThan(_)) { 0.3 } else { 1.0 };
            panel.drawing.open_method(study.method(cell));
            panel.drawing.open_tip(&format!("{}: {need} rows", grid.value(cell.place, study.methods)));
            panel.drawing.block((left, top), size, context.pen(cell).colour, opacity);
            panel.drawing.text(
                (left + size.0 + 4.0, top + size.1 / 2.0),
                &need.to_string(),
                Anchor::Start,
                INK,
            );
            panel.drawing.close();
            panel.drawing.close();
        }
        [panel.finish()]
    };
    Series {
        name: "rows-needed",
        title: "Data efficiency",
        caption: "The training rows from which a method's error stays at or under the baseline's at its largest \
                  size, interpolated on logarithmic axes. A pale bar never gets there.",
        keys: &[],
        question: Question::Rows,
        narrowest: 300.0,
        most: 27,
    }
    .draw(context, &groups, 1, draw)
}
