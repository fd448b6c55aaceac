//! Looks for a lower minimum than the one downhill from the given start.

use super::trust_region::descend;
use super::{Misfit, Point, Problem, Solution, Stop, local_fit, starts};

/// A further start gets a rough fit first, and a full one only if that is promising.
const ROUGH_STEPS: usize = 20;
const ROUGH_TOLERANCE: f64 = 1e-5;
/// Signs are restored in pairs only up to this many parameters of the wrong sign.
const MOST_PAIRED: usize = 8;

/// The best of the local fits from `given` and from further starts. On a tie, the first wins.
///
/// The further starts are tried on `sample`, a cheaper likeness of `problem`, if there is one.
/// The search ends once `effort` starts in a row have gained nothing, or sooner where the fit
/// looks good. It never takes more than twice that many.
pub fn multistart(
    problem: &dyn Problem,
    sample: Option<&dyn Problem>,
    given: &[f64],
    effort: usize,
) -> Solution {
    let first = local_fit(problem, given.to_vec());
    let found = match sample {
        None => search(problem, given, &first, effort),
        Some(sample) => {
            let on_sample = local_fit(sample, first.point.values.clone());
            let found = search(sample, given, &on_sample, effort).unwrap_or(on_sample);
            Some(local_fit(problem, found.point.values))
        }
    };
    let best = found.filter(|found| found.point.beats(&first.point)).unwrap_or(first);
    Solution { point: with_given_signs(problem, best.point, given), stop: best.stop }
}

/// A fit that beats `first`, if one is found. Of those that tie, it is the nearest to `given`.
fn search(problem: &dyn Problem, given: &[f64], first: &Solution, effort: usize) -> Option<Solution> {
    let nonlinear: Vec<usize> = (0..given.len()).filter(|at| !problem.linear().contains(at)).collect();
    if nonlinear.is_empty() {
        return None;
    }
    let patience = |solution: &Solution| match (solution.stop, problem.misfit(&solution.point.values)) {
        (Stop::Converged, Misfit::Noise) => effort.div_ceil(64),
        (Stop::Converged, Misfit::Systematic) => effort * nonlinear.len().min(8) / 8,
        _ => effort,
    };
    let distance = |point: &Point| -> f64 {
        let relative = |at: usize| (point.values[at] - given[at]).abs() / given[at].abs().max(1e-30);
        (0..given.len()).map(|at| libm::log(1.0 + relative(at))).sum()
    };
    let (mut found, mut end) = (None, patience(first));
    for index in 0..2 * effort {
        if index >= end {
            break;
        }
        let best: &Point = &found.as_ref().unwrap_or(first).point;
        let Some(start) = starts::draw(problem, &nonlinear, given, &best.values, index) else { continue };
        let rough = descend(problem, start, problem.linear(), ROUGH_STEPS, ROUGH_TOLERANCE).point;
        let is_nearer = |point: &Point| found.is_some() && distance(point) < distance(best) - 0.01;
        if !(rough.beats(best) || is_nearer(&rough) && rough.squares < 1.001 * best.squares + best.rounding())
        {
            continue;
        }
        let next = local_fit(problem, rough.values);
        if next.point.beats(best) || is_nearer(&next.point) && !best.beats(&next.point) {
            // One lower minimum makes others likely, and so are copies of it nearer to the start.
            end = index + 1 + patience(&next).max(effort / 4);
            found = Some(next);
        }
    }
    found
}

/// Gives parameters the signs of their starts, singly or in pairs, where the fit is as good.
fn with_given_signs(problem: &dyn Problem, mut point: Point, given: &[f64]) -> Point {
    let is_wrong = |point: &Point, at: usize| {
        point.values[at] * given[at].signum() < 0.0 && problem.bounds()[at].contains(-point.values[at])
    };
    let wrong: Vec<usize> = (0..given.len()).filter(|&at| is_wrong(&point, at)).collect();
    let nonlinear = wrong.iter().filter(|at| !problem.linear().contains(at));
    let partners = if wrong.len() <= MOST_PAIRED { &wrong[..] } else { &[] };
    let pairs =
        nonlinear.clone().flat_map(|&a| partners.iter().filter(move |&&b| a != b).map(move |&b| [a, b]));
    for flipped in nonlinear.map(|&at| [at, at]).chain(pairs) {
        if flipped.iter().all(|&at| is_wrong(&point, at)) {
            let mut values = point.values.clone();
            flipped.iter().for_each(|&at| values[at] = -point.values[at]);
            let mirrored = Point::new(problem, values);
            if !point.beats(&mirrored) {
                point = mirrored;
            }
        }
    }
    point
}
