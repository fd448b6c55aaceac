//! Arranges a measure's entries in rows and columns.

use super::layout::Layout;
use super::{Entry, MOST_TABLES, Measure};
use crate::study::{Cell, Study};

pub(super) const MOST_ROWS: usize = 200;
const MOST_COLUMNS: usize = 64;

pub struct Table<'a> {
    pub caption: String,
    pub row_axes: Vec<&'a str>,
    /// An axis without a name is one whose headings speak for themselves.
    pub column_axes: Vec<&'a str>,
    /// Each column's value on each of its axes.
    pub columns: Vec<Vec<String>>,
    pub rows: Vec<Line<'a>>,
    /// The method of the whole table, where each has its own.
    pub method: Option<usize>,
    /// What a reader needs to know beyond the marks.
    pub(super) note: Option<&'static str>,
    /// The CSV file that holds what this table, or the series that it ends, leaves out.
    pub(super) rest: Option<String>,
    pub(super) estimator: &'static str,
    /// The names of the kind of interval and of the test.
    pub(super) statistics: (&'static str, &'static str),
}

pub struct Line<'a> {
    pub heads: Vec<String>,
    /// The method of the whole line, where methods are rows.
    pub method: Option<usize>,
    /// `None` where the grid point is excluded, or the measure does not apply.
    pub entries: Vec<Option<Entry<'a>>>,
}

impl<'a> Measure<'a> {
    /// Each table is built when it is asked for.
    pub fn tables(&self, study: &'a Study) -> impl Iterator<Item = Table<'a>> {
        let mut layout = Layout::of(study);
        for axes in [&mut layout.rows, &mut layout.columns, &mut layout.splits] {
            axes.retain(|&axis| Some(axis) != self.spans);
        }
        let groups = study.group(self.cells.iter().copied(), &layout.splits);
        let cut = groups.len() > MOST_TABLES;
        let table = move |(index, cells): (usize, Vec<_>)| {
            self.table(study, &layout, &cells, cut && index + 1 == MOST_TABLES)
        };
        groups.into_iter().enumerate().map(table)
    }

    fn table(&self, study: &'a Study, layout: &Layout, cells: &[&'a Cell], cut: bool) -> Table<'a> {
        let grid = study.grid();
        let names = |axes: &[usize]| axes.iter().map(|&axis| grid.name(axis)).collect();
        let values =
            |cell: &Cell, axes: &[usize]| axes.iter().map(|&it| grid.value(cell.place, it)).collect();
        let [mut rows, mut columns] =
            [&layout.rows, &layout.columns].map(|it| study.group(cells.iter().copied(), it));
        let cut = cut || rows.len() > MOST_ROWS || columns.len() > MOST_COLUMNS;
        rows.truncate(MOST_ROWS);
        columns.truncate(MOST_COLUMNS);

        let column_key = |cell: &Cell| grid.key(cell.place, &layout.columns);
        let line = |row: Vec<&'a Cell>| {
            let mut entries = vec![None; columns.len()];
            for &cell in &row {
                if let Ok(column) = columns.binary_search_by_key(&column_key(cell), |it| column_key(it[0])) {
                    entries[column] =
                        self.entry(cell).map(|it| Entry { method: Some(study.method(cell)), ..it });
                }
            }
            let method = layout.rows.contains(&study.methods).then(|| study.method(row[0]));
            Line { heads: values(row[0], &layout.rows), method, entries }
        };
        let title = match layout.splits.is_empty() {
            true => self.title.clone(),
            false => format!("{}; {}", self.title, grid.describe(cells[0].place, &layout.splits)),
        };
        Table {
            row_axes: names(&layout.rows),
            column_axes: names(&layout.columns),
            rows: rows.into_iter().map(line).collect(),
            columns: columns.iter().map(|column| values(column[0], &layout.columns)).collect(),
            rest: cut.then(|| format!("tables/{}.csv", self.name)),
            method: layout.splits.contains(&study.methods).then(|| study.method(cells[0])),
            ..Table::empty(study, &title)
        }
    }
}

impl Table<'_> {
    pub(super) fn empty(study: &Study, title: &str) -> Self {
        Self {
            caption: format!("{}: {title}", study.about.sweep),
            row_axes: Vec::new(),
            column_axes: Vec::new(),
            columns: Vec::new(),
            rows: Vec::new(),
            method: None,
            note: None,
            rest: None,
            estimator: study.estimator(),
            statistics: study.statistics(),
        }
    }

    /// The headings above the rows' heads, in the line of one of the column axes.
    pub fn corner(&self, level: usize) -> Vec<&str> {
        let mut names = match self.column_axes[level] {
            "" => self.row_axes.clone(),
            axis => vec![axis],
        };
        names.resize(self.row_axes.len().max(1), "");
        names
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry<'_>> {
        self.rows.iter().flat_map(|line| line.entries.iter().flatten())
    }

    /// The headings of `columns` on one of the column axes, each with the number of columns it spans.
    pub fn spans(columns: &[Vec<String>], level: usize) -> Vec<(&str, usize)> {
        columns
            .chunk_by(|a, b| a[..=level] == b[..=level])
            .map(|run| (run[0][level].as_str(), run.len()))
            .collect()
    }

    /// For the formats that show intervals.
    pub fn notes_with_intervals(&self) -> Vec<String> {
        let intervals = self.entries().any(|entry| entry.interval.is_some());
        let note = intervals.then(|| format!("In brackets: the {}.", self.statistics.0));
        note.into_iter().chain(self.notes("Bold")).collect()
    }

    /// What the marks mean. `mark` is the format's word for a best entry.
    pub fn notes(&self, mark: &str) -> Vec<String> {
        let lowest = format!("only the lowest {} is marked", self.estimator);
        let tested = self.entries().any(|entry| entry.standing.best && !entry.standing.untested);
        let mut notes: Vec<String> = self.note.into_iter().map(Into::into).collect();
        if tested {
            let test = self.statistics.1;
            notes.push(format!("{mark}: no other method beats it ({test}, 5%, Holm's correction)."));
        }
        if self.entries().any(|entry| entry.standing.untested) {
            notes.push(match tested {
                true => format!("Where a method has too few seeds for any test to reject, {lowest}."),
                false => format!("{mark}: there are too few seeds for any test to reject, so {lowest}."),
            });
        }
        if self.entries().any(|entry| !entry.status_counts().is_empty()) {
            notes.push("Counts of seeds: d diverged (ranked worst), f failed, m missing.".into());
        }
        notes.extend(self.rest.iter().map(|file| format!("Cut short; the report's {file} has every cell.")));
        notes
    }
}
