//! Ranges: `{ from = 1e-4, to = 1e-2, steps = 3, log = true }`.

use physweep_compute::setting::{Kind, Setting};
use physweep_records::Value;

use super::node::Node;
use crate::diagnostic::SweepFileError;
use crate::limits::MAX_STEPS;

/// The numbers of a range. Inside a mismatch scan, the scan gives the `steps`.
pub(super) fn numbers(range: &Node, scan_steps: Option<u64>) -> Result<Vec<f64>, SweepFileError> {
    let [from, to, steps, log] = range.fields(["from", "to", "steps", "log"])?;
    let missing = |key| range.error(format!("the range of `{}` needs `{key}`", range.key));
    let from = from.ok_or_else(|| missing("from"))?.number()?;
    let to = to.ok_or_else(|| missing("to"))?.number()?;
    let steps = match (steps, scan_steps) {
        (Some(steps), Some(_)) => return Err(steps.error("a scan has one `steps`, for all its ranges")),
        (Some(steps), None) => step_count(&steps)?,
        (None, steps) => steps.ok_or_else(|| missing("steps"))?,
    };
    let log = log.map_or(Ok(false), |log| log.flag())?;
    if log && (from <= 0.0 || to <= 0.0) {
        return Err(range.error("a range with `log = true` must have both ends above 0"));
    }
    Ok(spread(from, to, steps, log))
}

pub(super) fn step_count(steps: &Node) -> Result<u64, SweepFileError> {
    steps.whole(2, MAX_STEPS)
}

/// A number of `range` as a value of `setting`. Counts go to the nearest whole number.
pub(super) fn value_of(setting: &Setting, number: f64, range: &Node) -> Result<Value, SweepFileError> {
    let number = if matches!(setting.kind, Kind::Integer(..)) { number.round() } else { number };
    setting.check(&Value::Real(number)).map_err(|error| range.error(error))
}

fn spread(from: f64, to: f64, steps: u64, log: bool) -> Vec<f64> {
    let last = (steps - 1) as f64;
    let between = |step: f64, from: f64, to: f64| {
        let (left, right) = (from * ((last - step) / last), to * (step / last));
        // What is left of two terms that cancel is rounding error, and no digits of it are significant.
        if (left + right).abs() < 1e-13 * left.abs() { 0.0 } else { left + right }
    };
    let number = |step: f64| match log {
        true => libm::exp(between(step, libm::log(from), libm::log(to))),
        false => between(step, from, to),
    };
    (0..steps).map(|step| to_twelve_digits(number(step as f64))).collect()
}

fn to_twelve_digits(number: f64) -> f64 {
    format!("{number:.11e}").parse().expect("a printed number parses")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::spread;

    #[test]
    fn values_are_the_ones_a_person_would_type() {
        assert_eq!(spread(0.1, 0.5, 5, false), [0.1, 0.2, 0.3, 0.4, 0.5]);
        assert_eq!(spread(1e-4, 1e-2, 3, true), [1e-4, 1e-3, 1e-2]);
        assert_eq!(spread(512.0, 16.0, 6, true), [512.0, 256.0, 128.0, 64.0, 32.0, 16.0]);
        assert_eq!(spread(-0.1, 0.2, 4, false), [-0.1, 0.0, 0.1, 0.2]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), ..Config::default() })]

        #[test]
        fn a_finer_range_keeps_the_coarser_values(from in 1..500, width in 1..500, steps in 2..12u64) {
            let (from, to) = (f64::from(from) / 100.0, f64::from(from + width) / 100.0);
            for log in [false, true] {
                let coarse = spread(from, to, steps, log);
                let fine = spread(from, to, 2 * steps - 1, log);
                prop_assert_eq!((coarse[0], coarse[coarse.len() - 1]), (from, to));
                prop_assert_eq!(coarse, fine.into_iter().step_by(2).collect::<Vec<_>>());
            }
        }
    }
}
