//! How a tuned network's input columns are prepared.

use serde::{Deserialize, Serialize};

use super::{Input, InputColumns};
use crate::data::Affine;
use crate::data::rows::{Inputs, Matrix};
use crate::linalg::{mean, mean_square};
use crate::task::Task;

/// A column is replaced by its logarithm if that has less skewness by this much.
const SKEWNESS: f64 = 0.7;
/// What a column of zeros and ones is divided by. Two levels of a category then lie 2 apart.
const INDICATOR_SCALE: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preprocessing {
    Standardise,
    Whiten,
}

/// What happens to an input's columns before and after its affine map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InputTransform {
    /// Whether each column is replaced by its logarithm before the map.
    pub logarithmic: Vec<bool>,
    /// The range within which each of the map's outputs is held.
    pub limits: Vec<[f64; 2]>,
}

impl InputTransform {
    /// The logarithm of anything smaller is taken to be the logarithm of this.
    pub const LEAST_POSITIVE: f64 = 1e-300;

    /// An input and its transform, whose limits are the range of these training rows.
    pub(super) fn fit(
        source: InputColumns,
        preprocessing: Preprocessing,
        task: &dyn Task,
        inputs: &Inputs,
    ) -> (Input, Self) {
        let (raw, mut transform) = (source.columns(task, inputs), Self::default());
        let map = match preprocessing {
            Preprocessing::Whiten => Affine::whitening(&raw),
            Preprocessing::Standardise => {
                transform.logarithmic =
                    (0..raw.width()).map(|at| has_long_tail(raw.column(at).collect())).collect();
                standardising(&transform.logarithms(&raw))
            }
        };
        let mapped = transform.apply(&map, &raw);
        let range = |at| mapped.column(at).fold([0.0, 0.0], |[low, high], it| [it.min(low), it.max(high)]);
        transform.limits = (0..mapped.width()).map(range).collect();
        (Input { source, map: Some(map) }, transform)
    }

    pub(super) fn apply(&self, map: &Affine, raw: &Matrix) -> Matrix {
        let mut mapped =
            if self.logarithmic.contains(&true) { map.apply(&self.logarithms(raw)) } else { map.apply(raw) };
        for row in 0..mapped.height() {
            for (value, &[low, high]) in mapped.row_mut(row).iter_mut().zip(&self.limits) {
                *value = value.clamp(low, high);
            }
        }
        mapped
    }

    /// Moves each limit outward by this share of its range.
    pub(crate) fn widen(&mut self, margin: f64) {
        for [low, high] in &mut self.limits {
            let change = margin * (*high - *low);
            (*low, *high) = (*low - change, *high + change);
        }
    }

    fn logarithms(&self, raw: &Matrix) -> Matrix {
        Matrix::from_fn(raw.height(), raw.width(), |row, at| match raw.row(row)[at] {
            value if self.logarithmic[at] => libm::log(value.clamp(Self::LEAST_POSITIVE, f64::MAX)),
            value => value,
        })
    }
}

/// Whether the values are positive, and their logarithms far less skewed than they are.
fn has_long_tail(values: Vec<f64>) -> bool {
    let skewness = |values: Vec<f64>| {
        let (deviations, spread) = centred(values);
        mean(&deviations.iter().map(|it| (it / spread) * (it / spread) * (it / spread)).collect::<Vec<_>>())
    };
    values.iter().all(|&value| value > 0.0)
        && skewness(values.iter().copied().map(libm::log).collect()).abs() + SKEWNESS < skewness(values)
}

/// As [`Affine::standardising`], but all columns of zeros and ones get one scale. Standardised, the
/// indicator of a rare level would outweigh every other input.
fn standardising(columns: &Matrix) -> Affine {
    let ends = |at| {
        let values: Vec<f64> = columns.column(at).collect();
        let (middle, is_indicator) = (mean(&values), values.iter().all(|&it| it == 0.0 || it == 1.0));
        let spread = centred(values).1;
        let spread = if is_indicator && spread > 0.0 { INDICATOR_SCALE } else { spread };
        [middle - spread, middle + spread]
    };
    // Two rows that lie one spread from the mean have that mean and that spread.
    let ends: Vec<[f64; 2]> = (0..columns.width()).map(ends).collect();
    Affine::standardising(&Matrix::from_fn(2, ends.len(), |side, at| ends[at][side]))
}

/// The values less their mean, and their standard deviation.
fn centred(mut values: Vec<f64>) -> (Vec<f64>, f64) {
    let middle = mean(&values);
    values.iter_mut().for_each(|value| *value -= middle);
    let spread = mean_square(&values).sqrt();
    (values, spread)
}
