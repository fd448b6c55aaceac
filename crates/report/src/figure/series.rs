//! Arranges a figure's panels in as many columns as its width has room for.

use super::{Context, Figure};
use crate::draw::{Drawing, LegendEntry, UNITS_PER_MM, sheets};
use crate::question::Question;

/// A kind of figure whose panels may fill several sheets.
pub struct Series<'a> {
    pub name: &'a str,
    pub title: &'a str,
    pub caption: &'a str,
    pub keys: &'a [LegendEntry],
    pub question: Question,
    /// The least width at which a panel is legible.
    pub narrowest: f64,
    /// Items beyond this many are thinned, and the caption says so.
    pub most: usize,
}

impl Series<'_> {
    /// A sheet of this height leaves a page room for its caption.
    pub const TALLEST: f64 = 180.0 * UNITS_PER_MM;

    /// Each item gives up to `each` panels, of the width that `draw` is given.
    pub fn draw<T, P: IntoIterator<Item = Drawing>>(
        &self,
        context: &Context,
        items: &[T],
        each: usize,
        draw: impl Fn(&T, f64) -> P,
    ) -> Option<Figure> {
        self.draw_on((context.width, Self::TALLEST), items, each, draw)
    }

    pub fn draw_on<T, P: IntoIterator<Item = Drawing>>(
        &self,
        (width, tallest): (f64, f64),
        items: &[T],
        each: usize,
        draw: impl Fn(&T, f64) -> P,
    ) -> Option<Figure> {
        let (shown, each) = (thinned(items, self.most), each.max(1));
        let mut caption = self.caption.to_owned();
        if shown.len() < items.len() {
            caption += &format!(" Only {} of {} are drawn, evenly spread.", shown.len(), items.len());
        }
        let fitting = ((width / self.narrowest) as usize).max(1);
        // Four panels stand better as a square than as three and one. No row mixes parts of two items.
        let balanced = |count: usize, most: usize| count.div_ceil(count.div_ceil(most).max(1)).max(1);
        let items_in_row = balanced(shown.len(), (fitting / each).max(1));
        let columns = items_in_row * balanced(each, fitting);
        let panels = |items: &[&T]| {
            items.iter().flat_map(|item| draw(item, (width / columns as f64).floor())).collect()
        };
        let groups: Vec<Vec<Drawing>> = shown.chunks(items_in_row).map(panels).collect();
        let rows: Vec<&[Drawing]> = groups.iter().flat_map(|panels| panels.chunks(columns)).collect();
        (!rows.is_empty()).then(|| Figure {
            name: self.name.into(),
            title: self.title.into(),
            caption,
            question: self.question,
            counts_every_method: false,
            sheets: sheets(self.keys, &rows, width, tallest),
        })
    }
}

/// At most `most` of the items, evenly spread from the first to the last.
pub fn thinned<T>(items: &[T], most: usize) -> Vec<&T> {
    match items.len() {
        count if count <= most => items.iter().collect(),
        count => (0..most).map(|index| &items[index * (count - 1) / (most - 1).max(1)]).collect(),
    }
}
