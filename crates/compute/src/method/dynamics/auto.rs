//! Chooses by held-out free runs among the fitted equations, those with a few terms added, and a network on top.

use super::calibrate::{calibrate, finish};
use super::fitter::{Fitter, correlation_length};
use super::model::{Dynamics, Ensemble};
use super::screen::promising;
use super::validation::{FOLDS, Fold, ends, folds};
use super::{Training, network, train};
use crate::Result;
use crate::learner::Fit;
use crate::linalg::mean;
use crate::net::architecture::Op;

const MOST_TERMS: usize = 6;
const MOST_ROUNDS: usize = 10;
/// In each round this many candidates are fitted, and the best few of them are validated.
const FITTED: usize = 8;
const VALIDATED: usize = 3;
/// A term must bring the held-out loss under this share of what it was. It is the best of many that
/// were ranked on all the training rows, so a small gain may be luck.
const TERM_GAIN: f64 = 0.85;
/// Among few measurements, the best of a hundred useless terms still lowers the deviance by about 8.
const LEAST_DEVIANCE: f64 = 12.0;
/// The same share for a network. It is judged by one member, which is worse than the whole ensemble.
const NETWORK_GAIN: f64 = 0.8;
/// A network is given up as soon as it makes the held-out loss this many times as large.
const NETWORK_HARM: f64 = 1.5;
/// What the terms leave is harder to find, so the network trains for longer than that of `residual`.
const NETWORK_TRAINING: Training = Training { steps: 45, ..Training::DEFAULT };
const FEWEST_FOR_NETWORK: usize = 150;
/// A loss this small is the integrator's own at the rough tolerance.
const NEGLIGIBLE: f64 = 1e-9;

/// A model of all the training rows, and the same fitted to each fold with its held-out loss.
struct Validated {
    model: Dynamics,
    of_folds: Vec<Dynamics>,
    losses: Vec<f64>,
}

impl Validated {
    fn new(model: Dynamics, folds: &[Fold]) -> Self {
        let of_folds: Vec<_> = folds.iter().map(|fold| fold.kept.improve(model.clone(), 12)).collect();
        let losses = folds.iter().zip(&of_folds).map(|(fold, model)| fold.held_out.loss(model)).collect();
        Self { model, of_folds, losses }
    }

    /// Whether it gains enough on the whole, and gains on most folds.
    fn beats(&self, other: &Self) -> bool {
        let wins = self.losses.iter().zip(&other.losses).filter(|(own, other)| own < other).count();
        mean(&self.losses) + NEGLIGIBLE < TERM_GAIN * mean(&other.losses) && 2 * wins > self.losses.len()
    }
}

pub(super) fn fit(fitter: &Fitter) -> Result<Fit<Ensemble>> {
    let (ode, folds) = (fitter.ode, folds(fitter));
    if !ode.has_physics {
        let architecture = network::one_layer(&[Op::Fc]);
        network::check_size(ode, &architecture, Training::DEFAULT.hidden)?;
        let members = train::ensemble(fitter, &train::base(fitter, false)?, &architecture, Training::DEFAULT);
        return Ok(Fit {
            choice: Some("a network for the derivatives".into()),
            ..Ensemble::fit(ode, members)
        });
    }
    let mut best = Validated::new(calibrate(fitter)?, &folds);
    let mut path = vec![best.model.clone()];
    let can_grow = |best: &Validated| {
        folds.len() == FOLDS
            && 4 * (best.model.values.len() + 1) <= fitter.targets()
            && mean(&best.losses) > NEGLIGIBLE
    };
    // Floating forward selection: a term that later ones make needless gives its place to another.
    for _ in 0..MOST_ROUNDS {
        fitter.cancel.check()?;
        if best.model.terms.len() == MOST_TERMS || !can_grow(&best) {
            break;
        }
        match with_best_term(fitter, &folds, &best) {
            Some(better) => best = pruned(fitter, &folds, better),
            None => break,
        }
        path.push(best.model.clone());
    }
    // The terms are given back, from the last one on, while they harm the ends of the runs.
    let end = ends(fitter);
    let at_end = |model: &Dynamics| {
        end.as_ref().map_or(0.0, |end| end.held_out.loss(&end.kept.improve(model.clone(), 25)))
    };
    if path.len() > 1 {
        let allowed = at_end(&path[0]) + NEGLIGIBLE;
        let kept = (1..path.len()).rfind(|&at| at_end(&path[at]) <= allowed).unwrap_or(0);
        if kept + 1 < path.len() {
            best = Validated::new(path.swap_remove(kept), &folds);
        }
    }
    let with_network = can_grow(&best).then(|| with_network(fitter, &folds, end.as_ref()?, &best)).flatten();
    let fit = match with_network {
        Some(members) => Ensemble::fit(ode, members),
        None => finish(fitter, best.model).map(Ensemble::of),
    };
    Ok(Fit { choice: Some(describe(fitter, &fit.model.members[0])), ..fit })
}

