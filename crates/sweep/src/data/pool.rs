//! The usable rows of one file. Their values are held once, for all levels and threads.

use std::collections::HashMap;
use std::sync::Arc;

use physweep_compute::rows::Rows;
use physweep_compute::task::Task;

use super::file::{FileError, Table};

const HASHED_AT_ONCE: usize = 4096;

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
        for values in table.values.values().chunks(HASHED_AT_ONCE) {
            hasher.update(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
        }
        hasher.update(&physweep_compute::method::encode(&groups));
        Self { name: name.into(), table, groups, group_numbers, hash: hasher.finalize() }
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
        let has_group = |row| match table.labels.iter().find(|labels| labels.text(row).is_empty()) {
            Some(labels) => Err(table.bad_row(row, &labels.name, "the cell is empty")),
            None => Ok(()),
        };
        let rows = table.usable_rows(task, drop_bad_rows, has_group)?;
        Ok(Self { contents, rows })
    }

    pub fn group(&self, row: u32) -> Option<u32> {
        self.contents.groups.as_ref().and_then(|groups| groups[row as usize])
    }

    pub fn select(&self, task: &dyn Task, rows: &[u32]) -> Rows {
        let Contents { table, groups, .. } = &*self.contents;
        let y = table.select(rows, task.schema().columns.len()..table.values.width());
        let groups = groups.is_some().then(|| rows.iter().filter_map(|&row| self.group(row)).collect());
        Rows { inputs: table.inputs(task, rows), y, groups }
    }

    /// Of the file's values and groups. With the task, they settle which rows are usable.
    pub fn hash(&self) -> [u8; 32] {
        self.contents.hash.into()
    }

    pub fn note(&self) -> Option<String> {
        let Contents { name, table, .. } = &*self.contents;
        let total = table.rows_in_file();
        let dropped = total - self.rows.len();
        (dropped > 0).then(|| {
            format!("{dropped} of the {total} rows of {name} were dropped, for a bad cell or a prior that is not finite.")
        })
    }
}
