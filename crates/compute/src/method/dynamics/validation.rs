//! Folds of whole runs or, where there are few runs, of stretches of time.
//!
//! A fold hides targets and keeps all rows, so a held-out stretch is reached by a free run from its run's first row.

use super::fitter::Fitter;
use crate::data::rows::Rows;
use crate::data::split::deal;
use crate::seed::Stream;

pub(super) const FOLDS: usize = 4;
/// Fewer runs than folds are cut into this many stretches in all. The first is never held out, since
/// it alone tells where the states start that are not measured.
const STRETCHES: usize = 2 * FOLDS + 1;

pub(super) struct Fold<'a> {
    pub kept: Fitter<'a>,
    pub held_out: Fitter<'a>,
}

/// There are none if the rows are too few to hold any out.
pub(super) fn folds<'a>(fitter: &Fitter<'a>) -> Vec<Fold<'a>> {
    let (count, runs) = (fitter.rows.len(), runs(fitter));
    let mut stream = Stream::new(fitter.seed, "folds", 0);
    let held_out: Vec<Vec<usize>> = if runs.len() >= FOLDS && runs.iter().all(|run| 2 * run.len() <= count) {
        deal(&runs, FOLDS, &mut stream).into_iter().map(|fold| fold.held_out).collect()
    } else {
        let fold_of = |row: usize| (row * STRETCHES / count).checked_sub(1).map(|it| it % FOLDS);
        (0..FOLDS).map(|fold| (0..count).filter(|&row| fold_of(row) == Some(fold)).collect()).collect()
    };
    held_out.iter().filter_map(|held_out| fold(fitter, held_out)).collect()
}

/// Holds out the last third of each run. A stretch between two others is only interpolated, and so
/// cannot show whether a model drifts off beyond its data.
pub(super) fn ends<'a>(fitter: &Fitter<'a>) -> Option<Fold<'a>> {
    fold(
        fitter,
        &runs(fitter).iter().flat_map(|run| &run[(2 * run.len()).div_ceil(3)..]).copied().collect::<Vec<_>>(),
    )
}

/// The row numbers of each run.
fn runs(fitter: &Fitter) -> Vec<Vec<usize>> {
    let (rows, samples): (Vec<usize>, Vec<usize>) = fitter.samples().enumerate().unzip();
    rows.chunk_by(|_, &next| samples[next] > 0).map(<[usize]>::to_vec).collect()
}

fn fold<'a>(fitter: &Fitter<'a>, held_out: &[usize]) -> Option<Fold<'a>> {
    let [kept, held_out] = [true, false].map(|hides| {
        let mut masked = Rows::clone(&fitter.rows);
        let hidden = (0..masked.len()).filter(|row| held_out.binary_search(row).is_ok() == hides);
        hidden.for_each(|row| masked.y.row_mut(row).fill(f64::NAN));
        fitter.with_rows(masked)
    });
    (kept.targets() > 0 && held_out.targets() > 0).then_some(Fold { kept, held_out })
}
