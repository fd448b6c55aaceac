//! Draws further starts: near the given one, of other sizes and signs, and from the data.

use std::f64::consts::PI;

use super::projection::project;
use super::{Bounds, Problem};
use crate::seed::Stream;

/// A start is the best of this many draws, each of which costs one evaluation.
const DRAWS: usize = 16;

#[derive(Clone, Copy)]
enum Source {
    Nearby,
    Data,
    OtherSize,
    Any,
}

/// Start number `index`. It redraws some or all of the `nonlinear` parameters, keeps the others
/// from `best`, and solves for the linear ones. `None` if every draw is outside the domain.
pub(super) fn draw(
    problem: &dyn Problem,
    nonlinear: &[usize],
    given: &[f64],
    best: &[f64],
    index: usize,
) -> Option<Vec<f64>> {
    let mut stream = Stream::new(0, "multistart", index as u64);
    let source = [Source::Nearby, Source::Data, Source::Any, Source::OtherSize, Source::Any][index % 5];
    let mut redrawn = nonlinear.to_vec();
    if index % 2 == 1 {
        stream.shuffle(&mut redrawn);
        redrawn.truncate(1 + stream.below(3));
    }
    let candidates = (0..DRAWS).map(|_| {
        let mut values = best.to_vec();
        for &at in &redrawn {
            let drawn = value(problem, source, given[at], &mut stream);
            values[at] = inside(problem.bounds()[at], drawn, &mut stream);
        }
        project(problem, values)
    });
    let finite = candidates.filter(|(_, squares)| squares.is_finite());
    finite.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(values, _)| values)
}

fn value(problem: &dyn Problem, source: Source, given: f64, stream: &mut Stream) -> f64 {
    let size = if given == 0.0 { 1.0 } else { given };
    let sign = if stream.unit() < 0.25 { -1.0 } else { 1.0 };
    match source {
        Source::Nearby if given != 0.0 => given * libm::exp(stream.normal(0.0, 0.4)),
        // Phases and exponents are of this size in any units.
        Source::Nearby => stream.uniform(-PI, PI),
        Source::Data => match problem.guess(stream) {
            Some(guess) => guess * sign * size.signum(),
            None => value(problem, Source::OtherSize, given, stream),
        },
        Source::OtherSize => {
            let decades = [0.5, 1.5, 5.0][stream.below(3)];
            sign * size * libm::exp10(stream.normal(0.0, decades))
        }
        Source::Any => match stream.below(6) {
            0 => value(problem, Source::Nearby, 0.0, stream),
            1 => value(problem, Source::Nearby, given, stream),
            2 => value(problem, Source::OtherSize, given, stream),
            _ => value(problem, Source::Data, 1.0, stream),
        },
    }
}

/// A value beyond two bounds is replaced by any between them, and one beyond a single bound is mirrored.
fn inside(bounds: Bounds, value: f64, stream: &mut Stream) -> f64 {
    if bounds.contains(value) {
        value
    } else if (bounds.max - bounds.min).is_finite() {
        bounds.clamp(stream.uniform(bounds.min, bounds.max))
    } else {
        bounds.clamp(2.0 * bounds.clamp(value) - value)
    }
}
