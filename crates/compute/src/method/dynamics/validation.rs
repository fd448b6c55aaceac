//! Folds of whole runs or, where there are few runs, of stretches of time.
//!
//! A fold hides targets and keeps all rows, so that the states which are not measured can run on. A measured
//! state starts anew after each hidden stretch. Otherwise the later rows would tell the fit where the stretch ends.

use super::fitter::Fitter;
use super::model::Dynamics;
use crate::data::rows::Rows;
use crate::data::split::deal;
use crate::seed::Stream;

pub(super) const FOLDS: usize = 4;
/// Fewer runs than folds are cut into this many stretches in all. The first is never held out, since
/// it alone tells where the states start that are not measured.
const STRETCHES: usize = 2 * FOLDS + 1;

pub(super) struct Fold<'a> {
    pub kept: Fitter<'a>,
    held_out: Fitter<'a>,
}

impl Fold<'_> {
    /// The geometric mean of the held-out loss with and without drift. The plain loss is what users are
    /// scored on, but a few slow disturbances can decide it. The other rests on every sample.
    pub fn loss(&self, model: &Dynamics) -> f64 {
        let states = self.held_out.states(model).ok();
        let [plain, whitened] =
            [0.0, self.held_out.drift].map(|drift| self.held_out.with_drift(drift).loss_of(states.as_ref()));
        (plain * whitened).sqrt()
    }
}

/// A model of all the training rows, and the same fitted to each fold with its held-out loss.
#[derive(Clone)]
pub(super) struct Validated {
    pub model: Dynamics,
    /// The drift that its fits allowed for.
    pub drift: f64,
    pub of_folds: Vec<Dynamics>,
    pub losses: Vec<f64>,
}

impl Validated {
    pub fn new(&Fitter { drift, parallel, .. }: &Fitter, model: Dynamics, folds: &[Fold]) -> Self {
        let refit = |fold: &Fold| fold.kept.with_drift(drift).improve(model.clone(), 12);
        let of_folds = parallel.map(folds, refit);
        let losses = folds.iter().zip(&of_folds).map(|(fold, model)| fold.loss(model)).collect();
        Self { model, drift, of_folds, losses }
    }

    pub fn wins_most_folds(&self, other: &Self) -> bool {
        2 * self.losses.iter().zip(&other.losses).filter(|(own, other)| own < other).count()
            > self.losses.len()
    }
}

/// After the [`FOLDS`] comes one that holds out the last third of each run, which shows whether a model strays
/// beyond its data. There are none if the rows are too few to hold any out.
pub(super) fn folds<'a>(fitter: &Fitter<'a>) -> Vec<Fold<'a>> {
    let (count, runs) = (fitter.rows.len(), runs(fitter));
    let mut stream = Stream::new(fitter.seed, "folds", 0);
    let held_out: Vec<Vec<usize>> = if runs.len() >= FOLDS && runs.iter().all(|run| 2 * run.len() <= count) {
        deal(&runs, FOLDS, &mut stream).into_iter().map(|fold| fold.held_out).collect()
    } else {
        let fold_of = |row: usize| (row * STRETCHES / count).checked_sub(1).map(|it| it % FOLDS);
        (0..FOLDS).map(|fold| (0..count).filter(|&row| fold_of(row) == Some(fold)).collect()).collect()
    };
    let ends = runs.iter().flat_map(|run| &run[(2 * run.len()).div_ceil(3)..]).copied().collect();
    held_out.iter().chain([&ends]).filter_map(|held_out| fold(fitter, held_out)).collect()
}

/// The row numbers of each run.
fn runs(fitter: &Fitter) -> Vec<Vec<usize>> {
    let (rows, samples): (Vec<usize>, Vec<usize>) = fitter.samples().enumerate().unzip();
    rows.chunk_by(|_, &next| samples[next] > 0).map(<[usize]>::to_vec).collect()
}

fn fold<'a>(fitter: &Fitter<'a>, held_out: &[usize]) -> Option<Fold<'a>> {
    let [kept, held_out] =
        [true, false].map(|hides| without(fitter, |row| held_out.binary_search(&row).is_ok() == hides));
    (kept.targets() > 0 && held_out.targets() > 0)
        .then_some(Fold { kept: Fitter { drift: 0.0, ..kept }, held_out })
}

fn without<'a>(fitter: &Fitter<'a>, is_hidden: impl Fn(usize) -> bool) -> Fitter<'a> {
    let mut rows = Rows::clone(&fitter.rows);
    for (output, start) in fitter.ode.start_columns().enumerate() {
        let mut must_restart = false;
        for (row, sample) in fitter.samples().enumerate() {
            let target = &mut rows.y.row_mut(row)[output];
            if sample == 0 {
                must_restart = false;
            } else if is_hidden(row) {
                (*target, must_restart) = (f64::NAN, true);
            } else if must_restart && !target.is_nan() {
                (rows.inputs.x.row_mut(row)[start], *target, must_restart) = (*target, f64::NAN, false);
            }
        }
    }
    fitter.with_rows(rows)
}
