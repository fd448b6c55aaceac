//! Free runs as a problem of least squares.

use std::cell::{Ref, RefCell};

use super::drift::Filter;
use super::fitter::{Fitter, ROUGH};
use super::model::Dynamics;
use crate::least_squares::{Bounds, Problem};
use crate::task::ode::{Stepping, System, Trace};

/// A trial step of a fit may make the equations this many times as costly to integrate as they were.
const STIFFENING: usize = 8;
const SPARE_STEPS: usize = 1000;
const BLOCK_HEIGHT: usize = 128;

pub(super) struct FreeRuns<'a> {
    fitter: &'a Fitter<'a>,
    system: &'a System,
    stepping: Stepping,
    bounds: Vec<Bounds>,
    /// The last values that were simulated, with their runs. A step that gains is linearised next.
    latest: RefCell<(Vec<f64>, Option<Trace>)>,
}

impl<'a> FreeRuns<'a> {
    pub fn new(fitter: &'a Fitter, model: &Dynamics, system: &'a System, tolerance: f64) -> Self {
        let mut stepping = fitter.stepping(tolerance);
        let start = system.simulate(&model.values, &fitter.rows.inputs.x, stepping, true).ok();
        // Wrong equations often fit best with one state infinitely fast. A search takes many fits in a row, and
        // each would go further that way, so all but the last, fine one are held near the given equations' cost.
        let limit = fitter.given_work.filter(|_| tolerance >= ROUGH);
        let limit =
            limit.map_or(usize::MAX, |it| (it.max(2.0) * (STIFFENING * fitter.rows.len()) as f64) as usize);
        let budget = |trace: &Trace| (STIFFENING * trace.work).min(limit).max(trace.work) + SPARE_STEPS;
        stepping.budget = start.as_ref().map_or(0, budget);
        let latest = RefCell::new((model.values.clone(), start));
        Self { fitter, system, stepping, bounds: model.bounds(fitter.ode), latest }
    }

    /// The weighted residuals of each output, without the cost of their derivatives.
    pub fn residuals(&self, values: &[f64]) -> Vec<Vec<f64>> {
        self.fitter.residuals_of(self.trace(values).as_ref().map(|it| &it.states))
    }

    fn trace(&self, values: &[f64]) -> Ref<'_, Option<Trace>> {
        if self.latest.borrow().0 != values {
            let trace = self.system.simulate(values, &self.fitter.rows.inputs.x, self.stepping, true);
            self.latest.replace((values.to_vec(), trace.ok()));
        }
        Ref::map(self.latest.borrow(), |it| &it.1)
    }
}

impl Problem for FreeRuns<'_> {
    fn bounds(&self) -> &[Bounds] {
        &self.bounds
    }

    fn linearise(&self, values: &[f64], take: &mut dyn FnMut(&mut [f64])) {
        let (Fitter { ode, rows, weights, cancel, .. }, count) = (self.fitter, values.len());
        let trace = self.trace(values);
        let Some(trace) = trace
            .as_ref()
            .filter(|it| !cancel.is_cancelled() && it.states.values().iter().all(|it| it.is_finite()))
        else {
            return take(&mut vec![f64::NAN; count + 1]);
        };
        let mut left = self.fitter.targets();
        let (mut block, mut filled) = (vec![0.0; BLOCK_HEIGHT * (count + 1)], 0);
        let mut add = |line: &[f64], weight: f64| {
            let height = left.min(BLOCK_HEIGHT);
            let cells = block[filled..].iter_mut().step_by(height);
            cells.zip(line).for_each(|(cell, value)| *cell = weight * value);
            filled += 1;
            if filled == height {
                take(&mut block[..height * (count + 1)]);
                (left, filled) = (left - height, 0);
            }
        };
        let mut filters: Vec<_> = weights.iter().map(|_| Filter::new(self.fitter.drift, count + 1)).collect();
        let mut line = vec![0.0; count + 1];
        self.system.sensitivities(values, &rows.inputs.x, trace, |row, slopes| {
            for (output, filter) in filters.iter_mut().enumerate() {
                let (state, target) = (ode.measured[output], rows.y.row(row)[output]);
                filter.advance(self.fitter.restarts(row, output));
                if !target.is_nan() {
                    line[..count].copy_from_slice(&slopes[state * count..][..count]);
                    line[count] = trace.states.row(row)[state] - target;
                    filter.whiten(&mut line);
                    add(&line, weights[output]);
                }
            }
        });
    }
}