fn with_best_term(fitter: &Fitter, folds: &[Fold], best: &Validated) -> Option<Validated> {
    let fitted = promising(fitter, &best.model, FITTED).into_iter().map(|start| fitter.improve(start, 15));
    let mut fitted: Vec<(f64, Dynamics)> = fitted.map(|model| (fitter.loss(&model), model)).collect();
    fitted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let before = fitter.loss(&best.model);
    let share = TERM_GAIN.sqrt().min(libm::exp(-LEAST_DEVIANCE / fitter.targets() as f64));
    let hopeful = fitted.into_iter().take(VALIDATED).filter(|(loss, _)| *loss < share * before);
    let validated = hopeful.map(|(_, model)| Validated::new(fitter.improve(model, 25), folds));
    // A term with a threshold or a width can mimic a plain one, so it must be clearly better.
    let score = |it: &Validated| {
        mean(&it.losses) * (1.0 + 0.05 * (it.model.values.len() - best.model.values.len()) as f64)
    };
    validated.filter(|it| it.beats(best)).min_by(|a, b| score(a).total_cmp(&score(b)))
}

/// Drops the terms that later ones have made needless.
fn pruned(fitter: &Fitter, folds: &[Fold], mut best: Validated) -> Validated {
    for at in (0..best.model.terms.len().saturating_sub(1)).rev() {
        let (mut model, offsets) = (best.model.clone(), best.model.offsets(fitter.ode));
        model.terms.remove(at);
        model.values.drain(offsets[at]..offsets[at + 1]);
        let model = fitter.improve(model, 25);
        if TERM_GAIN * fitter.loss(&model) > fitter.loss(&best.model) + NEGLIGIBLE {
            continue;
        }
        let shorter = Validated::new(model, folds);
        if TERM_GAIN.sqrt() * mean(&shorter.losses) <= mean(&best.losses) + NEGLIGIBLE {
            best = shorter;
        }
    }
    best
}

/// A residual network, if it gains on most folds and does no harm at the ends of the runs.
fn with_network(fitter: &Fitter, folds: &[Fold], end: &Fold, best: &Validated) -> Option<Vec<Dynamics>> {
    let (architecture, training) = (network::one_layer(&[Op::Fc, Op::Skip]), NETWORK_TRAINING);
    network::check_size(fitter.ode, &architecture, training.hidden).ok()?;
    // Missing physics leaves residuals that drift. Without any drift, they are the sensor's noise.
    if fitter.targets() < FEWEST_FOR_NETWORK || correlation_length(&fitter.residuals(&best.model)) < 1.5 {
        return None;
    }
    let mut losses = Vec::new();
    for (member, (fold, base)) in folds.iter().zip(&best.of_folds).enumerate() {
        losses.push(fold.held_out.loss(&train::train(&fold.kept, base, &architecture, training, member)));
        let defeats = losses.iter().zip(&best.losses).filter(|(own, other)| own >= other).count();
        if 2 * defeats >= FOLDS || mean(&losses) > NETWORK_HARM * mean(&best.losses[..losses.len()]) {
            return None;
        }
    }
    if mean(&losses) >= NETWORK_GAIN * mean(&best.losses) {
        return None;
    }
    let base = end.kept.improve(best.model.clone(), 25);
    let at_end = end.held_out.loss(&train::train(&end.kept, &base, &architecture, training, FOLDS));
    (at_end <= end.held_out.loss(&base))
        .then(|| train::ensemble(fitter, &best.model, &architecture, training))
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
