//! The columns of a user's table as the numbers that a task takes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use physweep_compute::formula::Category;
use physweep_compute::rows::Matrix;
use physweep_compute::task::table::{Definition, Derivation};
use physweep_tables::{Batch, FileError, Input, Labels, Request, Table, Wanted};

use crate::rows::{ROWS_AT_ONCE, doubles};

/// A table that was read for some of a [`Derivation`]'s sources.
pub struct SourceColumns {
    /// It has the labels and the rows' numbers. Its values have moved to `values`.
    pub table: Table,
    names: Vec<String>,
    /// A column for each of `names`: a number, a category's code, or NaN for what was not read.
    pub values: Matrix,
    /// For each of `names`, whether it was read.
    is_read: Vec<bool>,
    is_category: Vec<bool>,
}

/// Whether a table must have a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Required,
    /// It is read, but may have gaps.
    Optional,
    Unread,
}

impl SourceColumns {
    /// `options` has the further labels to read, and the settings for the file. The categories have
    /// no codes until [`Self::encode`] is called.
    pub fn read(
        input: Input,
        definition: &Definition,
        names: &[String],
        needs: &[Need],
        options: &Request,
    ) -> Result<Self, FileError> {
        let is_category: Vec<bool> = names.iter().map(|name| definition.category(name).is_some()).collect();
        let mut request = options.clone();
        let mut positions = Vec::new();
        for (at, name) in names.iter().enumerate().filter(|&(at, _)| needs[at] != Need::Unread) {
            let wanted = Wanted::named(name);
            if !is_category[at] {
                let has_gaps = needs[at] == Need::Optional || definition.may_be_empty.contains(name);
                request.numbers.push(if has_gaps { wanted.may_be_empty() } else { wanted });
                positions.push(at);
            } else if request.labels.iter().all(|label| label.name() != name) {
                request.labels.push(wanted);
            }
        }
        let mut table = physweep_tables::read(input, &request)?;
        let numbers = Matrix::new(table.height(), table.width, std::mem::take(&mut table.values));
        let values = if positions.len() == names.len() {
            numbers
        } else {
            let places: Vec<_> = (0..names.len()).map(|at| positions.binary_search(&at).ok()).collect();
            Matrix::from_fn(table.height(), names.len(), |row, at| {
                places[at].map_or(f64::NAN, |at| numbers.row(row)[at])
            })
        };
        let is_read = needs.iter().map(|&need| need != Need::Unread).collect();
        Ok(Self { table, names: names.into(), values, is_read, is_category })
    }

    pub fn labels(&self, name: &str) -> Option<&Labels> {
        self.table.labels.iter().find(|labels| labels.name == name)
    }

    /// The levels of a category of the file, in order. An empty cell is one only if the category may be empty.
    pub fn levels(&self, name: &str, definition: &Definition, options: &Request) -> Option<Vec<String>> {
        let keeps_gaps = definition.may_be_empty.iter().any(|it| it == name);
        let texts = self.labels(name)?.distinct().iter().map(|text| options.missing.cleared(text));
        let texts: BTreeSet<&str> = texts.filter(|text| keeps_gaps || !text.is_empty()).collect();
        // As in `Category::code`, 7 and 7.0 are one level.
        let mut numbers = BTreeSet::new();
        let is_new =
            |text: &&str| Category::number(text).is_none_or(|it| numbers.insert((it + 0.0).to_bits()));
        Some(texts.into_iter().filter(is_new).map(String::from).collect())
    }

    /// Gives each category its codes. An empty cell gets NaN, unless the category may be empty.
    pub fn encode(&mut self, definition: &Definition, options: &Request) {
        for (at, name) in self.names.iter().enumerate() {
            let labels = self.table.labels.iter().find(|labels| labels.name == *name);
            let Some((category, labels)) = definition.category(name).zip(labels) else { continue };
            let code = |text: &String| match options.missing.cleared(text) {
                "" if !definition.may_be_empty.contains(name) => f64::NAN,
                text => category.code(text).unwrap_or(Category::UNKNOWN),
            };
            let codes: Vec<f64> = labels.distinct().iter().map(code).collect();
            (0..self.values.height())
                .for_each(|row| self.values.row_mut(row)[at] = codes[labels.position(row)]);
        }
    }

    /// Refuses a row in which a required category is empty.
    pub(crate) fn check_categories(&self, row: usize, needs: &[Need]) -> Result<(), FileError> {
        let is_empty = |&at: &usize| {
            self.is_category[at] && needs[at] == Need::Required && self.values.row(row)[at].is_nan()
        };
        let empty = (0..self.names.len()).find(is_empty);
        empty.map_or(Ok(()), |at| Err(self.table.empty_cell(row, &self.names[at])))
    }

    /// What `derivation` makes of some rows.
    pub fn derive(&self, derivation: &Derivation, rows: &[u32]) -> Matrix {
        let mut values = Vec::with_capacity(rows.len() * self.values.width());
        rows.iter().for_each(|&row| values.extend_from_slice(self.values.row(row as usize)));
        derivation.apply(Matrix::new(rows.len(), self.values.width(), values))
    }

    /// The result of `derivation` at position `at`, for every row. The table is never copied whole.
    pub fn derive_column(&self, derivation: &Derivation, at: usize) -> Vec<f64> {
        let all: Vec<u32> = (0..self.values.height() as u32).collect();
        let mut column = Vec::with_capacity(all.len());
        all.chunks(ROWS_AT_ONCE).for_each(|rows| column.extend(self.derive(derivation, rows).column(at)));
        column
    }

    /// The columns that were read, as the file has them.
    pub fn batch(&self, rows: &[u32]) -> Batch {
        let column = |(at, name): (usize, &String)| match self.labels(name).filter(|_| self.is_category[at]) {
            Some(labels) => (name.clone(), texts(labels, rows)),
            None => (name.clone(), doubles(rows.iter().map(|&row| self.values.row(row as usize)[at]))),
        };
        self.names.iter().enumerate().filter(|&(at, _)| self.is_read[at]).map(column).collect()
    }
}

/// A sentence if two levels may be one that was typed in two ways. Only the user can tell, since `Aa` is not `AA`.
pub(crate) fn similar_levels(category: &Category) -> Option<String> {
    let mut seen = BTreeMap::new();
    category.levels.iter().filter(|level| Category::number(level).is_none()).find_map(|level| {
        let letters = level.to_lowercase().replace(|it: char| it.is_whitespace() || "._".contains(it), "");
        let (other, name) = (seen.insert(letters, level)?, &category.name);
        Some(format!("`{name}` has the levels {other:?} and {level:?}. If they are one, spell them alike."))
    })
}

pub(crate) fn texts(labels: &Labels, rows: &[u32]) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(rows.iter().map(|&row| labels.text(row as usize))))
}
