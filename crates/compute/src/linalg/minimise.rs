//! L-BFGS, for the few dozen logarithms that are a Gaussian process's hyperparameters.

use super::{add_scaled, dot};

const MEMORY: usize = 12;
/// No coordinate moves further in one step.
const LONGEST_STEP: f64 = 3.0;
/// Two steps in a row that gain less than this end the search.
const NEGLIGIBLE: f64 = 0.02;

/// The best point found in at most `evaluations` calls of `function`, and its value.
///
/// `function` gives a value and a gradient, or `None` where it has none.
pub fn minimise(
    mut point: Vec<f64>,
    evaluations: usize,
    mut function: impl FnMut(&[f64]) -> Option<(f64, Vec<f64>)>,
) -> (Vec<f64>, f64) {
    let Some((mut value, mut gradient)) = function(&point) else { return (point, f64::INFINITY) };
    let mut history: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    let (mut step, mut idle) = (direction(&gradient, &history), 0);
    for _ in 1..evaluations {
        let slope = dot(&step, &gradient);
        if idle == 2 || slope > -1e-4 {
            break;
        }
        let next: Vec<f64> = point.iter().zip(&step).map(|(at, step)| at + step).collect();
        let Some((lower, new_gradient)) = function(&next).filter(|(next, _)| *next <= value + 1e-4 * slope)
        else {
            step.iter_mut().for_each(|step| *step *= 0.3);
            continue;
        };
        let change: Vec<f64> = new_gradient.iter().zip(&gradient).map(|(new, old)| new - old).collect();
        if dot(&change, &step) > 1e-10 {
            history.push((step, change));
        }
        idle = if value - lower < NEGLIGIBLE { idle + 1 } else { 0 };
        (point, value, gradient) = (next, lower, new_gradient);
        step = direction(&gradient, &history[history.len().saturating_sub(MEMORY)..]);
    }
    (point, value)
}

/// The two-loop recursion over past steps and their changes of gradient.
fn direction(gradient: &[f64], history: &[(Vec<f64>, Vec<f64>)]) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|slope| -slope).collect();
    let mut shares = Vec::new();
    for (step, change) in history.iter().rev() {
        let share = dot(step, &direction) / dot(step, change);
        add_scaled(&mut direction, -share, change);
        shares.push(share);
    }
    let scale = history.last().map_or(0.5, |(step, change)| dot(step, change) / dot(change, change));
    direction.iter_mut().for_each(|part| *part *= scale);
    for ((step, change), share) in history.iter().zip(shares.into_iter().rev()) {
        let correction = share - dot(change, &direction) / dot(step, change);
        add_scaled(&mut direction, correction, step);
    }
    let longest = direction.iter().fold(LONGEST_STEP, |longest, part| longest.max(part.abs()));
    direction.iter().map(|part| part * LONGEST_STEP / longest).collect()
}
