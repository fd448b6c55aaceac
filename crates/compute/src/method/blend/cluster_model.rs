//! The part of a blend that predicts one cluster of outputs.

use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use crate::data::rows::Matrix;
use crate::gp::{Gp, PredictiveVariance, add_predictions};
use crate::linalg::dot;
use crate::trees::Forest;

#[derive(Serialize, Deserialize)]
pub struct ClusterModel {
    pub cluster: Cluster,
    pub centres: Matrix,
    /// Each Gaussian process, with its weight in the blend.
    pub gps: Vec<(f64, Gp)>,
    pub forest: Option<(f64, Forest)>,
    pub variance: Option<PredictiveVariance>,
    /// A slope for each of the last columns, which is added to the prediction.
    #[serde(default, deserialize_with = "crate::encoding::since_format_2")]
    pub trend: Vec<f64>,
}

impl ClusterModel {
    /// A row of targets for each member.
    pub fn predict(&self, columns: &Matrix) -> Matrix {
        let first = columns.width() - self.trend.len();
        let trend = |_, row| dot(&self.trend, &columns.row(row)[first..]);
        let mut sums = Matrix::from_fn(self.cluster.members.len(), columns.height(), trend);
        add_predictions(&self.gps, &self.centres, columns, &mut sums);
        if let Some((weight, forest)) = &self.forest {
            forest.add_predictions(*weight, columns, &mut sums);
        }
        sums
    }

    pub fn parameter_count(&self) -> usize {
        let of_forest = self.forest.iter().map(|(_, forest)| forest.parameter_count());
        self.gps.iter().map(|(_, gp)| gp.parameter_count()).chain(of_forest).sum()
    }

    pub fn relative_variances(&self, columns: &Matrix) -> Vec<f64> {
        self.variance.as_ref().map_or_else(|| vec![1.0; columns.height()], |variance| variance.of(columns))
    }
}
