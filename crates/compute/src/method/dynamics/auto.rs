//! Chooses by held-out free runs among the fitted equations, those with a few terms added, and a network on top.

use super::calibrate::{calibrate, finish};
use super::fitter::{Fitter, correlation_length};
use super::model::Dynamics;
use super::screen::promising;
use super::validation::{FOLDS, Fold, folds};
use super::{Training, network, train};
use crate::Result;
use crate::learner::Fit;
use crate::linalg::mean;
use crate::net::architecture::{Architecture, Op};

const MOST_TERMS: usize = 6;
/// In each round this many candidates are fitted, and the best few of them are validated.
const FITTED: usize = 8;
const VALIDATED: usize = 3;
/// A term must bring the held-out loss under this share of what it was. It is the best of many that
/// were ranked on all the training rows, so a small gain may be luck.
const TERM_GAIN: f64 = 0.85;
/// The same for a network, which is far less safe beyond the training runs.
const NETWORK_GAIN: f64 = 0.6;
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

pub(super) fn fit(fitter: &Fitter) -> Result<Fit<Dynamics>> {
    let (ode, folds) = (fitter.ode, folds(fitter));
    if !ode.has_physics {
        let architecture = Architecture::two_layers(&[Op::Fc]);
        network::check_size(ode, &architecture, Training::DEFAULT.hidden)?;
        let model = train::train(fitter, &train::base(fitter, false)?, &architecture, Training::DEFAULT);
        return Ok(Fit { choice: Some("a network for the derivatives".into()), ..Fit::new(model) });
    }
    let mut best = Validated::new(calibrate(fitter)?, &folds);
    let targets = fitter.rows.y.values().iter().filter(|it| !it.is_nan()).count();
    let can_grow = |best: &Validated| {
        folds.len() == FOLDS
            && 4 * (best.model.values.len() + 1) <= targets
            && mean(&best.losses) > NEGLIGIBLE
    };
    while best.model.terms.len() < MOST_TERMS && can_grow(&best) {
        fitter.cancel.check()?;
        match with_best_term(fitter, &folds, &best) {
            Some(better) => best = better,
            None => break,
        }
    }
    let best = pruned(fitter, &folds, best);
    let with_network = can_grow(&best).then(|| with_network(fitter, &folds, &best)).flatten();
    let fit = match with_network {
        Some(model) => Fit { fitted: model.estimates(ode), ..Fit::new(model) },
        None => finish(fitter, best.model),
    };
    Ok(Fit { choice: Some(describe(fitter, &fit.model)), ..fit })
}

fn with_best_term(fitter: &Fitter, folds: &[Fold], best: &Validated) -> Option<Validated> {
    let fitted = promising(fitter, &best.model, FITTED).into_iter().map(|start| fitter.improve(start, 15));
    let mut fitted: Vec<(f64, Dynamics)> = fitted.map(|model| (fitter.loss(&model), model)).collect();
    fitted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let before = fitter.loss(&best.model);
    let hopeful = fitted.into_iter().take(VALIDATED).filter(|(loss, _)| *loss < TERM_GAIN.sqrt() * before);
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
        let shorter = Validated::new(fitter.improve(model, 25), folds);
        if TERM_GAIN.sqrt() * mean(&shorter.losses) <= mean(&best.losses) + NEGLIGIBLE {
            best = shorter;
        }
    }
    best
}

/// A residual network, if it gains on every fold. It is given up at the first fold where it does not.
fn with_network(fitter: &Fitter, folds: &[Fold], best: &Validated) -> Option<Dynamics> {
    let architecture = Architecture::two_layers(&[Op::Fc, Op::Skip]);
    network::check_size(fitter.ode, &architecture, Training::DEFAULT.hidden).ok()?;
    // Missing physics leaves residuals that drift. Without any drift, they are the sensor's noise.
    if correlation_length(&fitter.residuals(&best.model)) < 1.5 {
        return None;
    }
    let (brief, mut losses) = (Training { steps: 30, ..Training::DEFAULT }, Vec::new());
    for (fold, base) in folds.iter().zip(&best.of_folds) {
        losses.push(fold.held_out.loss(&train::train(&fold.kept, base, &architecture, brief)));
        let before = &best.losses[..losses.len()];
        if losses.last() >= before.last() || mean(&losses) >= NETWORK_GAIN * mean(before) {
            return None;
        }
    }
    Some(train::train(fitter, &best.model, &architecture, Training::DEFAULT))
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
