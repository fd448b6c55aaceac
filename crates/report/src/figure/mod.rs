//! The figures. Each kind is a file, and draws nothing where the sweep has nothing for it.

mod architectures;
mod correction;
mod curves;
mod efficiency;
mod errors;
mod fields;
mod samples;
mod search;
mod usage;
mod winners;

pub use correction::of_model;
pub use fields::{Animation, films};

use crate::draw::{Drawing, LegendEntry, Pen, method_pens, sheet};
use crate::number::numbered;
use crate::study::{Cell, Details, Study};

const PAGES: usize = 3;
const MOST_KEYS: usize = 60;

pub struct Figure {
    /// The stem of its files.
    pub name: String,
    /// Its position among the figures of its kind, from 0.
    pub page: usize,
    pub title: String,
    pub caption: String,
    pub drawing: Drawing,
}

/// What every kind of figure is given.
pub struct Context<'a> {
    pub study: &'a Study,
    pub details: &'a Details,
    /// A legend's entry for each method.
    pub keys: Vec<LegendEntry>,
}

impl<'a> Context<'a> {
    pub fn new(study: &'a Study, details: &'a Details) -> Self {
        let labels = study.grid().values(study.methods);
        let pens = method_pens(&labels.iter().map(|label| details.method(label)).collect::<Vec<_>>());
        let keys = labels.into_iter().zip(pens).enumerate();
        Self {
            study,
            details,
            keys: keys.map(|(at, (text, pen))| LegendEntry { text, pen, method: Some(at) }).collect(),
        }
    }

    pub fn figures(&self) -> Vec<Figure> {
        let kinds = [
            winners::map,
            correction::of_best_method,
            errors::against_axes,
            errors::by_seed,
            efficiency::rows_needed,
            fields::regions,
            curves::learning,
            samples::predictions,
            architectures::graphs,
            usage::frequencies,
            search::probabilities,
        ];
        kinds.iter().flat_map(|kind| kind(self)).collect()
    }

    pub fn pen(&self, cell: &Cell) -> Pen {
        self.keys[self.study.method(cell)].pen
    }

    /// The legend of the methods among `cells`.
    fn legend<'c>(&self, cells: impl IntoIterator<Item = &'c Cell>) -> Vec<LegendEntry> {
        let methods = self.study.group(cells, &[self.study.methods]);
        methods.iter().take(MOST_KEYS).map(|cells| self.keys[self.study.method(cells[0])].clone()).collect()
    }

    /// The cells that `keep` accepts, by setting.
    fn settings(&self, keep: impl Fn(&Cell) -> bool) -> Vec<Vec<&'a Cell>> {
        self.study.group(self.study.cells.iter().filter(|cell| keep(cell)), &self.study.conditions())
    }

    /// The cells that `keep` accepts, by method.
    fn cells(&self, keep: impl Fn(&Cell) -> bool) -> Vec<&'a Cell> {
        let kept = self.study.cells.iter().filter(|cell| keep(cell));
        self.study.group(kept, &[self.study.methods]).concat()
    }

    /// The method, and below it the condition.
    fn heading(&self, cell: &Cell) -> String {
        format!("{}\n{}", self.study.label(cell), self.study.condition(cell))
    }

    fn error_label(&self) -> String {
        format!("test {}", self.study.metric())
    }
}

/// A kind of figure whose panels may fill several pages.
struct Series<'a> {
    name: &'a str,
    title: &'a str,
    caption: &'a str,
    keys: &'a [LegendEntry],
    /// The most columns of panels on a page.
    columns: usize,
    rows: usize,
}

impl Series<'_> {
    /// Each item gives `each` panels. Items that overfill the pages are thinned, and the caption says so.
    fn draw<T, P: IntoIterator<Item = Drawing>>(
        &self,
        items: &[T],
        each: usize,
        draw: impl Fn(&T) -> P,
    ) -> Vec<Figure> {
        let per_page = (self.columns * self.rows / each.max(1)).max(1);
        let shown = thinned(items, PAGES * per_page);
        let mut caption = self.caption.to_owned();
        if shown.len() < items.len() {
            caption += &format!(" Only {} of {} are drawn, evenly spread.", shown.len(), items.len());
        }
        let page = |(index, items): (usize, &[&T])| {
            let panels: Vec<Drawing> = items.iter().flat_map(|item| draw(item)).collect();
            // Four panels stand better as a square than as three and one.
            let columns = if each == 1 {
                panels.len().div_ceil(panels.len().div_ceil(self.columns))
            } else {
                self.columns
            };
            Figure {
                name: numbered(self.name, index, shown.len().div_ceil(per_page)),
                page: index,
                title: self.title.into(),
                caption: caption.clone(),
                drawing: sheet(self.keys, &panels, columns),
            }
        };
        shown.chunks(per_page).enumerate().map(page).collect()
    }
}

/// At most `most` of the items, evenly spread from the first to the last.
pub fn thinned<T>(items: &[T], most: usize) -> Vec<&T> {
    match items.len() {
        count if count <= most => items.iter().collect(),
        count => (0..most).map(|index| &items[index * (count - 1) / (most - 1).max(1)]).collect(),
    }
}
