//! Student's t distribution, for whole degrees of freedom.

use std::f64::consts::FRAC_PI_2;

/// Beyond this the distribution hardly changes, while its series grows.
const MOST_DEGREES: usize = 200;

/// The chance of a value at least as far from zero as `t`.
pub fn two_sided(t: f64, degrees: usize) -> f64 {
    beyond(libm::atan(t.abs() / (degrees.min(MOST_DEGREES) as f64).sqrt()), degrees.min(MOST_DEGREES))
}

/// The value that is exceeded, on either side, with this chance.
pub fn critical(chance: f64, degrees: usize) -> f64 {
    let degrees = degrees.min(MOST_DEGREES);
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..40 {
        let middle = f64::midpoint(low, high);
        *(if beyond(middle, degrees) > chance { &mut low } else { &mut high }) = middle;
    }
    libm::tan(high) * (degrees as f64).sqrt()
}

/// The distribution is a finite series in the angle whose tangent is t / √degrees.
fn beyond(angle: f64, degrees: usize) -> f64 {
    let (sine, cosine) = libm::sincos(angle);
    let odd = degrees % 2 == 1;
    let (mut term, mut sum) = (if odd { cosine } else { 1.0 }, 0.0);
    for power in (degrees % 2..degrees - 1).step_by(2) {
        sum += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    (1.0 - if odd { (angle + sine * sum) / FRAC_PI_2 } else { sine * sum }).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_critical_values_are_those_of_the_tables() {
        for (degrees, value) in [(1, 12.7062), (2, 4.3027), (3, 3.1824), (7, 2.3646), (30, 2.0423)] {
            assert!((critical(0.05, degrees) - value).abs() < 1e-4, "{degrees}");
            assert!((two_sided(-value, degrees) - 0.05).abs() < 1e-5, "{degrees}");
        }
    }
}
