//! Exact copies of a row, which would leak its target across a split.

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

/// For each row, the number of the first row that equals it. That is its own unless it is a copy.
pub fn originals(rows: &[&[f64]]) -> Vec<u32> {
    // Adding zero makes −0 equal to 0.
    let bits = |row: u32| rows[row as usize].iter().map(|value| (value + 0.0).to_bits());
    let mix = |mixed: u64, bits: u64| (mixed.rotate_left(29) ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut originals: Vec<u32> = (0..rows.len() as u32).collect();
    // Each key is a hash above a row's number. Sorting them misses the cache far less than a hash map does.
    let mut keys: Vec<u64> =
        originals.iter().map(|&row| bits(row).fold(0, mix) >> 32 << 32 | u64::from(row)).collect();
    keys.sort_unstable();
    for alike in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|alike| alike.len() > 1) {
        alike.sort_by(|&a, &b| bits(a as u32).cmp(bits(b as u32)));
        for equal in alike.chunk_by(|&a, &b| bits(a as u32).eq(bits(b as u32))) {
            equal.iter().for_each(|&key| originals[key as u32 as usize] = equal[0] as u32);
        }
    }
    originals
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

    /// So many rows are sure to have some equal hashes.
    #[test]
    fn rows_whose_hashes_collide_are_told_apart() {
        const DISTINCT: u32 = 300_000;
        let mut stream = crate::seed::Stream::new(0, "rows", 0);
        let values: Vec<f64> = (0..2 * DISTINCT).map(|_| stream.uniform(0.0, 1.0)).collect();
        let rows: Vec<&[f64]> = values.chunks(2).chain(values.chunks(2)).collect();
        assert!(originals(&rows).into_iter().eq((0..DISTINCT).chain(0..DISTINCT)));
    }
}
