//! A sweep's results as read back from its tables: what every table and figure is made from.

mod details;
mod findings;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

pub use details::{Chance, Details, Field, Side, Trial};
pub use findings::{Efficiency, Feature, Need, Ranking, tally};
use physweep_records::Column;

use crate::Result;
use crate::grid::Grid;
use crate::number::rounded;
use crate::stats::{self, Counts, Score, Standing, Wilcoxon};
use crate::store::{About, Source};

pub struct Study {
    pub about: About,
    /// By place.
    pub cells: Vec<Cell>,
    /// The axis of the methods.
    pub methods: usize,
    source: Source,
}

/// One method at one place of the grid. Errors are infinite where divergence decides them.
pub struct Cell {
    pub place: u64,
    pub counts: Counts,
    pub estimate: Option<f64>,
    pub interval: Option<(f64, f64)>,
    pub prior_error: Option<f64>,
    /// By seed.
    pub scores: Vec<Score>,
    pub standing: Standing,
}

impl Cell {
    /// The estimate, for ranking: a cell without one comes last.
    pub fn error(&self) -> f64 {
        self.estimate.unwrap_or(f64::INFINITY)
    }

    pub fn shown(&self) -> String {
        self.estimate.map_or("–".into(), rounded)
    }

    pub fn shown_interval(&self) -> String {
        self.interval.map_or(String::new(), crate::number::interval)
    }
}

impl Study {
    pub fn read(dir: &Path) -> Result<Self> {
        let (source, about) = Source::open(dir)?;
        let cells = read_cells(&source, stats::name(about.report.estimator))?;
        let methods = about.axes.axis("method").unwrap_or_default();
        let mut study = Self { about, cells, methods, source };
        study.judge();
        Ok(study)
    }

    pub fn grid(&self) -> &Grid {
        &self.about.axes
    }

    /// Groups `cells` that agree on `axes`, in the order of those axes.
    pub fn group<'a>(&self, cells: impl IntoIterator<Item = &'a Cell>, axes: &[usize]) -> Vec<Vec<&'a Cell>> {
        let mut groups: BTreeMap<u64, Vec<&Cell>> = BTreeMap::new();
        for cell in cells {
            groups.entry(self.grid().key(cell.place, axes)).or_default().push(cell);
        }
        groups.into_values().collect()
    }

    /// The axes that tell one contest from another. A contest's cells differ only in their method.
    pub fn conditions(&self) -> Vec<usize> {
        let mut axes = self.grid().others(&[self.methods]);
        // Mismatch comes first, as in the tables.
        axes.sort_by_key(|&axis| self.grid().name(axis) != "mismatch");
        axes
    }

    pub fn contests(&self) -> Vec<Vec<&Cell>> {
        self.group(&self.cells, &self.conditions())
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

    /// "mean_distance (m)".
    pub fn metric(&self) -> String {
        with_unit(&self.about.schema.metric)
    }

    fn judge(&mut self) {
        let (grid, conditions) = (&self.about.axes, self.conditions());
        let mut test = Wilcoxon::default();
        let contest = |cell: &Cell| grid.key(cell.place, &conditions);
        self.cells.sort_by_cached_key(|cell| (contest(cell), cell.place));
        for cells in self.cells.chunk_by_mut(|a, b| contest(a) == contest(b)) {
            let entrants: Vec<_> = cells.iter().map(|cell| (cell.estimate, &cell.scores[..])).collect();
            let standings = stats::standings(&entrants, &mut test);
            cells.iter_mut().zip(standings).for_each(|(cell, standing)| cell.standing = standing);
        }
        self.cells.sort_by_key(|cell| cell.place);
    }
}

pub fn with_unit(Column { name, unit }: &Column) -> String {
    if unit.is_empty() { name.into() } else { format!("{name} ({unit})") }
}

fn read_cells(source: &Source, estimator: &str) -> Result<Vec<Cell>> {
    let mut scores: HashMap<u64, Vec<Score>> = HashMap::new();
    source.scan("scores", "grid_index seed status test_error", |row| {
        if matches!(row.text("status")?, "ok" | "diverged") {
            let score = Score { seed: row.integer("seed")?, error: row.real_or_infinite("test_error") };
            scores.entry(row.integer("grid_index")?).or_default().push(score);
        }
        Some(())
    })?;

    let mut cells = Vec::new();
    let columns = "grid_index ok diverged failed pending median mean interval_low interval_high prior_error";
    source.scan("summary", columns, |row| {
        let place = row.integer("grid_index")?;
        let mut scores = scores.remove(&place).unwrap_or_default();
        scores.sort_by_key(|score| score.seed);
        let counts = Counts {
            ok: row.integer("ok")?,
            diverged: row.integer("diverged")?,
            failed: row.integer("failed")?,
            pending: row.integer("pending")?,
        };
        let scored = counts.ok + counts.diverged;
        cells.push(Cell {
            place,
            counts,
            estimate: (scored > 0).then(|| row.real_or_infinite(estimator)),
            interval: (scored > 1)
                .then(|| (row.real_or_infinite("interval_low"), row.real_or_infinite("interval_high"))),
            prior_error: row.real("prior_error"),
            scores,
            standing: Standing::default(),
        });
        Some(())
    })?;
    Ok(cells)
}
