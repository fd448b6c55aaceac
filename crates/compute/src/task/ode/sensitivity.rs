//! The exact derivatives of a free run by its values: forward sensitivities of the steps as they were taken.
//!
//! Once the states are known, the steps no longer wait for each other, so their Jacobians are
//! computed many at a time.

use super::integrate::begins_run;
use super::tape::Tape;
use super::{System, TIME, Trace};
use crate::data::rows::Matrix;
use crate::linalg::add_scaled;

const STEPS_AT_ONCE: usize = 32;

impl System {
    /// Hands `take` each row's number and the derivatives of its states, as `[state][value]`.
    pub fn sensitivities(
        &self,
        values: &[f64],
        x: &Matrix,
        trace: &Trace,
        mut take: impl FnMut(usize, &[f64]),
    ) {
        let (states, count, variables) = (self.states, values.len(), self.variables());
        let ([of_start, of_step], span) = (self.derivatives(), states + count);
        let mut start = Tape::new(of_start, variables);
        start.memory[variables - count..variables].copy_from_slice(values);
        let (mut current, mut next) = (vec![0.0; states * count], vec![0.0; states * count]);
        let mut memory = vec![0.0; of_step.nodes().len() * STEPS_AT_ONCE];
        let (mut jacobians, mut at_start) =
            (vec![0.0; STEPS_AT_ONCE * states * span], vec![0.0; states * span]);
        let steps: Vec<&[f64]> = trace.steps.chunks_exact(states + 3).collect();
        let row_of = |step: &[f64]| step[states + 2] as usize;
        let mut taken = 0;
        for row in 0..x.height() {
            if begins_run(x, row) {
                start.memory[states + 1..][..self.width].copy_from_slice(x.row(row));
                start.run(&mut at_start);
                current = at_start.chunks(span).flat_map(|it| &it[states..]).copied().map(finite).collect();
            }
            while steps.get(taken).is_some_and(|step| row_of(step) < row) {
                if taken % STEPS_AT_ONCE == 0 {
                    let chunk = &steps[taken..steps.len().min(taken + STEPS_AT_ONCE)];
                    let columns = of_step.run(0, chunk.len(), &mut memory, |variable, column| {
                        let cells = column.iter_mut().zip(chunk);
                        match variable.checked_sub(states + 1) {
                            None => cells.for_each(|(cell, step)| *cell = step[variable]),
                            Some(TIME) => cells.for_each(|(cell, step)| *cell = step[states + 1]),
                            Some(at) if at < self.width => {
                                cells.for_each(|(cell, step)| *cell = x.row(row_of(step))[at])
                            }
                            Some(at) => column.fill(values[at - self.width]),
                        }
                    });
                    for (entry, column) in columns.enumerate() {
                        let cells = jacobians[entry..].iter_mut().step_by(states * span);
                        cells.zip(column).for_each(|(cell, &slope)| *cell = finite(slope));
                    }
                }
                let jacobian = &jacobians[taken % STEPS_AT_ONCE * states * span..];
                for (state, slopes) in jacobian.chunks(span).take(states).enumerate() {
                    let own = &mut next[state * count..][..count];
                    own.copy_from_slice(&slopes[states..]);
                    (0..states).for_each(|by| add_scaled(own, slopes[by], &current[by * count..][..count]));
                }
                std::mem::swap(&mut current, &mut next);
                taken += 1;
            }
            // What a run has forgotten decays into denormals, which are slow on some CPUs.
            current.iter_mut().filter(|it| it.abs() < 1e-150).for_each(|it| *it = 0.0);
            take(row, &current);
            self.restarts(x, row).for_each(|(state, _)| current[state * count..][..count].fill(0.0));
        }
    }
}

/// A step from a cusp, such as √0, must not spoil the derivatives of all later ones.
fn finite(slope: f64) -> f64 {
    if slope.is_finite() { slope } else { 0.0 }
}
