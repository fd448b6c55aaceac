//! Free runs. Between two samples, steps are halved and doubled to keep each one's error within a tolerance.

use super::tape::Tape;
use super::{SAMPLE, System, TIME};
use crate::data::rows::Matrix;
use crate::{ComputeError, Result};

/// The shortest step is the time between two samples over this. It is taken whatever its error, so
/// that a jump in a derivative can be crossed.
const FINEST: u64 = 1 << 40;
/// A prediction takes the first of these that it can afford. The second lets dry friction stick.
const TOLERANCES: [f64; 2] = [1e-9, 1e-5];
/// A run may take this many steps for each sample so far, and [`SPARE_STEPS`] more.
const STEPS_A_SAMPLE: usize = 1000;
const SPARE_STEPS: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stepping {
    /// A step's error, as a share of the range that its state has covered so far.
    pub tolerance: f64,
    /// A fixed number of steps between samples, in place of the tolerance.
    pub substeps: Option<usize>,
    /// The most steps for all runs together.
    pub budget: usize,
}

impl Stepping {
    pub fn new(tolerance: f64, substeps: Option<usize>) -> Self {
        Self { tolerance, substeps, budget: usize::MAX }
    }
}

pub(crate) struct Trace {
    /// The states as they arrive at each row. They are NaN from where a run ceases to be finite.
    pub states: Matrix,
    /// How many steps were tried.
    pub work: usize,
    /// For each step, the states at its start, its length, its time and the row that it leaves from.
    pub(super) steps: Vec<f64>,
}

/// Whether a simulation starts from `[initial]` on this row.
pub(super) fn begins_run(x: &Matrix, row: usize) -> bool {
    row == 0 || x.row(row)[SAMPLE] == 0.0
}

impl System {
    /// The outputs of a free run for each row.
    pub fn predict(&self, values: &[f64], x: &Matrix, substeps: Option<usize>) -> Result<Matrix> {
        let [tight, loose] =
            TOLERANCES.map(|it| move || self.simulate(values, x, Stepping::new(it, substeps), false));
        let states = tight().or_else(|_| loose())?.states;
        let mut outputs = Matrix::zeros(x.height(), self.measured.len());
        for row in 0..x.height() {
            let mut current = states.row(row).to_vec();
            self.restarts(x, row).for_each(|(state, value)| current[state] = value);
            outputs.row_mut(row).iter_mut().zip(&self.measured).for_each(|(to, &state)| *to = current[state]);
        }
        Ok(outputs)
    }

    /// The measured states that start anew from this row in the middle of a run, with their values.
    pub(super) fn restarts<'a>(
        &'a self,
        x: &'a Matrix,
        row: usize,
    ) -> impl Iterator<Item = (usize, f64)> + 'a {
        let starts =
            self.measured.iter().copied().zip(x.row(row)[self.start_columns.clone()].iter().copied());
        starts.filter(move |(_, value)| !value.is_nan() && !begins_run(x, row))
    }

    /// It fails only where the equations take too many steps. The steps are kept if `records` is set.
    pub fn simulate(&self, values: &[f64], x: &Matrix, stepping: Stepping, records: bool) -> Result<Trace> {
        let (count, variables) = (self.states, self.variables());
        let [mut start, mut step] = self.programs().map(|program| Tape::new(program, variables));
        for tape in [&mut start, &mut step] {
            tape.memory[variables - values.len()..variables].copy_from_slice(values);
        }
        let mut trace = Trace { states: Matrix::zeros(x.height(), count), work: 0, steps: Vec::new() };
        let (mut states, mut next) = (vec![0.0; count], vec![0.0; 2 * count]);
        let (mut ranges, mut stride, mut allowed) = (Vec::new(), FINEST, 0);
        for row in 0..x.height() {
            if begins_run(x, row) {
                start.memory[count + 1..][..self.width].copy_from_slice(x.row(row));
                start.run(&mut states);
                ranges = states.iter().map(|&value| [value; 2]).collect();
                (stride, allowed) = (FINEST, trace.work + SPARE_STEPS);
            } else {
                let (from, interval) = (x.row(row - 1)[TIME], x.row(row)[TIME] - x.row(row - 1)[TIME]);
                step.memory[count + 1..][..self.width].copy_from_slice(x.row(row - 1));
                allowed += STEPS_A_SAMPLE;
                // Time is counted in whole parts of the interval, so that the last step ends on the sample.
                let (mut done, parts) = (0, stepping.substeps.map_or(FINEST, |substeps| substeps as u64));
                stride = if stepping.substeps.is_some() { 1 } else { stride };
                while done < parts && interval > 0.0 && states.iter().all(|it| it.is_finite()) {
                    trace.work += 1;
                    if stepping.substeps.is_none() && trace.work > allowed.min(stepping.budget) {
                        return Err(too_stiff(from));
                    }
                    let [length, elapsed] = [stride, done].map(|it| interval * (it as f64 / parts as f64));
                    step.memory[..count].copy_from_slice(&states);
                    (step.memory[count], step.memory[count + 1 + TIME]) = (length, from + elapsed);
                    step.run(&mut next);
                    let excess = largest_error(&next, &ranges) / stepping.tolerance;
                    if excess > 1.0 && stride > 1 {
                        stride /= 2;
                        continue;
                    }
                    if records {
                        trace.steps.extend(states.iter().chain(&[length, from + elapsed, (row - 1) as f64]));
                    }
                    states.copy_from_slice(&next[..count]);
                    for ([low, high], &value) in ranges.iter_mut().zip(&states) {
                        (*low, *high) = (low.min(value), high.max(value));
                    }
                    done += stride;
                    // The error grows as the fifth power of the step.
                    if stepping.substeps.is_none()
                        && excess < 0.025
                        && stride < FINEST
                        && done % (2 * stride) == 0
                    {
                        stride *= 2;
                    }
                }
            }
            if !states.iter().all(|it| it.is_finite()) {
                states.fill(f64::NAN);
            }
            trace.states.row_mut(row).copy_from_slice(&states);
            self.restarts(x, row).for_each(|(state, value)| states[state] = value);
        }
        Ok(trace)
    }
}

/// The largest of a step's errors, each relative to its state's range. `step` has the states and then the errors.
fn largest_error(step: &[f64], ranges: &[[f64; 2]]) -> f64 {
    let (states, errors) = step.split_at(ranges.len());
    let relative = |((&value, error), [low, high]): ((&f64, &f64), &[f64; 2])| {
        // A state that has hardly moved still has the rounding errors of its size.
        let range = high.max(value) - low.min(value) + 1e-4 * value.abs() + f64::MIN_POSITIVE;
        if (value + error).is_finite() { error.abs() / range } else { f64::INFINITY }
    };
    states.iter().zip(errors).zip(ranges).map(relative).fold(0.0, f64::max)
}

fn too_stiff(time: f64) -> ComputeError {
    ComputeError(format!(
        "the equations are too stiff to integrate: near the time {time}, they need more than {STEPS_A_SAMPLE} steps \
         between samples to converge. Replace the fastest state by its equilibrium, or smooth a jump such as \
         sign(v) to tanh(v / width)"
    ))
}
