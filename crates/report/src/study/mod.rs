//! A sweep's results as read back from its tables: what every table and figure is made from.

mod cells;
mod coverage;
mod details;
mod findings;
mod margin;
mod names;
mod role;
mod warnings;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

pub use details::{Details, Field, FieldAxis, Prediction, SearchProbability, Trial};
pub use findings::{Efficiency, Feature, Ranking, RowsNeeded, tally};
pub use margin::{Margin, Reference, Verdict};
use physweep_records::ReportOptions;
pub use role::Role;
pub use warnings::flags;

use crate::Result;
use crate::grid::Grid;
use crate::number::rounded;
use crate::stats::{self, Counts, Score, Scored, SharedRows, Standing, Wilcoxon};
use crate::store::{SweepMetadata, TableSet};

pub struct Study {
    pub about: SweepMetadata,
    /// The cells, sorted by their place in the grid.
    pub cells: Vec<Cell>,
    /// The axis of the methods.
    pub methods: usize,
    /// The method that each label runs.
    pub kinds: Vec<String>,
    pub warnings: Vec<String>,
    /// The grid under its display names. `about.axes` has the sweep file's own.
    grid: Grid,
    wilcoxon: Mutex<Wilcoxon>,
    tables: TableSet,
}

/// One method at one place of the grid. Errors are infinite where divergence decides them.
pub struct Cell {
    pub place: u64,
    pub role: Role,
    /// How many different test rows its seeds have between them, at most.
    pub test_rows: f64,
    pub counts: Counts,
    pub estimate: Option<f64>,
    pub interval: Option<(f64, f64)>,
    pub prior_error: Option<f64>,
    /// Each seed's error, sorted by seed.
    pub scores: Vec<Score>,
    /// `None` where every seed has rows of its own.
    pub shared: Option<SharedRows>,
    pub standing: Standing,
}

impl Cell {
    /// The estimate, for ranking: a cell without one comes last.
    pub fn error(&self) -> f64 {
        self.estimate.unwrap_or(f64::INFINITY)
    }

    fn scored(&self) -> Scored<'_> {
        Scored { estimate: self.estimate, scores: &self.scores, shared: self.shared.as_ref() }
    }

    pub fn shown(&self) -> String {
        self.estimate.map_or("–".into(), rounded)
    }

    pub fn shown_interval(&self) -> String {
        self.interval.map_or(String::new(), crate::number::interval)
    }
}

impl Study {
    /// Any `options` take the place of those that the tables hold.
    pub fn read(dir: &Path, options: Option<&ReportOptions>) -> Result<Self> {
        let (tables, mut about) = TableSet::open(dir)?;
        let stored = about.report.estimator;
        about.report = options.unwrap_or(&about.report).clone();
        let methods = about.axes.axis("method").unwrap_or_default();
        let (cells, kinds) = cells::read(&tables, &about, stored, methods)?;
        let (grid, wilcoxon) = (about.axes.renamed(&about.report.names), Mutex::default());
        let mut study = Self { about, cells, methods, kinds, warnings: Vec::new(), grid, wilcoxon, tables };
        study.warnings =
            [study.coverage_warnings()?, study.read_warnings()?, study.unknown_columns()].concat();
        study.judge();
        Ok(study)
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The axis that has this name in the sweep file.
    pub fn axis(&self, name: &str) -> Option<usize> {
        self.about.axes.axis(name)
    }

    /// Groups `cells` that agree on `axes`, in the order of those axes.
    pub fn group<'a>(&self, cells: impl IntoIterator<Item = &'a Cell>, axes: &[usize]) -> Vec<Vec<&'a Cell>> {
        let mut groups: BTreeMap<u64, Vec<&Cell>> = BTreeMap::new();
        for cell in cells {
            groups.entry(self.grid().key(cell.place, axes)).or_default().push(cell);
        }
        groups.into_values().collect()
    }

    /// The axes that tell one setting from another. A setting's cells differ only in their method.
    pub fn conditions(&self) -> Vec<usize> {
        let mut axes = self.grid().others(&[self.methods]);
        // Mismatch comes first, as in the tables.
        axes.sort_by_key(|&axis| Some(axis) != self.axis("mismatch"));
        axes
    }

    pub fn settings(&self) -> Vec<Vec<&Cell>> {
        self.group(&self.cells, &self.conditions())
    }

    /// The training size that a cell asks for, where the grid has such an axis.
    pub fn size(&self, cell: &Cell) -> Option<f64> {
        crate::number::numeric(self.grid().setting(cell.place, self.axis("train_size")?))
    }

    /// The `cells` of the largest training size among them, for each value of the other conditions.
    pub fn at_largest_size<'a>(&self, cells: impl IntoIterator<Item = &'a Cell>) -> Vec<Vec<&'a Cell>> {
        let mut axes = self.conditions();
        axes.retain(|&axis| Some(axis) != self.axis("train_size"));
        let mut groups = self.group(cells, &axes);
        for cells in &mut groups {
            let largest = cells.iter().filter_map(|cell| self.size(cell)).reduce(f64::max);
            cells.retain(|cell| self.size(cell) == largest);
        }
        groups
    }

    /// "mismatch = low, train_size = 32".
    pub fn condition(&self, cell: &Cell) -> String {
        self.grid().describe(cell.place, &self.conditions())
    }

    /// The position of the cell's label among the methods.
    pub fn method(&self, cell: &Cell) -> usize {
        self.grid().coordinate(cell.place, self.methods)
    }

    pub fn label(&self, cell: &Cell) -> String {
        self.grid().value(cell.place, self.methods)
    }

    pub fn find(&self, place: u64) -> Option<&Cell> {
        self.cells.binary_search_by_key(&place, |cell| cell.place).ok().map(|index| &self.cells[index])
    }

    pub fn estimator(&self) -> &'static str {
        stats::name(self.about.report.estimator)
    }

    /// The names of the kind of interval and of the test, which depend on whether seeds share their rows.
    pub fn statistics(&self) -> (&'static str, &'static str) {
        let shared = |cell: &Cell| cell.shared.is_some();
        match (self.cells.iter().any(shared), self.cells.iter().all(shared)) {
            (false, _) => ("95% bootstrap interval", "Wilcoxon signed-rank test paired by seed"),
            (true, true) => (
                "95% interval, corrected for the rows that seeds share",
                "t-test paired by seed and corrected for the rows that seeds share",
            ),
            (true, false) => ("95% interval", "Wilcoxon test or, where seeds share rows, corrected t-test"),
        }
    }

    fn judge(&mut self) {
        let (grid, conditions) = (&self.about.axes, self.conditions());
        let mut test = Wilcoxon::default();
        let setting = |cell: &Cell| grid.key(cell.place, &conditions);
        self.cells.sort_by_cached_key(|cell| (setting(cell), cell.place));
        for cells in self.cells.chunk_by_mut(|a, b| setting(a) == setting(b)) {
            let standings = stats::standings(&cells.iter().map(Cell::scored).collect::<Vec<_>>(), &mut test);
            cells.iter_mut().zip(standings).for_each(|(cell, standing)| cell.standing = standing);
        }
        self.cells.sort_by_key(|cell| cell.place);
    }
}
