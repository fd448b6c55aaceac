//! A trial's test error in parts, from which the report tells how much it owes to the test rows.

use physweep_compute::rows::Matrix;
use physweep_compute::task::Task;
use physweep_records::TestBlock;

/// The number of blocks is prime, so that a table which cycles through a few conditions has all of them in
/// each block.
const BLOCKS: u32 = 31;

/// `units` has each test row's group, or else its place in the file.
pub(super) fn test_blocks(
    task: &dyn Task,
    predicted: &Matrix,
    truth: &Matrix,
    units: &[u32],
) -> Vec<TestBlock> {
    let block = |row: usize| units[row] % BLOCKS;
    let has_target = |&row: &usize| truth.row(row).iter().any(|target| !target.is_nan());
    let mut rows: Vec<usize> = (0..units.len()).filter(has_target).collect();
    rows.sort_by_key(|&row| block(row));
    let error = |rows: &[usize]| task.error(&predicted.select(rows), &truth.select(rows));
    let parts = || rows.chunk_by(|&a, &b| block(a) == block(b));
    let part = |rows: &[usize], error| TestBlock { block: block(rows[0]), rows: rows.len() as u32, error };
    if parts().count() == 1 || task.output_errors(predicted, truth).len() < 2 {
        return parts().map(|rows| part(rows, error(rows))).collect();
    }
    // Several outputs are weighed by their spreads over the test rows, which a small block does not show.
    // Its error is then its jackknife pseudo-value, shifted so that the blocks' mean is the whole error.
    let (whole, count, mut start) = (error(&rows), rows.len() as f64, 0);
    let pseudo_value = |own: &[usize]| {
        let rest = [&rows[..start], &rows[start + own.len()..]].concat();
        start += own.len();
        part(own, (count * whole - rest.len() as f64 * error(&rest)) / own.len() as f64)
    };
    let mut blocks: Vec<TestBlock> = parts().map(pseudo_value).collect();
    let mean = blocks.iter().map(|it| f64::from(it.rows) * it.error).sum::<f64>() / count;
    blocks.iter_mut().for_each(|it| it.error += whole - mean);
    blocks
}
