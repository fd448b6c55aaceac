//! Exact copies of a row, which would leak its target across a split.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use serde::Deserialize;

/// What it means when two rows are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    /// One measurement was written down twice, so no split may part them.
    #[default]
    Copies,
    /// Separate measurements came out equal, as counted or rounded ones do.
    Independent,
}

/// A row as the key of a map, in which 0 equals −0.
struct Key<'a>(&'a [f64]);

impl Key<'_> {
    fn bits(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|value| (value + 0.0).to_bits())
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Mixing the values first is several times as fast as handing each to the hasher.
        let mix = |mixed: u64, bits: u64| (mixed.rotate_left(29) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        hasher.write_u64(self.bits().fold(0, mix));
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for Key<'_> {}

/// For each row, the number of the first row that equals it. That is its own unless it is a copy.
pub fn originals(rows: &[&[f64]]) -> Vec<u32> {
    let mut first = HashMap::with_capacity(rows.len());
    (0..).zip(rows).map(|(number, row)| *first.entry(Key(row)).or_insert(number)).collect()
}

/// Joins the `groups` that hold copies of one row. Each row gets the lowest number of those joined.
pub fn join_groups(groups: &[u32], originals: &[u32]) -> Vec<u32> {
    fn root(parents: &mut [u32], mut group: u32) -> u32 {
        while parents[group as usize] != group {
            parents[group as usize] = parents[parents[group as usize] as usize];
            group = parents[group as usize];
        }
        group
    }
    let mut parents: Vec<u32> = (0..=groups.iter().copied().max().unwrap_or(0)).collect();
    for (&group, &original) in groups.iter().zip(originals) {
        let [a, b] = [group, groups[original as usize]].map(|group| root(&mut parents, group));
        parents[a.max(b) as usize] = a.min(b);
    }
    groups.iter().map(|&group| root(&mut parents, group)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_chain_their_groups_together() {
        let rows: [&[f64]; 6] =
            [&[0.0, 1.0], &[2.0, 3.0], &[-0.0, 1.0], &[1.0, 0.0], &[2.0, 3.0], &[2.0, 4.0]];
        let originals = originals(&rows);
        assert_eq!(originals, [0, 1, 0, 3, 1, 5]);
        assert_eq!(join_groups(&[3, 2, 2, 0, 1, 4], &originals), [1, 1, 1, 0, 1, 4]);
    }
}
