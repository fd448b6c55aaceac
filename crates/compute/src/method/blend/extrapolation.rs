//! What becomes of an output's predictions and intervals far from the training rows.

use serde::{Deserialize, Serialize};

/// A Gaussian process overstates how much its variance grows, so among the training rows only this share
/// of the growth counts. The share rises with the distance from their range, up to a limit.
const CREDENCE: f64 = 0.1;
const CREDENCE_SLOPE: f64 = 6.0;
const GREATEST_CREDENCE: f64 = 1.0;
/// A given prior with over this many times the blend's squared error is no rival, and counts for ever less.
const RIVAL: f64 = 4.0;
/// Relative variances up to this are usual among the training rows.
const USUAL_VARIANCE: f64 = 1.5;
/// How fast a learnt correction is taken to fail beyond the training range.
const FAILURE_RATE: f64 = 6.0;
const GREATEST_GAIN: f64 = 5.0;

/// An output's mean squared errors on the training rows.
#[derive(Serialize, Deserialize)]
pub struct Accuracy {
    /// Of the prior as it was given, of the base model, and of the blend on held-out rows.
    pub given: f64,
    pub base: f64,
    pub blend: f64,
}

impl Accuracy {
    /// Moves a prediction toward the given prior, each weighted by its precision. The prior was fitted to
    /// nothing, so it is the one prediction that grows no less certain away from the training rows.
    pub fn hedge(&self, predicted: f64, given: f64, relative_variance: f64, distance: f64) -> f64 {
        let rivalry = (RIVAL * self.blend / self.given).min(1.0);
        let credence = rivalry * rivalry * (CREDENCE + CREDENCE_SLOPE * distance).min(GREATEST_CREDENCE);
        let excess = credence * ((1.0 + distance) * relative_variance - USUAL_VARIANCE) * self.blend;
        let shift = (given - predicted) * excess / (excess + self.given);
        if excess > 0.0 && shift.is_finite() { predicted + shift } else { predicted }
    }

    /// The growth of the variance at this distance from the training range. The more of the blend's
    /// accuracy is owed to its correction, the more is unknown about the formula's form there.
    pub fn growth(&self, distance: f64) -> f64 {
        let gain =
            if self.base > self.blend { (self.base / self.blend).sqrt().min(GREATEST_GAIN) } else { 1.0 };
        FAILURE_RATE * distance * (gain - 1.0) * (gain - 1.0)
    }
}
