//! Error measures. Each is not finite if a prediction is not.

use serde::{Deserialize, Serialize};

use crate::data::rows::Matrix;

/// The error measure of a user's table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    #[default]
    Rmse,
    Mae,
    /// The mean absolute error over the target, as a fraction.
    Mape,
    /// The RMSE of the natural logarithms.
    LogRmse,
}

impl Metric {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rmse => "rmse",
            Self::Mae => "mae",
            Self::Mape => "mape",
            Self::LogRmse => "log_rmse",
        }
    }

    /// Whether it averages the errors' sizes, and not their squares.
    pub fn is_absolute(self) -> bool {
        matches!(self, Self::Mae | Self::Mape)
    }

    /// Whether it has no unit.
    pub fn is_relative(self) -> bool {
        matches!(self, Self::Mape | Self::LogRmse)
    }

    /// Why it cannot be measured against this target, if so.
    pub fn check_target(self, target: f64) -> Result<(), String> {
        match self {
            Self::Mape if target == 0.0 => Err("`mape` divides by the target, which is 0".into()),
            Self::LogRmse if target <= 0.0 => {
                Err(format!("`log_rmse` needs a positive target, not {target}"))
            }
            _ => Ok(()),
        }
    }

    /// One for each output.
    pub fn errors(self, predicted: &Matrix, truth: &Matrix) -> Vec<f64> {
        let loss = |(predicted, truth): (f64, f64)| match self {
            Self::Rmse => (predicted - truth) * (predicted - truth),
            Self::Mae => (predicted - truth).abs(),
            Self::Mape => ((predicted - truth) / truth).abs(),
            Self::LogRmse => libm::pow(libm::log(predicted / truth), 2.0),
        };
        let mean =
            |at| predicted.column(at).zip(truth.column(at)).map(loss).sum::<f64>() / truth.height() as f64;
        (0..truth.width()).map(|at| if self.is_absolute() { mean(at) } else { mean(at).sqrt() }).collect()
    }
}

pub fn mean_squared_error(predicted: &Matrix, truth: &Matrix) -> f64 {
    let squares = predicted.values().iter().zip(truth.values()).map(|(p, t)| (p - t) * (p - t));
    squares.sum::<f64>() / truth.values().len() as f64
}

/// For rows that hold every horizontal position, then every vertical one.
pub fn mean_distance(predicted: &Matrix, truth: &Matrix) -> f64 {
    let frames = truth.width() / 2;
    let mut total = 0.0;
    for (predicted, truth) in predicted.rows().zip(truth.rows()) {
        for frame in 0..frames {
            let [across, up] = [frame, frames + frame].map(|at| predicted[at] - truth[at]);
            total += (across * across + up * up).sqrt();
        }
    }
    total / (frames * truth.height()) as f64
}

pub fn error_rate(predicted: &Matrix, truth: &Matrix) -> f64 {
    if !predicted.values().iter().all(|score| score.is_finite()) {
        return f64::NAN;
    }
    let wrong = predicted.rows().zip(truth.rows()).filter(|(p, t)| class_of(p) != class_of(t));
    wrong.count() as f64 / truth.height() as f64
}

/// The first of the highest scores.
pub fn class_of(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

/// Each output's standard deviation, or 1 where it has only one value.
pub fn spreads(truth: &Matrix) -> Vec<f64> {
    let spread = |output| {
        let (values, count) = (truth.column(output), truth.height() as f64);
        if values.clone().all(|value| value == truth.row(0)[output]) {
            return 1.0;
        }
        let mean = values.clone().sum::<f64>() / count;
        (values.map(|value| (value - mean) * (value - mean)).sum::<f64>() / count).sqrt()
    };
    (0..truth.width()).map(spread).collect()
}
