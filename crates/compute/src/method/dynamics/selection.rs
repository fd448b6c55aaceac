//! Floating forward selection of terms: the training rows propose each one, and held-out free runs decide.

use super::drift::redundancy;
use super::fitter::Fitter;
use super::model::Dynamics;
use super::screen::promising;
use super::validation::{Fold, Validated};
use crate::linalg::mean;

const MOST_TERMS: usize = 6;
const MOST_ROUNDS: usize = 10;
/// In each round this many candidates are fitted, and the best few of them are validated.
const FITTED: usize = 8;
const VALIDATED: usize = 3;
/// A term must bring the held-out loss under this share of what it was. It is the best of many that
/// were ranked on all the training rows, so a small gain may be luck.
pub(super) const GAIN: f64 = 0.85;
/// The best of a hundred useless terms still lowers the deviance by about this much.
const CHANCE_DEVIANCE: f64 = 8.0;
/// A term is validated only if it lowers the deviance of the training rows by this much.
const LEAST_DEVIANCE: f64 = 12.0;
/// A loss this small is the integrator's own at the rough tolerance.
const NEGLIGIBLE: f64 = 1e-9;

/// Whether there is anything left to learn, and enough measurements to learn it from.
pub(super) fn can_grow(fitter: &Fitter, from: &Validated) -> bool {
    4 * (from.model.values.len() + 1) <= fitter.targets() && mean(&from.losses) > NEGLIGIBLE
}

/// The held-out loss, raised by what each term must gain. That is more where few residuals are independent.
pub(super) fn penalised(fitter: &Fitter, Validated { model, drift, losses, .. }: &Validated) -> f64 {
    let independent = fitter.targets() as f64 / redundancy(&fitter.with_drift(*drift).residuals(model));
    let gain = GAIN.min(libm::exp(-CHANCE_DEVIANCE / independent));
    model.terms.iter().fold(mean(losses), |loss, _| loss / gain)
}

/// The best model on a path that adds one term at a time to `current`, if it beats the `calibrated` equations.
/// Some terms gain only together, so the path goes on for as long as the training rows gain.
pub(super) fn with_terms(
    fitter: &Fitter,
    folds: &[Fold],
    mut current: Validated,
    calibrated: &Validated,
) -> Validated {
    let mut best = calibrated.clone();
    for _ in 0..MOST_ROUNDS {
        if current.model.terms.len() == MOST_TERMS || !can_grow(fitter, &current) {
            break;
        }
        let Some(longer) = with_best_term(fitter, folds, &current.model) else { break };
        current = pruned(fitter, folds, longer);
        if penalised(fitter, &current) + NEGLIGIBLE < penalised(fitter, &best)
            && current.wins_most_folds(&best)
        {
            best = current.clone();
        }
    }
    best
}

fn with_best_term(fitter: &Fitter, folds: &[Fold], model: &Dynamics) -> Option<Validated> {
    let fitted = fitter.parallel.map(promising(fitter, model, FITTED), |start| fitter.improve(start, 15));
    let mut fitted: Vec<(f64, Dynamics)> =
        fitted.into_iter().map(|model| (fitter.loss(&model), model)).collect();
    fitted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let allowed = fitter.loss(model) * GAIN.sqrt().min(libm::exp(-LEAST_DEVIANCE / fitter.targets() as f64));
    let hopeful = fitted.into_iter().take(VALIDATED).filter(|(loss, _)| *loss < allowed);
    let validated = hopeful.map(|(_, model)| Validated::new(fitter, fitter.improve(model, 25), folds));
    // A term with a threshold or a width can mimic a plain one, so it must be clearly better.
    let score = |it: &Validated| {
        mean(&it.losses) * (1.0 + 0.05 * (it.model.values.len() - model.values.len()) as f64)
    };
    validated.min_by(|a, b| score(a).total_cmp(&score(b)))
}

/// Drops the terms that later ones have made needless.
fn pruned(fitter: &Fitter, folds: &[Fold], mut best: Validated) -> Validated {
    for at in (0..best.model.terms.len().saturating_sub(1)).rev() {
        let (mut model, offsets) = (best.model.clone(), best.model.offsets(fitter.ode));
        model.terms.remove(at);
        model.values.drain(offsets[at]..offsets[at + 1]);
        let model = fitter.improve(model, 25);
        if GAIN * fitter.loss(&model) > fitter.loss(&best.model) + NEGLIGIBLE {
            continue;
        }
        let shorter = Validated::new(fitter, model, folds);
        if GAIN.sqrt() * mean(&shorter.losses) <= mean(&best.losses) + NEGLIGIBLE {
            best = shorter;
        }
    }
    best
}
