//! Error measures. Each is not finite if a prediction is not.

use crate::data::rows::Matrix;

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

/// One for each output.
pub fn root_mean_squared_errors(predicted: &Matrix, truth: &Matrix) -> Vec<f64> {
    let error = |output| {
        let squares = predicted.column(output).zip(truth.column(output)).map(|(p, t)| (p - t) * (p - t));
        (squares.sum::<f64>() / truth.height() as f64).sqrt()
    };
    (0..truth.width()).map(error).collect()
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
