//! What was read from one file. Its values are held once, for all levels and threads.

use std::collections::HashMap;

use physweep_compute::data::copies::{Repeats, join_groups, originals};
use physweep_compute::encoding::fingerprint;
use physweep_tables::FileError;

use crate::columns::SourceColumns;
use crate::{DataOptions, Layout};

const HASHED_AT_ONCE: usize = 4096;

pub struct FileContents {
    pub name: String,
    pub(crate) columns: SourceColumns,
    /// Each row's group, numbered in order of appearance and joined by copies. `None` where a group's cell is empty.
    pub(crate) groups: Option<Vec<Option<u32>>>,
    /// The number of each group, by its cells.
    pub group_numbers: HashMap<Vec<String>, u32>,
    pub repeats: Repeats,
    /// How many rows are copies of an earlier one.
    pub copies: usize,
    pub(crate) hash: blake3::Hash,
}

impl FileContents {
    pub fn new(name: &str, mut columns: SourceColumns, layout: &Layout) -> Self {
        let DataOptions { group, repeats, reading, .. } = &layout.options;
        let (repeats, height) = (*repeats, columns.values.height());
        columns.encode(layout.definition(), reading);
        let mut keys: Vec<_> = (0..group.len()).map(|at| group_keys(&columns, layout, at)).collect();
        let mut group_numbers = HashMap::new();
        let group_of = |row: usize| {
            let cells: Vec<String> = keys.iter_mut().map(|keys| std::mem::take(&mut keys[row])).collect();
            let next = group_numbers.len() as u32;
            (!cells.iter().any(String::is_empty)).then(|| *group_numbers.entry(cells).or_insert(next))
        };
        let mut groups: Option<Vec<_>> = (!group.is_empty()).then(|| (0..height).map(group_of).collect());
        let mut hasher = blake3::Hasher::new();
        let mut copies = 0;
        if repeats == Repeats::Copies {
            let originals = originals(&columns.values.rows().collect::<Vec<_>>());
            copies = (0..).zip(&originals).filter(|(row, original)| row != *original).count();
            if copies > 0 {
                groups = Some(join_copies(groups.as_deref(), &originals));
                hasher.update(b"copies");
            }
        }
        for values in columns.values.values().chunks(HASHED_AT_ONCE) {
            hasher.update(values.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().as_flattened());
        }
        hasher.update(&fingerprint(&groups)).update(&layout.fingerprint());
        Self { name: name.into(), columns, groups, group_numbers, repeats, copies, hash: hasher.finalize() }
    }

    /// Without a column for them, all rows are one run.
    pub(crate) fn run(&self, row: u32) -> u32 {
        self.groups.as_ref().and_then(|groups| groups[row as usize]).unwrap_or(0)
    }

    /// The error of a row that has no group.
    pub(crate) fn group_fault(&self, row: usize, layout: &Layout) -> Option<FileError> {
        self.groups.as_ref().filter(|groups| groups[row].is_none())?;
        let DataOptions { group, reading, .. } = &layout.options;
        let is_empty = |name: &&String| {
            self.columns.labels(name).is_none_or(|it| reading.missing.cleared(it.text(row)).is_empty())
        };
        Some(self.columns.table.empty_cell(row, group.iter().find(is_empty)?))
    }
}

/// Each row's cell in one of the columns that `group` lists. It is empty where the row has none.
fn group_keys(columns: &SourceColumns, layout: &Layout, at: usize) -> Vec<String> {
    if let Some(derived) = layout.derived_groups[at] {
        let key = |value: f64| if value.is_finite() { (value + 0.0).to_string() } else { String::new() };
        return columns.derive_column(&layout.derivation, derived).into_iter().map(key).collect();
    }
    let DataOptions { group, reading, .. } = &layout.options;
    let labels = columns.labels(&group[at]).expect("a group of the file is read as labels");
    let is_empty = |row| reading.missing.cleared(labels.text(row)).is_empty();
    (0..columns.values.height())
        .map(|row| if is_empty(row) { String::new() } else { labels.key(row) })
        .collect()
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
