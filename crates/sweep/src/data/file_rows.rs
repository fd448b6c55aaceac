//! The usable rows of one file. Their values are held once, for all levels and threads.

use std::collections::HashMap;
use std::sync::Arc;

use physweep_compute::ComputeError;
use physweep_compute::data::copies::{Repeats, join_groups, originals};
use physweep_compute::encoding::fingerprint;
use physweep_compute::rows::Rows;
use physweep_compute::task::Task;
use physweep_models::rows::{inputs, select, usable_rows};
use physweep_tables::{FileError, Table};

pub(super) const INDEPENDENT: &str =
    "If equal rows are separate measurements, set `repeats = \"independent\"` in [data]";
const HASHED_AT_ONCE: usize = 4096;

pub(super) struct FileContents {
    pub name: String,
    /// The schema's columns, followed by its outputs.
    table: Table,
    /// Each row's group, numbered in order of appearance and joined by copies. `None` where a group's cell is empty.
    groups: Option<Vec<Option<u32>>>,
    /// The number of each group, by its cells.
    pub group_numbers: HashMap<Vec<String>, u32>,
    pub repeats: Repeats,
    /// How many rows are copies of an earlier one.
    pub copies: usize,
    hash: blake3::Hash,
}

impl FileContents {
    pub fn new(name: &str, table: Table, repeats: Repeats) -> Self {
        let mut group_numbers = HashMap::new();
        let group_of = |row| {
            let cells: Vec<String> = table.labels.iter().map(|labels| labels.key(row)).collect();
            let next = group_numbers.len() as u32;
            (!cells.iter().any(String::is_empty)).then(|| *group_numbers.entry(cells).or_insert(next))
        };
        let mut groups: Option<Vec<_>> =
            (!table.labels.is_empty()).then(|| (0..table.height()).map(group_of).collect());
        let mut hasher = blake3::Hasher::new();
        let mut copies = 0;
        if repeats == Repeats::Copies {
            let originals = originals(&table.values.chunks(table.width).collect::<Vec<_>>());
            copies = (0..).zip(&originals).filter(|(row, original)| row != *original).count();
            if copies > 0 {
                groups = Some(join_copies(groups.as_deref(), &originals));
                hasher.update(b"copies");
            }
        }
        for values in table.values.chunks(HASHED_AT_ONCE) {
            hasher.update(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
        }
        hasher.update(&fingerprint(&groups));
        Self { name: name.into(), table, groups, group_numbers, repeats, copies, hash: hasher.finalize() }
    }
}

fn join_copies(groups: Option<&[Option<u32>]>, originals: &[u32]) -> Vec<Option<u32>> {
    let Some(groups) = groups else { return originals.iter().copied().map(Some).collect() };
    // A row without a group is dropped, and must not join any meanwhile.
    let numbers: Vec<u32> =
        (groups.len() as u32..).zip(groups).map(|(own, group)| group.unwrap_or(own)).collect();
    groups
        .iter()
        .zip(join_groups(&numbers, originals))
        .map(|(group, joined)| group.and(Some(joined)))
        .collect()
}

pub(super) struct FileRows {
    pub contents: Arc<FileContents>,
    /// The rows that have a finite prior, and a group if groups are used.
    pub rows: Vec<u32>,
    /// The rows of a test file that are left out, since the training file has them too.
    pub leaked: Vec<u32>,
}

impl FileRows {
    pub fn new(contents: Arc<FileContents>, task: &dyn Task, drop_bad_rows: bool) -> Result<Self, FileError> {
        let table = &contents.table;
        let has_group = |row| match table.labels.iter().find(|labels| labels.text(row).is_empty()) {
            Some(labels) => Err(table.bad_row(row, &labels.name, "the cell is empty")),
            None => Ok(()),
        };
        let rows = usable_rows(table, task, drop_bad_rows, has_group)?;
        Ok(Self { contents, rows, leaked: Vec::new() })
    }

    pub fn group(&self, row: u32) -> Option<u32> {
        self.contents.groups.as_ref().and_then(|groups| groups[row as usize])
    }

    /// The unit that a split keeps whole: a row's group, or the row's own number if it has no group.
    pub fn unit(&self, row: u32) -> u32 {
        self.group(row).unwrap_or(row)
    }

    /// The usable rows of each unit.
    pub fn unit_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.rows.iter().map(|&row| self.unit(row) as usize + 1).max().unwrap_or(0)];
        self.rows.iter().for_each(|&row| sizes[self.unit(row) as usize] += 1);
        sizes
    }

    /// Leaves out the rows that are copies of those of `train`.
    pub fn without_copies_of(self, train: &Self) -> Self {
        let both =
            [train, &self].map(|file| file.rows.iter().map(|&row| file.contents.table.row(row as usize)));
        let originals = originals(&both.into_iter().flatten().collect::<Vec<_>>());
        let mut is_leaked =
            originals[train.rows.len()..].iter().map(|&first| (first as usize) < train.rows.len());
        let (leaked, rows) = self.rows.iter().partition(|_| is_leaked.next() == Some(true));
        Self { rows, leaked, ..self }
    }

    pub fn select(&self, task: &dyn Task, rows: &[u32]) -> Result<Rows, ComputeError> {
        let FileContents { table, groups, repeats, .. } = &*self.contents;
        let y = select(table, rows, task.schema().columns.len()..table.width);
        let groups = groups.is_some().then(|| rows.iter().filter_map(|&row| self.group(row)).collect());
        Ok(Rows { inputs: inputs(table, task, rows)?, y, weights: None, groups, repeats: *repeats })
    }

    /// A hash of the file's values and groups, and of the leaked rows. Which rows are usable follows from the
    /// task, which is hashed elsewhere.
    pub fn hash(&self) -> [u8; 32] {
        let of_file = self.contents.hash.into();
        if self.leaked.is_empty() {
            of_file
        } else {
            blake3::keyed_hash(&of_file, &fingerprint(&self.leaked)).into()
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let FileContents { name, table, copies, .. } = &*self.contents;
        let (total, leaked) = (table.rows_in_file(), self.leaked.len());
        let counts = [
            (
                total - self.rows.len() - leaked,
                "were dropped, for a bad cell or a prior that is not finite.".to_owned(),
            ),
            (leaked, format!("are not tested on, since the training file has them too. {INDEPENDENT}.")),
            (*copies, format!("are copies of other rows, from which no split parts them. {INDEPENDENT}.")),
        ];
        let noted = counts.into_iter().filter(|(count, _)| *count > 0);
        noted.map(move |(count, fate)| format!("{count} of the {total} rows of {name} {fate}"))
    }
}
