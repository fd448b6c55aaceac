//! Axes: their range, their ticks, and where a value falls on them.

use crate::number::exact;
use crate::stats::sorted;

/// Values spread wider than this factor get a logarithmic axis.
const LOG_FROM: f64 = 6.0;
/// An error is an outlier once it is this many times above the upper quartile, or below the lower.
const FENCES: (f64, f64) = (1000.0, 30.0);
const MARGIN: f64 = 0.05;

pub struct Scale {
    pub label: String,
    pub ticks: Vec<(f64, String)>,
    /// The ticks are names, which are wrapped or turned to fit.
    pub named: bool,
    /// Each tick's method, where the names are those of methods.
    pub methods: Vec<usize>,
    log: bool,
    /// The axis's ends, as logarithms if the axis is logarithmic.
    ends: (f64, f64),
}

impl Scale {
    /// Holds all the finite `values`.
    pub fn linear(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::spanning(label, extremes(values), false, MARGIN)
    }

    /// Holds the `known` values, and those `guesses` that stray from them by at most half their span.
    pub fn around(label: &str, known: &[f64], guesses: &[f64]) -> Self {
        let (low, high) = extremes(known.iter().copied());
        let near = low - (high - low) / 2.0..=high + (high - low) / 2.0;
        Self::linear(label, guesses.iter().copied().filter(|guess| near.contains(guess)).chain([low, high]))
    }

    /// Exactly from `low` to `high`.
    pub fn tight(label: &str, low: f64, high: f64) -> Self {
        Self::spanning(label, (low, high), false, 0.0)
    }

    /// Holds all the finite `values`, on a logarithmic axis if they are spread widely.
    pub fn fitting(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extremes(values);
        Self::spanning(label, (low, high), low > 0.0 && high >= LOG_FROM * low, MARGIN)
    }

    /// Has a tick at each of the values, where they are few.
    pub fn of_settings(label: &str, values: &[f64]) -> Self {
        let ordered = sorted(values.iter().copied());
        let even = ordered.windows(3).all(|it| (it[0] + it[2] - 2.0 * it[1]).abs() <= 1e-6 * (it[2] - it[0]));
        let mut scale =
            if even { Self::linear(label, ordered.clone()) } else { Self::fitting(label, ordered.clone()) };
        if ordered.len() <= 12 {
            let text = |value: f64| exact(if value.fract() == 0.0 { value } else { to_digits(value, 3) });
            scale.ticks = ordered.into_iter().map(|value| (value, text(value))).collect();
        }
        scale
    }

    /// Holds the `errors` but for outliers, and `extras` such as interval ends if they lie near.
    pub fn of_errors(label: &str, errors: &[f64], extras: impl IntoIterator<Item = f64>) -> Self {
        let positive = sorted(errors.iter().copied().filter(|error| error.is_finite() && *error > 0.0));
        let Some(last) = positive.len().checked_sub(1) else { return Self::tight(label, 0.0, 1.0) };
        let (lower, upper) = (positive[last.div_ceil(4).min(last / 2)], positive[last * 3 / 4]);
        let usual = lower / FENCES.0..=upper * FENCES.1;
        let (low, high) = extremes(positive.iter().copied().filter(|error| usual.contains(error)));
        // Zeros have no logarithm. They are pinned to the edge only where the rest needs one badly.
        if errors.contains(&0.0) && high < 50.0 * lower {
            return Self::linear(label, extras.into_iter().filter(|it| *it <= 2.0 * high).chain([0.0, high]));
        }
        let near = extras.into_iter().filter(|extra| (low / 2.0..=high * 2.0).contains(extra));
        Self::fitting(label, near.chain([low, high]))
    }

    /// The names stand at 0, 1, 2…
    pub fn of_names(label: &str, names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = names.into_iter().enumerate().map(|(at, name)| (at as f64, name)).collect();
        let ends = (-0.5, ticks.len() as f64 - 0.5);
        Self { label: label.into(), ends, ticks, named: true, methods: Vec::new(), log: false }
    }

    /// Methods and their names, from the top down.
    pub fn of_methods(methods: impl IntoIterator<Item = (usize, String)>) -> Self {
        let (methods, names): (Vec<usize>, Vec<String>) = methods.into_iter().unzip();
        Self { methods, ..Self::of_names("", names).reversed() }
    }

