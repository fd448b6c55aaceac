//! Fits the equations' parameters. A free run of an oscillator has a local minimum for each slipped
//! cycle, so the fit is also approached through short horizons, and from further starts.

use super::drift::correlation_length;
use super::fitter::Fitter;
use super::model::Dynamics;
use crate::Result;
use crate::learner::Fit;
use crate::least_squares::{Point, Solution, Stop, descend, uncertainties};
use crate::linalg::mean_square;
use crate::method::calibrated::warning;
use crate::seed::Stream;

/// The approaches are compared on at most this many rows.
const COMPARED_ROWS: usize = 8192;
/// There are as many further starts as go into this many rows, within limits.
const ROWS_OF_STARTS: usize = 8192;
/// The integrator's tolerances for the last fit. The first that it can afford is taken.
const FINE: [f64; 2] = [1e-9, 1e-5];

/// The best of several approaches, at the rough tolerance.
pub(super) fn calibrate(all: &Fitter) -> Result<Dynamics> {
    let given = Dynamics::given(all.ode, all.substeps);
    if given.values.is_empty() {
        return all.states(&given).map(|_| given);
    }
    let fitter = &all.with_rows(all.rows.select(&(0..all.rows.len().min(COMPARED_ROWS)).collect::<Vec<_>>()));
    let growing = |start: Dynamics| {
        fitter
            .horizons(4 * given.values.len())
            .fold(start, |model, horizon| fitter.up_to(horizon).improve(model, 10))
    };
    let mut starts = vec![given.clone(), by_shooting(fitter, given.clone(), 1, 10), growing(given.clone())];
    let bounds = given.bounds(all.ode);
    for index in 0..(ROWS_OF_STARTS / fitter.rows.len()).clamp(1, 12) {
        let mut stream = Stream::new(0, "ode starts", index as u64);
        let moved = |(value, bounds): (&f64, &crate::least_squares::Bounds)| {
            let draw = stream.normal(0.0, 1.0);
            bounds.clamp(if *value == 0.0 { 0.1 * draw } else { value * libm::exp(draw) })
        };
        let start =
            Dynamics { values: given.values.iter().zip(&bounds).map(moved).collect(), ..given.clone() };
        starts.push(if index % 2 == 0 { by_shooting(fitter, start, 4, 8) } else { growing(start) });
    }
    let mut best = (f64::INFINITY, given.clone());
    for model in starts.into_iter().map(|start| fitter.improve(start, 25)) {
        // Of fits that tie, as mirrored solutions do, the one from the user's own start wins.
        let loss = all.loss(&model);
        if loss + 1e-9 < 0.999 * best.0 {
            best = (loss, model);
        }
    }
    all.cancel.check()?;
    all.states(&best.1)?;
    Ok(all.improve(best.1, 25))
}

/// Fits windows of growing length, from `shortest` samples on.
pub(super) fn by_shooting(fitter: &Fitter, start: Dynamics, shortest: usize, steps: usize) -> Dynamics {
    fitter.horizons(shortest).fold(start, |model, horizon| fitter.in_windows(horizon).improve(model, steps))
}

/// Refines a model without a network at the fine tolerance, and says how far its parameters can be trusted.
pub(super) fn finish(fitter: &Fitter, mut model: Dynamics) -> Fit<Dynamics> {
    let (ode, system) = (fitter.ode, model.system(fitter.ode));
    if model.values.is_empty() {
        return Fit::new(model);
    }
    let is_affordable =
        |&it: &f64| system.simulate(&model.values, &fitter.rows.inputs.x, fitter.stepping(it), false).is_ok();
    let tolerance = FINE.into_iter().find(is_affordable).unwrap_or(FINE[1]);
    let problem = fitter.problem(&model, &system, tolerance);
    let Solution { point, stop } = descend(&problem, model.values.clone(), &[], 100, 1e-9);
    model.values.clone_from(&point.values);

    // Each output has its own noise, which need not be in proportion to its spread.
    let residuals = fitter.residuals(&model);
    let noisy = (residuals.len() > 1).then(|| {
        let weights =
            residuals.iter().zip(&fitter.weights).map(|(it, weight)| mean_square(it).sqrt() * weight);
        let fitter = Fitter { weights: weights.collect(), ..fitter.clone() };
        Point::new(&fitter.problem(&model, &system, tolerance), model.values.clone())
    });
    let given = [&ode.given(), &model.values[ode.free.len()..]].concat();
    let (mut fitted, widening) = (model.estimates(ode), correlation_length(&residuals).sqrt());
    for (estimate, it) in
        fitted.iter_mut().zip(uncertainties(&point, noisy.as_ref(), &model.bounds(ode), &given))
    {
        estimate.standard_error = it.standard_error.map(|error| error * widening);
        (estimate.at_bound, estimate.identified) = (Some(it.at_bound), Some(it.identified));
    }
    // Where the integrator changes its steps, the error jumps by its tolerance. A fit ends on such a jump.
    let warning = warning(if stop == Stop::Stalled { Stop::Converged } else { stop });
    Fit { fitted, warning, ..Fit::new(model) }
}
