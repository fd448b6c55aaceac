//! How far a row lies beyond the training rows.

use serde::{Deserialize, Serialize};

use super::cluster::numeric_inputs;
use crate::data::rows::Matrix;
use crate::task::Task;

/// The least and the greatest training value of each input. Indicators of levels have none.
#[derive(Default, Serialize, Deserialize)]
pub struct TrainingRange(Vec<[f64; 2]>);

impl TrainingRange {
    pub fn of(task: &dyn Task, x: &Matrix) -> Self {
        let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        let mut ranges = vec![[0.0; 2]; task.schema().inputs];
        for at in numeric_inputs(task) {
            ranges[at] = x.column(at).fold([f64::MAX, f64::MIN], widen);
        }
        Self(ranges)
    }

    /// The squared distance from the range, in units of its width along each input that varied.
    pub fn squared_distance(&self, row: &[f64]) -> f64 {
        let varied = self.0.iter().zip(row).filter(|([low, high], _)| low < high);
        let beyond = varied.map(|(&[low, high], &value)| (value - value.clamp(low, high)) / (high - low));
        beyond.map(|distance| distance * distance).sum()
    }
}
