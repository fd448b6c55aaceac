//! How much an error owes to the test rows that happen to be there: a jackknife over blocks of them.

use std::collections::BTreeMap;

use physweep_records::TestBlock;

/// One block of test rows, averaged over a cell's trials.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    pub block: u32,
    /// The block's share of the test rows.
    pub share: f64,
    /// The fraction of the error that is due to this block's differing from the whole.
    pub excess: f64,
}

/// From each trial's test error and blocks. The result is sorted by block.
pub fn influences<'a>(trials: impl IntoIterator<Item = (f64, &'a [TestBlock])>) -> Vec<Influence> {
    let mut sums: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    let mut count = 0.0;
    for (error, blocks) in trials.into_iter().filter(|trial| !trial.1.is_empty()) {
        let rows: f64 = blocks.iter().map(|it| f64::from(it.rows)).sum();
        let mean = blocks.iter().map(|it| f64::from(it.rows) * it.error).sum::<f64>() / rows;
        // An error is either the mean of its blocks' errors, or the root of the mean of their squares.
        let is_mean = (mean - error).abs() <= 1e-9 * error;
        for block in blocks {
            let (share, ratio) = (f64::from(block.rows) / rows, block.error / error);
            let excess = if is_mean { ratio - 1.0 } else { (ratio * ratio - 1.0) / 2.0 };
            let sum = sums.entry(block.block).or_default();
            sum.0 += share;
            sum.1 += if excess.is_finite() { share * excess } else { 0.0 };
        }
        count += 1.0;
    }
    sums.into_iter()
        .map(|(block, sum)| Influence { block, share: sum.0 / count, excess: sum.1 / count })
        .collect()
}

/// The influences on the ratio of two errors. There are none unless both errors have blocks.
pub fn on_ratio(first: &[Influence], second: &[Influence]) -> Vec<Influence> {
    if first.is_empty() || second.is_empty() {
        return Vec::new();
    }
    let mut all: BTreeMap<u32, Influence> = first.iter().map(|it| (it.block, *it)).collect();
    for other in second {
        all.entry(other.block).or_insert(Influence { excess: 0.0, ..*other }).excess -= other.excess;
    }
    all.into_values().collect()
}

/// The variance of the error's logarithm. It needs two blocks.
pub fn variance(influences: &[Influence]) -> f64 {
    let count = influences.len() as f64;
    let without = influences.iter().map(|it| it.excess / (1.0 - it.share));
    without.map(|change| change * change).sum::<f64>() * (count - 1.0) / count
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `mae` and `mape` are means of the first power of a row's error; `rmse` and `log_rmse` of the second.
    #[test]
    fn a_blocks_influence_is_the_change_from_leaving_it_out() {
        let rows: Vec<f64> =
            (0..310).map(|row| 1.0 + f64::from(row * row % 17) + f64::from(row / 100)).collect();
        for power in [1.0, 2.0] {
            let error = |rows: &[f64]| {
                let powers: Vec<f64> = rows.iter().map(|&row| libm::pow(row, power)).collect();
                libm::pow(crate::mean(&powers).unwrap(), 1.0 / power)
            };
            let blocks = (0..).zip(rows.chunks(10)).map(|(block, own)| TestBlock {
                block,
                rows: 10,
                error: error(own),
            });
            let blocks: Vec<TestBlock> = blocks.collect();
            for (index, it) in influences([(error(&rows), &blocks[..])]).iter().enumerate() {
                let rest = [&rows[..10 * index], &rows[10 * index + 10..]].concat();
                let change = libm::log(error(&rows) / error(&rest));
                assert!((it.excess / (1.0 - it.share) / change - 1.0).abs() < 0.03, "{power} {index}");
            }
        }
    }
}
