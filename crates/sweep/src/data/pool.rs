//! The usable rows of one file. Their values are held once, for all levels and threads.

use std::collections::HashMap;
use std::sync::Arc;

use physweep_compute::rows::{Inputs, Matrix, Rows};
use physweep_compute::task::Task;

use super::file::{Fault, FileError, Table};

/// Rows whose prior is checked at a time.
const CHUNK: usize = 4096;

pub(super) struct Contents {
    pub name: String,
    /// The schema's columns, then its outputs.
    table: Table,
    /// Each row's group, numbered in order of appearance. `None` where a group's cell is empty.
    groups: Option<Vec<Option<u32>>>,
    /// The number of each group, by its cells.
    pub group_numbers: HashMap<Vec<String>, u32>,
    hash: blake3::Hash,
}

impl Contents {
    pub fn new(name: &str, table: Table) -> Self {
        let mut group_numbers = HashMap::new();
        let group_of = |row| {
            let cells: Vec<String> = table.labels.iter().map(|labels| labels.key(row)).collect();
            let next = group_numbers.len() as u32;
            (!cells.iter().any(String::is_empty)).then(|| *group_numbers.entry(cells).or_insert(next))
        };
        let groups: Option<Vec<_>> =
            (!table.labels.is_empty()).then(|| (0..table.values.height()).map(group_of).collect());
        let mut hasher = blake3::Hasher::new();
        for values in table.values.values().chunks(CHUNK) {
            hasher.update(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
        }
        hasher.update(&physweep_compute::method::encode(&groups));
        Self { name: name.into(), table, groups, group_numbers, hash: hasher.finalize() }
    }

    fn columns(&self, rows: &[u32], columns: std::ops::Range<usize>) -> Matrix {
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        rows.iter().for_each(|&row| values.extend(&self.table.values.row(row as usize)[columns.clone()]));
        Matrix::new(rows.len(), columns.len(), values)
    }

    fn inputs(&self, task: &dyn Task, rows: &[u32]) -> Inputs {
        task.inputs(self.columns(rows, 0..task.schema().columns.len()))
    }
}

pub(super) struct Pool {
    pub contents: Arc<Contents>,
    /// Those that have a group, if any is asked for, and a finite prior.
    pub rows: Vec<u32>,
}

impl Pool {
    pub fn new(contents: Arc<Contents>, task: &dyn Task, drop_bad_rows: bool) -> Result<Self, FileError> {
        let table = &contents.table;
        let all: Vec<u32> = (0..table.values.height() as u32).collect();
        let mut rows = Vec::with_capacity(all.len());
        for chunk in all.chunks(CHUNK) {
            for (&row, prior) in chunk.iter().zip(contents.inputs(task, chunk).prior.rows()) {
                let unlabelled = table.labels.iter().find(|labels| labels.text(row as usize).is_empty());
                let checked = match unlabelled {
                    Some(labels) => Err(table.bad_row(row as usize, &labels.name, "the cell is empty")),
                    None => table.check_prior(row as usize, task.schema(), prior),
                };
                match checked {
                    Ok(()) => rows.push(row),
                    Err(_) if drop_bad_rows => {}
                    Err(error) => return Err(error),
                }
            }
        }
        if rows.is_empty() {
            return Err(FileError::new(
                Fault::File,
                "every row has an empty group, or a prior that is not finite",
            ));
        }
        Ok(Self { contents, rows })
    }

    pub fn group(&self, row: u32) -> Option<u32> {
        self.contents.groups.as_ref().and_then(|groups| groups[row as usize])
    }

    pub fn select(&self, task: &dyn Task, rows: &[u32]) -> Rows {
        let contents = &self.contents;
        let y = contents.columns(rows, task.schema().columns.len()..contents.table.values.width());
        let groups =
            contents.groups.is_some().then(|| rows.iter().filter_map(|&row| self.group(row)).collect());
        Rows { inputs: contents.inputs(task, rows), y, groups }
    }

    /// Of the file's values and groups. With the task, they settle which rows are usable.
    pub fn hash(&self) -> [u8; 32] {
        self.contents.hash.into()
    }

    pub fn note(&self) -> Option<String> {
        let Contents { name, table, .. } = &*self.contents;
        let total = table.values.height() + table.dropped;
        let dropped = total - self.rows.len();
        (dropped > 0).then(|| {
            format!("{dropped} of the {total} rows of {name} were dropped, for a bad cell or a prior that is not finite.")
        })
    }
}

/// The rows of two files, of which the first has `groups` groups.
pub(super) fn join(first: Rows, second: Rows, groups: u32) -> Rows {
    let stack = |a: &Matrix, b: &Matrix| {
        Matrix::new(a.height() + b.height(), a.width(), [a.values(), b.values()].concat())
    };
    let renumber =
        |(a, b): (Vec<u32>, Vec<u32>)| a.into_iter().chain(b.iter().map(|group| group + groups)).collect();
    let (a, b) = (&first.inputs, &second.inputs);
    Rows {
        inputs: Inputs { x: stack(&a.x, &b.x), prior: stack(&a.prior, &b.prior) },
        y: stack(&first.y, &second.y),
        groups: first.groups.zip(second.groups).map(renumber),
    }
}