    /// Holds all the finite `values`, on a logarithmic axis if most of them crowd at its low end.
    pub fn of_inputs(label: &str, values: &[f64]) -> Self {
        let (low, high) = extremes(values.iter().copied());
        let crowded = values.iter().filter(|&&value| value < low + 0.15 * (high - low)).count();
        Self::spanning(
            label,
            (low, high),
            low > 0.0 && high >= LOG_FROM * low && 2 * crowded > values.len(),
            MARGIN,
        )
    }

    /// Widens one of two linear axes, so that a unit is as long on both in a frame of `size`.
    pub fn to_scale(x: Self, y: Self, size: (f64, f64)) -> (Self, Self) {
        let unit = ((x.ends.1 - x.ends.0) / size.0).max((y.ends.1 - y.ends.0) / size.1);
        let widened = |scale: Self, length: f64| {
            let middle = scale.ends.0.midpoint(scale.ends.1);
            Self::tight(&scale.label, middle - unit * length / 2.0, middle + unit * length / 2.0)
        };
        (widened(x, size.0), widened(y, size.1))
    }

    pub fn reversed(self) -> Self {
        Self { ends: (self.ends.1, self.ends.0), ..self }
    }

    /// From 0 to 1 along the axis; beyond those for a value that it does not hold.
    pub fn share(&self, value: f64) -> f64 {
        let value = if self.log { libm::log10(value.max(0.0)) } else { value };
        (value - self.ends.0) / (self.ends.1 - self.ends.0)
    }

    fn spanning(label: &str, (low, high): (f64, f64), log: bool, margin: f64) -> Self {
        let (low, high) = if log { (libm::log10(low), libm::log10(high)) } else { (low, high) };
        let room = match high - low {
            span if span > 1e-9 * high.abs() => span * margin,
            _ if high == 0.0 => 1.0,
            _ => high.abs() / 10.0,
        };
        let ends = (low - room, high + room);
        let ticks = if log { log_ticks(ends) } else { linear_ticks(ends) };
        let ticks =
            ticks.into_iter().map(|tick| to_digits(tick, 12)).map(|tick| (tick, exact(tick))).collect();
        Self { label: label.into(), ticks, named: false, methods: Vec::new(), log, ends }
    }
}

fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite()).map(|value| (value, value));
    finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

fn linear_ticks((low, high): (f64, f64)) -> Vec<f64> {
    let least = (high - low) / 7.0;
    let decade = libm::exp10(libm::log10(least).floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().map(|it| it * decade).find(|it| *it >= least).unwrap_or(10.0 * decade);
    let first = (low / step - 1e-9).ceil();
    (0..9).map(|index| (first + f64::from(index)) * step).filter(|tick| *tick <= high + 1e-9 * step).collect()
}

fn log_ticks((low, high): (f64, f64)) -> Vec<f64> {
    let leads: &[f64] = match high - low {
        ..1.2 => &[1.0, 2.0, 3.0, 5.0],
        ..2.2 => &[1.0, 2.0, 5.0],
        ..3.2 => &[1.0, 3.0],
        _ => &[1.0],
    };
    let decades =
        (low.floor() as i32..=high.ceil() as i32).step_by(((high - low) / 7.0).ceil().max(1.0) as usize);
    let ticks = decades.flat_map(|decade| leads.iter().map(move |lead| lead * libm::exp10(decade.into())));
    ticks.filter(|&tick| (low..=high).contains(&libm::log10(tick))).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn one_outlier_flattens_nothing() {
        for outlier in [1e9, f64::INFINITY, 1e-15] {
            let scale = Scale::of_errors("", &[0.3, 0.5, outlier], [0.25, 1e12]);
            assert!(scale.share(0.5) - scale.share(0.3) > 0.5, "{outlier}");
            assert!(!(0.0..=1.0).contains(&scale.share(outlier)));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]
        #[test]
        fn an_axis_holds_its_values_and_has_ticks(
            digits in prop::collection::vec(-3..2000_i32, 1..5),
            exponent in -30..30_i32,
        ) {
            let values: Vec<f64> = digits.iter().map(|&it| f64::from(it) * libm::exp10(exponent.into())).collect();
            let scale = Scale::fitting("", values.clone());
            prop_assert!(scale.ticks.len() >= 2);
            for value in values.into_iter().chain(scale.ticks.iter().map(|tick| tick.0)) {
                prop_assert!((-1e-6..=1.0 + 1e-6).contains(&scale.share(value)));
            }
        }
    }
}
