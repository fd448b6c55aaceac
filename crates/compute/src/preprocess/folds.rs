//! Folds for validation, which never split a group.

use std::collections::BTreeMap;

use crate::rows::Rows;
use crate::seed::Stream;

/// Row numbers, in rising order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub kept: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// Folds of near-equal size that hold out each row once. There are fewer than `count` where there
/// are fewer groups; with a single group, the one fold keeps nothing.
pub fn folds(rows: &Rows, count: usize, seed: u64) -> Vec<Fold> {
    let mut groups = groups(rows);
    Stream::new(seed, "folds", 0).shuffle(&mut groups);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut sizes = vec![0; count.max(1).min(groups.len())];
    let mut fold_of = vec![0; rows.len()];
    for group in groups {
        let smallest = (0..sizes.len()).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[smallest] += group.len();
        group.into_iter().for_each(|row| fold_of[row] = smallest);
    }
    let fold = |fold| {
        let (held_out, kept) = (0..rows.len()).partition(|&row| fold_of[row] == fold);
        Fold { kept, held_out }
    };
    (0..sizes.len()).map(fold).collect()
}

/// The row numbers of each group.
pub fn groups(rows: &Rows) -> Vec<Vec<usize>> {
    let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for row in 0..rows.len() {
        let group = rows.groups.as_ref().map_or(row, |groups| groups[row] as usize);
        members.entry(group).or_default().push(row);
    }
    members.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rows::{Inputs, Matrix};

    #[test]
    fn each_row_is_held_out_once_with_its_whole_group() {
        for seed in 0..50 {
            let mut stream = Stream::new(seed, "test", 0);
            let groups: Vec<u32> = (0..40).map(|_| stream.below(1 + seed as usize) as u32).collect();
            let y = Matrix::zeros(40, 1);
            let inputs = Inputs { x: y.clone(), prior: y.clone() };
            let folds = folds(&Rows { inputs, y, groups: Some(groups.clone()) }, 5, seed);
            let mut held_out: Vec<usize> = folds.iter().flat_map(|fold| fold.held_out.clone()).collect();
            held_out.sort_unstable();
            assert_eq!(held_out, (0..40).collect::<Vec<_>>());
            for Fold { kept, held_out } in folds {
                assert!(!held_out.is_empty() && kept.len() + held_out.len() == 40);
                assert!(held_out.iter().all(|&out| kept.iter().all(|&row| groups[row] != groups[out])));
            }
        }
    }
}
