//! The figures. Each kind is a file, and draws nothing where the sweep has nothing for it.

mod architectures;
mod correction;
mod curves;
mod efficiency;
mod errors;
mod fields;
mod runs;
mod samples;
mod search;
mod series;
mod usage;
mod winners;

pub use correction::{TITLE as CORRECTION_TITLE, of_model};
pub use fields::{Animation, films};

use series::Series;
pub use series::thinned;

use crate::draw::{Drawing, LegendEntry, Pen, Scale, UNITS_PER_MM, method_pens};
use crate::number::numbered;
use crate::question::Question;
use crate::study::{Cell, Details, Study};

const MOST_KEYS: usize = 60;

pub struct Figure {
    pub name: String,
    pub title: String,
    pub caption: String,
    pub question: Question,
    /// It stays as it is when the reader hides a method.
    pub counts_every_method: bool,
    /// Each fits a page of a paper.
    pub sheets: Vec<Drawing>,
}

impl Figure {
    /// The stem of a sheet's files.
    pub fn stem(&self, sheet: usize) -> String {
        numbered(&self.name, sheet, self.sheets.len())
    }
}

/// What every kind of figure is given.
pub struct Context<'a> {
    pub study: &'a Study,
    pub details: &'a Details,
    /// A legend's entry for each method.
    pub keys: Vec<LegendEntry>,
    /// The width of a sheet, in the units of a drawing.
    width: f64,
}

impl<'a> Context<'a> {
    pub fn new(study: &'a Study, details: &'a Details, millimetres: f64) -> Self {
        let labels = study.grid().values(study.methods);
        let pens = method_pens(&study.kinds.iter().map(String::as_str).collect::<Vec<_>>());
        let keys = labels.into_iter().zip(pens).enumerate();
        Self {
            study,
            details,
            width: (millimetres * UNITS_PER_MM).floor(),
            keys: keys.map(|(at, (text, pen))| LegendEntry { text, pen, method: Some(at) }).collect(),
        }
    }

    pub fn figures(&self) -> Vec<Figure> {
        let leading = [winners::map, correction::of_best_method].map(|kind| kind(self));
        let others = [
            efficiency::rows_needed,
            errors::by_seed,
            samples::predictions,
            runs::against_horizon,
            fields::regions,
            curves::learning,
            architectures::graphs,
            usage::frequencies,
            search::probabilities,
        ];
        let by_axis = self.study.conditions().into_iter().map(|axis| errors::against(self, axis));
        leading.into_iter().chain(by_axis).chain(others.map(|kind| kind(self))).flatten().collect()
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

    /// An axis with a row for the method of each cell.
    fn method_axis<'c>(&self, cells: impl IntoIterator<Item = &'c Cell>) -> Scale {
        Scale::of_methods(cells.into_iter().map(|cell| (self.study.method(cell), self.study.label(cell))))
    }
}
