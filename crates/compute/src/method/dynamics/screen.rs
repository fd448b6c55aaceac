//! Ranks candidate terms without fitting them, by the score test: what a Gauss–Newton step would gain
//! with each one added.

use super::fitter::{Fitter, ROUGH};
use super::model::Dynamics;
use super::term::{Candidate, ceilings, library};
use crate::least_squares::Problem;
use crate::linalg::{Triangle, dot, highest, quantile};
use crate::task::ode::TIME;

/// This many candidates share one simulation.
const AT_ONCE: usize = 24;

/// The model with each of the `count` most promising terms added, and with each ceiling that it lacks.
pub(super) fn promising(fitter: &Fitter, model: &Dynamics, count: usize) -> Vec<Dynamics> {
    let Ok(states) = fitter.states(model) else { return Vec::new() };
    let times: Vec<f64> = fitter.rows.inputs.x.column(TIME).collect();
    let mut intervals: Vec<f64> = times.windows(2).map(|it| it[1] - it[0]).filter(|&it| it > 0.0).collect();
    if intervals.is_empty() {
        return Vec::new();
    }
    let interval = quantile(&mut intervals, 0.5);
    let candidates = library(
        fitter.ode,
        &states.beside(&fitter.rows.inputs.x.columns(fitter.ode.input_columns())),
        interval,
    );
    let gains: Vec<f64> = candidates.chunks(AT_ONCE).flat_map(|some| gains(fitter, model, some)).collect();
    let mut chosen: Vec<&Candidate> = Vec::new();
    for at in highest(&gains, gains.len()) {
        // A fit moves a threshold or a width, so one start of each shape is enough.
        if chosen.len() < count && gains[at] > 0.0 && chosen.iter().all(|it| it.0 != candidates[at].0) {
            chosen.push(&candidates[at]);
        }
    }
    let mut abrupt = ceilings(fitter.ode, &states, interval);
    abrupt.retain(|(term, _)| !model.terms.contains(term));
    chosen.into_iter().chain(&abrupt).map(|(term, values)| model.with_term(term.clone(), values)).collect()
}

fn gains(fitter: &Fitter, model: &Dynamics, candidates: &[Candidate]) -> Vec<f64> {
    let all =
        candidates.iter().fold(model.clone(), |all, (term, values)| all.with_term(term.clone(), values));
    let (system, size, known) = (all.system(fitter.ode), all.values.len() + 1, model.values.len());
    let mut factor = Triangle::zeros(size);
    fitter.problem(&all, &system, ROUGH).linearise(&all.values, &mut |block| factor.absorb(block));
    // Under the rows of the model's own values is what they cannot explain of each later column.
    let unexplained = |column: usize| factor.column(column).skip(known).collect::<Vec<_>>();
    let residuals = unexplained(size - 1);
    let gain = |&column: &usize| {
        let (own, whole) = (unexplained(column), factor.column(column).map(|it| it * it).sum::<f64>());
        let (along, squares) = (dot(&own, &residuals), dot(&own, &own));
        if squares > 1e-10 * whole { along * along / squares } else { 0.0 }
    };
    all.offsets(fitter.ode)[model.terms.len()..all.terms.len()].iter().map(gain).collect()
}
