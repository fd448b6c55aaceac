//! What the solver needs to know of a problem.

use crate::seed::Stream;

/// A sum of squared residuals to minimise. Weights and penalties are the problem's own affair: it
/// scales its rows, or adds some.
pub trait Problem {
    /// One for each parameter.
    fn bounds(&self) -> &[Bounds];

    /// Hands `take` all the residuals at `values`, in blocks of any height. A block is column-major:
    /// the derivatives by each parameter, followed by the residuals. `take` may overwrite it.
    /// Outside the problem's domain, some residual is not finite.
    fn linearise(&self, values: &[f64], take: &mut dyn FnMut(&mut [f64]));

    /// Parameters in which the residuals are jointly linear, in rising order. They need no start.
    fn linear(&self) -> &[usize] {
        &[]
    }

    /// A random value of a size that the data suggest for a parameter.
    fn guess(&self, _stream: &mut Stream) -> Option<f64> {
        None
    }

    /// How the residuals at `values` look, which decides how long further starts are tried.
    fn misfit(&self, _values: &[f64]) -> Misfit {
        Misfit::Systematic
    }
}

/// An end that is not set is infinite.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: f64,
    pub max: f64,
}

impl Bounds {
    pub fn clamp(self, value: f64) -> f64 {
        value.clamp(self.min, self.max)
    }

    pub fn contains(self, value: f64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    pub fn touches(self, value: f64) -> bool {
        value == self.min || value == self.max
    }

    /// Whether `value` is on a bound, and a change in this direction would cross it.
    pub(super) fn blocks(self, value: f64, direction: f64) -> bool {
        value == if direction < 0.0 { self.min } else { self.max }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// The residuals are small and show no pattern.
    Noise,
    Systematic,
    /// Most of the data's variation is unexplained.
    Gross,
}
