//! Deals rows into test splits, folds and halves. No split ever parts a group.

use std::collections::BTreeMap;

use crate::data::rows::Rows;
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
    deal(&groups(rows), count, &mut Stream::new(seed, "folds", 0))
}

/// The same for the row numbers of each group.
pub fn deal(groups: &[Vec<usize>], count: usize, stream: &mut Stream) -> Vec<Fold> {
    let mut groups: Vec<&Vec<usize>> = groups.iter().collect();
    stream.shuffle(&mut groups);
    deal_in_turn(groups, count)
}

/// The same for groups that are in random order already. The largest go first, each to the smallest fold.
pub fn deal_in_turn(mut groups: Vec<&Vec<usize>>, count: usize) -> Vec<Fold> {
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut sizes = vec![0; count.max(1).min(groups.len())];
    let mut fold_of = vec![0; groups.iter().map(|group| group.len()).sum()];
    for group in groups {
        let smallest = (0..sizes.len()).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[smallest] += group.len();
        group.iter().for_each(|&row| fold_of[row] = smallest);
    }
    let fold = |fold| {
        let (held_out, kept) = (0..fold_of.len()).partition(|&row| fold_of[row] == fold);
        Fold { kept, held_out }
    };
    (0..sizes.len()).map(fold).collect()
}

/// Whether each group of these `sizes` is trained on. Groups join in random order until they have
/// `train_rows` rows, but one that would take over half of the test rows with it stays among them.
///
/// The rows beyond `train_rows` must be at least as many as the largest group has.
pub fn training_groups(sizes: &[usize], train_rows: usize, seed: u64) -> Vec<bool> {
    let most = train_rows + (sizes.iter().sum::<usize>() - train_rows) / 2;
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    Stream::new(seed, "split", 0).shuffle(&mut order);
    let (mut trains, mut taken) = (vec![false; sizes.len()], 0);
    for group in order {
        trains[group] = taken < train_rows && taken + sizes[group] <= most;
        taken += if trains[group] { sizes[group] } else { 0 };
    }
    trains
}

/// The first ⌊n/2⌋ rows and the rest, or as near to that as whole groups allow.
pub fn halves(rows: &Rows) -> [Vec<u32>; 2] {
    let mut groups = groups(rows);
    groups.sort_by_key(|group| group[0]);
    let ends = groups.iter().scan(0, |end, group| {
        *end += group.len();
        Some(*end)
    });
    let cuts = ends.take(groups.len().saturating_sub(1));
    let cut = cuts.min_by_key(|cut| cut.abs_diff(rows.len() / 2)).unwrap_or(0);
    let mut order: Vec<u32> = groups.into_iter().flatten().map(|row| row as u32).collect();
    let rest = order.split_off(cut);
    [order, rest]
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
    use proptest::prelude::*;

    use super::*;
    use crate::data::rows::{Inputs, Matrix};
    use crate::testing::seeded;

    fn grouped(groups: Vec<u32>) -> Rows {
        let y = Matrix::zeros(groups.len(), 1);
        Rows { groups: Some(groups), ..Rows::new(Inputs { x: y.clone(), prior: y.clone() }, y) }
    }

    #[test]
    fn halves_keep_groups_whole() {
        assert_eq!(halves(&grouped((0..7).collect())), [vec![0, 1, 2], vec![3, 4, 5, 6]]);
        assert_eq!(halves(&grouped(vec![9, 4, 7, 7, 9, 1, 9])), [vec![0, 4, 6], vec![1, 2, 3, 5]]);
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn each_row_is_held_out_once_with_its_whole_group(
            groups in prop::collection::vec(0..12u32, 1..40), seed: u64,
        ) {
            let folds = folds(&grouped(groups.clone()), 5, seed);
            let mut held_out: Vec<usize> = folds.iter().flat_map(|fold| fold.held_out.clone()).collect();
            held_out.sort_unstable();
            prop_assert!(held_out.into_iter().eq(0..groups.len()));
            for Fold { kept, held_out } in folds {
                prop_assert!(!held_out.is_empty() && kept.len() + held_out.len() == groups.len());
                prop_assert!(held_out.iter().all(|&out| kept.iter().all(|&row| groups[row] != groups[out])));
            }
        }

        #[test]
        fn no_group_takes_over_half_of_the_test_rows(
            sizes in prop::collection::vec(prop_oneof![1..3usize, 1..60usize], 2..12), seed: u64,
        ) {
            let count: usize = sizes.iter().sum();
            let test_rows = (count / 4).max(*sizes.iter().max().unwrap());
            let trains = training_groups(&sizes, count - test_rows, seed);
            let tested: usize = sizes.iter().zip(trains).filter(|(_, trains)| !trains).map(|it| it.0).sum();
            prop_assert!(tested <= test_rows && 2 * tested >= test_rows, "{tested} of {test_rows}");
        }
    }
}
