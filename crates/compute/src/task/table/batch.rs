//! Runs a formula on a network's single-precision batches, without allocating.

use crate::formula::Program;
use crate::kernel::Block;

/// The scratch columns that `program` needs: two of `f32` hold one of `f64`.
pub(super) fn scratch(program: &Program) -> usize {
    2 * program.nodes().len()
}

/// Runs a stage whose variables are the columns of `blocks`, one block after another.
pub(super) fn run<'a>(
    program: &'a Program,
    stage: usize,
    blocks: &[&Block],
    scratch: &'a mut Block,
) -> impl Iterator<Item = &'a [f64]> {
    let memory = bytemuck::cast_slice_mut(scratch.values_mut());
    program.run(stage, blocks[0].stride(), memory, move |mut variable, column| {
        for block in blocks {
            if variable < block.width() {
                column.iter_mut().zip(block.column(variable)).for_each(|(wide, &value)| *wide = value.into());
                return;
            }
            variable -= block.width();
        }
    })
}

/// Overwrites `block` with `columns`.
pub(super) fn store<'a>(columns: impl Iterator<Item = &'a [f64]>, block: &mut Block) {
    for (index, column) in columns.enumerate() {
        block.column_mut(index).iter_mut().zip(column).for_each(|(narrow, &value)| *narrow = value as f32);
    }
}
