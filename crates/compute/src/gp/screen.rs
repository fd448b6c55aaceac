//! Rates thousands of features as additions to a covariance, with one matrix product.

use super::covariance::Covariance;
use super::points::Points;
use super::training_set::TrainingSet;
use crate::linalg::{Panel, add_scaled};

pub struct Screen {
    inverse: Panel,
    weights: Vec<f64>,
    /// `fᵀ · laplacian · f` is about how fast the loss falls as `f` enters the first term's distance.
    laplacian: Panel,
}

impl Screen {
    pub fn new(covariance: &Covariance, data: &TrainingSet) -> Option<Self> {
        let points = Points::new(covariance, &data.x);
        let solution =
            covariance.solve(points.among(&covariance.terms), &covariance.noise_variances(&data.x), data)?;
        let mut first_term = points.among(&covariance.terms[..1]);
        first_term.mirror();
        let mut laplacian = solution.adjoint();
        for row in 0..data.len() {
            let entries = laplacian.row_mut(row);
            entries.iter_mut().zip(first_term.row(row)).for_each(|(entry, term)| *entry *= -term);
            entries[row] -= entries.iter().sum::<f64>();
        }
        Some(Self { inverse: solution.factor.inverse(), weights: solution.weights, laplacian })
    }

    /// `features` has a column for each.
    pub fn scale_gains(&self, features: &Panel) -> Vec<f64> {
        self.laplacian.transposed_times(features).column_dots(features)
    }

    /// Each feature's squared t-statistic as a further linear effect, and a weight that suits it.
    pub fn slope_gains(&self, features: &Panel) -> (Vec<f64>, Vec<f64>) {
        let precisions = self.inverse.transposed_times(features).column_dots(features);
        let mut overlaps = vec![0.0; precisions.len()];
        for (row, &weight) in self.weights.iter().enumerate() {
            add_scaled(&mut overlaps, weight, features.row(row));
        }
        let rate = |(overlap, precision): (f64, f64)| {
            let slope = overlap / precision;
            (overlap * slope, 0.5 * slope * slope + 1e-9)
        };
        overlaps.into_iter().zip(precisions).map(rate).unzip()
    }
}
