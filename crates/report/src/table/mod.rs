//! One table builder, and a small dialect for each format.

mod terminal;

pub use terminal::terminal;

use crate::number::{counted, rounded};
use crate::study::{Cell, Study};

/// Which axes are rows and columns. Every other axis that varies splits the tables.
pub struct Layout {
    pub rows: Vec<usize>,
    pub columns: Vec<usize>,
    pub splits: Vec<usize>,
}

impl Layout {
    pub fn of(study: &Study) -> Self {
        let (grid, options) = (study.grid(), &study.about.report);
        let named = |names: &Vec<String>| names.iter().filter_map(|name| grid.axis(name)).collect::<Vec<_>>();
        let columns = options.columns.as_ref().map(named);
        let rows = options.rows.as_ref().map(named).unwrap_or_else(|| {
            let mut free = vec![study.methods];
            free.extend(usual_axes(study, &[study.methods]));
            free.retain(|axis| columns.as_ref().is_none_or(|columns| !columns.contains(axis)));
            if free.first() == Some(&study.methods) { vec![study.methods] } else { free }
        });
        let columns = columns.unwrap_or_else(|| match rows.contains(&study.methods) {
            true => usual_axes(study, &rows),
            false => vec![study.methods],
        });
        Self { splits: grid.others(&[&rows[..], &columns].concat()), rows, columns }
    }
}

/// Mismatch and training size where they vary; else the first two axes that do.
pub fn usual_axes(study: &Study, taken: &[usize]) -> Vec<usize> {
    let free = study.grid().others(taken);
    let usual = ["mismatch", "train_size"].into_iter().filter_map(|name| study.grid().axis(name));
    let usual: Vec<usize> = usual.filter(|axis| free.contains(axis)).collect();
    if usual.is_empty() { free.into_iter().take(2).collect() } else { usual }
}

pub struct Table<'a> {
    pub caption: String,
    pub row_axes: Vec<&'a str>,
    pub column_axes: Vec<&'a str>,
    /// Each column's value on each of its axes.
    pub columns: Vec<Vec<String>>,
    pub rows: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub heads: Vec<String>,
    /// `None` where the sweep excludes the grid point.
    pub cells: Vec<Option<&'a Cell>>,
}

/// The study's tables, each built when it is asked for.
pub fn tables(study: &Study) -> impl ExactSizeIterator<Item = Table<'_>> {
    let layout = Layout::of(study);
    study.group(&study.cells, &layout.splits).into_iter().map(move |cells| Table::new(study, &layout, &cells))
}

impl<'a> Table<'a> {
    fn new(study: &'a Study, layout: &Layout, cells: &[&'a Cell]) -> Self {
        let grid = study.grid();
        let names = |axes: &[usize]| axes.iter().map(|&axis| grid.name(axis)).collect();
        let values =
            |cell: &Cell, axes: &[usize]| axes.iter().map(|&it| grid.value(cell.place, it)).collect();
        let column_key = |cell: &Cell| grid.key(cell.place, &layout.columns);
        let columns = study.group(cells.iter().copied(), &layout.columns);
        let line = |row: Vec<&'a Cell>| {
            let mut cells = vec![None; columns.len()];
            for &cell in &row {
                cells[columns.partition_point(|column| column_key(column[0]) < column_key(cell))] =
                    Some(cell);
            }
            Line { heads: values(row[0], &layout.rows), cells }
        };
        let mut caption = format!(
            "{}: test {}, {} of {}",
            study.about.sweep,
            study.metric(),
            study.estimator(),
            counted(study.about.seeds, "seed")
        );
        if !layout.splits.is_empty() {
            caption += &format!("; {}", grid.describe(cells[0].place, &layout.splits));
        }
        Self {
            caption,
            row_axes: names(&layout.rows),
            column_axes: names(&layout.columns),
            rows: study.group(cells.iter().copied(), &layout.rows).into_iter().map(line).collect(),
            columns: columns.iter().map(|column| values(column[0], &layout.columns)).collect(),
        }
    }

    /// What the marks mean. `mark` is the format's word for a best cell.
    pub fn notes(&self, study: &Study, mark: &str) -> Vec<String> {
        let cells = || self.rows.iter().flat_map(|line| line.cells.iter().flatten());
        let lowest = format!("only the lowest {} is marked", study.estimator());
        let tested = cells().any(|cell| cell.standing.best && !cell.standing.untested);
        let mut notes = Vec::new();
        if tested {
            notes.push(format!(
                "{mark}: no other method beats it (Wilcoxon signed-rank test paired by seed, 5%, Holm's correction)."
            ));
        }
        if cells().any(|cell| cell.standing.untested) {
            notes.push(match tested {
                true => format!("Where a method has too few seeds for any test to reject, {lowest}."),
                false => format!("{mark}: there are too few seeds for any test to reject, so {lowest}."),
            });
        }
        if cells().any(|cell| !cell.troubles().is_empty()) {
            notes.push("Seeds that d: diverged (ranked worst), f: failed, m: are missing.".into());
        }
        notes
    }
}

impl Cell {
    pub fn shown(&self) -> String {
        self.estimate.map_or("–".into(), rounded)
    }

    /// "2d 1m".
    pub fn troubles(&self) -> String {
        let counts = [(self.counts.diverged, 'd'), (self.counts.failed, 'f'), (self.counts.pending, 'm')];
        let marks = counts.iter().filter(|it| it.0 > 0).map(|(count, letter)| format!("{count}{letter}"));
        marks.collect::<Vec<_>>().join(" ")
    }
}
