//! Chooses by held-out free runs among the fitted equations, those with a few terms added, and a network on top.

use super::calibrate::{calibrate, finish};
use super::drift::correlation_length;
use super::fitter::Fitter;
use super::model::{Dynamics, Ensemble};
use super::selection::{GAIN, can_grow, penalised, with_terms};
use super::validation::{FOLDS, Fold, Validated, folds};
use super::{Training, layers, train};
use crate::Result;
use crate::learner::Fit;
use crate::net::architecture::{Architecture, Op};

/// A network must bring the held-out loss under this share of what it was.
const NETWORK_GAIN: f64 = 0.8;
const FEWEST_FOR_NETWORK: usize = 150;

pub(super) fn fit(fitter: &Fitter) -> Result<Fit<Ensemble>> {
    let ode = fitter.ode;
    if !ode.has_physics {
        let architecture = layers::one_layer(&[Op::Fc]);
        layers::check_size(ode, &architecture, Training::DEFAULT.hidden)?;
        let members = train::ensemble(fitter, &train::base(fitter, false)?, &architecture, Training::DEFAULT);
        return Ok(Fit {
            choice: Some("a network for the derivatives".into()),
            ..Ensemble::fit(ode, members)
        });
    }
    let calibrated = calibrate(fitter)?;
    let drifting = fitter.with_drift_of(&calibrated);
    let folds = folds(&drifting);
    let calibrated = Validated::new(fitter, calibrated, &folds);
    let (best, base) = if folds.len() < FOLDS {
        (calibrated.clone(), None)
    } else {
        let best = best_terms(fitter, &drifting, &folds, &calibrated)?;
        let base = base_of_network(fitter, &folds, &best, &calibrated).cloned();
        (best, base)
    };
    let fit = match base {
        Some(base) => Ensemble::fit(ode, train::ensemble(fitter, &base, &residual(), Training::DEFAULT)),
        None => finish(fitter, best.model).map(Ensemble::of),
    };
    Ok(Fit { choice: Some(describe(fitter, &fit.model.members[0])), ..fit })
}

/// Plain least squares finds what shapes the whole run. Where disturbances pile up it fits those instead, and
/// only a fit that allows for their drift sees the physics. So terms are sought both ways.
fn best_terms(
    fitter: &Fitter,
    drifting: &Fitter,
    folds: &[Fold],
    calibrated: &Validated,
) -> Result<Validated> {
    let plain = with_terms(fitter, folds, calibrated.clone(), calibrated);
    fitter.cancel.check()?;
    if drifting.drift == 0.0 {
        return Ok(plain);
    }
    let start = Validated::new(drifting, calibrate(drifting)?, folds);
    let other = with_terms(drifting, folds, start, calibrated);
    // Whichever way found the terms, free runs are best served by plain least squares.
    Ok(match penalised(fitter, &other) < penalised(fitter, &plain) {
        true => Validated::new(fitter, fitter.improve(other.model, 25), folds),
        false => plain,
    })
}

fn residual() -> Architecture {
    layers::one_layer(&[Op::Fc, Op::Skip])
}

/// The model on which a residual network beats `best`, if there is one. The terms stay under the network
/// only if they still gain there.
fn base_of_network<'a>(
    fitter: &Fitter,
    folds: &[Fold],
    best: &'a Validated,
    calibrated: &'a Validated,
) -> Option<&'a Dynamics> {
    layers::check_size(fitter.ode, &residual(), Training::DEFAULT.hidden).ok()?;
    // Missing physics leaves residuals that drift. Without any drift, they are the sensor's noise.
    let has_pattern = correlation_length(&fitter.residuals(&best.model)) >= 1.5;
    if !(has_pattern && can_grow(fitter, best) && fitter.targets() >= FEWEST_FOR_NETWORK) {
        return None;
    }
    let on_terms = network_loss(folds, best, best);
    let bare = if best.model.terms.is_empty() { None } else { network_loss(folds, calibrated, best) };
    match bare {
        Some(bare) if on_terms.is_none_or(|loss| loss >= GAIN * bare) => Some(&calibrated.model),
        _ => on_terms.map(|_| &best.model),
    }
}

/// The held-out loss of a network on `base`, if it gains enough on `rival`, and gains on most folds.
fn network_loss(folds: &[Fold], base: &Validated, rival: &Validated) -> Option<f64> {
    let (mut total, mut defeats) = (0.0, 0);
    for (at, fold) in folds.iter().enumerate() {
        let loss =
            fold.loss(&train::train(&fold.kept, &base.of_folds[at], &residual(), Training::DEFAULT, at));
        (total, defeats) = (total + loss, defeats + usize::from(loss >= rival.losses[at]));
        if 2 * defeats >= folds.len() || total >= NETWORK_GAIN * rival.losses.iter().sum::<f64>() {
            return None;
        }
    }
    Some(total)
}

/// Such as `the fitted equations, with d(speed)/dt = … - 3.9 * x^3`.
fn describe(fitter: &Fitter, model: &Dynamics) -> String {
    let (ode, offsets) = (fitter.ode, model.offsets(fitter.ode));
    let changed = ode.definition().equations.iter().enumerate().filter_map(|(state, (name, _))| {
        let own = model.terms.iter().zip(&offsets).filter(|(term, _)| term.state == state);
        let texts: Vec<String> = own.map(|(term, &offset)| term.text(ode, &model.values[offset..])).collect();
        (!texts.is_empty()).then(|| format!("d({name})/dt = … {}", texts.join(" ")))
    });
    let additions: Vec<String> =
        changed.chain(model.network.as_ref().map(|_| "a residual network".into())).collect();
    match additions.is_empty() {
        true => "the fitted equations".into(),
        false => format!("the fitted equations, with {}", additions.join("; ")),
    }
}
