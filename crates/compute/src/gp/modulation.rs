//! A variance that changes from row to row, as the exponential of a linear function of some features.

use serde::{Deserialize, Serialize};

use super::feature::Feature;
use crate::data::rows::Matrix;
use crate::linalg::{add_scaled, dot};

/// Each slope has a prior of Student's t with these degrees of freedom, which expects few to matter.
const FREEDOM: f64 = 3.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Modulation {
    pub features: Vec<Feature>,
    pub slopes: Vec<f64>,
}

impl Modulation {
    pub fn new(features: Vec<Feature>) -> Self {
        Self { slopes: vec![0.0; features.len()], features }
    }

    /// Each feature's values, which the other functions take.
    pub fn design(&self, rows: &Matrix) -> Vec<Vec<f64>> {
        self.features.iter().map(|feature| feature.values(rows)).collect()
    }

    /// The factor on each row's variance.
    pub fn factors(&self, design: &[Vec<f64>], rows: usize) -> Vec<f64> {
        let mut logarithms = vec![0.0; rows];
        design
            .iter()
            .zip(&self.slopes)
            .for_each(|(values, &slope)| add_scaled(&mut logarithms, slope, values));
        logarithms.into_iter().map(libm::exp).collect()
    }

    /// A loss's derivative by each slope, from those by the logarithm of each row's factor.
    pub fn gradient(design: &[Vec<f64>], of_rows: &[f64]) -> Vec<f64> {
        design.iter().map(|values| dot(values, of_rows)).collect()
    }

    /// Each slope's negative log prior density, and the derivative of that.
    pub fn negative_log_priors(&self) -> impl Iterator<Item = (f64, f64)> {
        self.slopes.iter().map(|slope| {
            let spread = FREEDOM + slope * slope;
            (0.5 * (FREEDOM + 1.0) * libm::log(spread / FREEDOM), (FREEDOM + 1.0) * slope / spread)
        })
    }
}
