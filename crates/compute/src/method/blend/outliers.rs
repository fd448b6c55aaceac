//! Gives outlying rows a larger noise variance, so that they barely move the fit.

use physweep_records::Layout;

use super::cluster::Cluster;
use super::targets::{Errors, stated_noise};
use crate::data::rows::{Matrix, Rows};
use crate::gp::{Form, View, subsample};

/// The rows on which the Gaussian process that looks for outliers is tuned.
pub const PILOT_ROWS: usize = 128;
/// A gross outlier hides the lesser ones, so the search for them is repeated, this often at most.
const OUTLIER_ROUNDS: usize = 8;
/// More rows than this share are no outliers, but a tail of the distribution, to which its mean is owed.
const MOST_OUTLIERS: f64 = 0.15;
/// Where only clear outliers are discounted, a smaller factor on a row's noise variance is left out.
const ALLOWANCE: f64 = 2.5;
/// In standard deviations of the targets.
const GROSS: f64 = 4.5;

/// How readily a row is taken for an outlier.
struct Tails {
    freedom: f64,
    /// In standard deviations of the targets. A smaller error may be detail that another candidate explains.
    least_error: Option<f64>,
}

/// Absolute errors call for the median, and so for heavy tails.
const ABSOLUTE: Tails = Tails { freedom: 1.5, least_error: None };
/// Squared errors call for the mean, so only a clear outlier is discounted.
const SQUARED: Tails = Tails { freedom: 4.0, least_error: Some(1.5) };

impl Errors<'_> {
    /// The rows that [`Errors::discount_outliers`] left with about their stated noise.
    pub fn inliers(&self) -> Rows {
        let stated = stated_noise(self.rows);
        let is_inlier = |&row: &usize| {
            self.noise.row(row).iter().zip(stated.row(row)).all(|(own, stated)| *own < 4.0 * stated)
        };
        let inliers: Vec<usize> = (0..self.rows.len()).filter(is_inlier).collect();
        if 2 * inliers.len() > self.rows.len() { self.rows.select(&inliers) } else { self.rows.clone() }
    }

    /// Raises the noise of the rows that a smooth Gaussian process finds to be outliers.
    pub fn discount_outliers(&mut self) {
        if self.job.task.schema().layout == Layout::Classes {
            return;
        }
        let tails = if self.job.task.target_metric().is_absolute() { ABSOLUTE } else { SQUARED };
        let stated = self.noise.clone();
        let mut unsettled = vec![true; self.noise.width()];
        for _ in 0..OUTLIER_ROUNDS {
            let mut clusters = Cluster::all(&self.errors, &self.noise);
            clusters.retain(|cluster| cluster.members.iter().any(|member| unsettled[member.output]));
            let found =
                self.job.parallel.map(&clusters, |cluster| self.outlier_factors(cluster, &stated, &tails));
            unsettled.fill(false);
            for (cluster, factors) in clusters.iter().zip(found) {
                for (row, factor) in factors.into_iter().flatten().enumerate() {
                    for member in &cluster.members {
                        let noise = &mut self.noise.row_mut(row)[member.output];
                        let raised = factor * stated.row(row)[member.output];
                        unsettled[member.output] |= raised >= 2.0 * *noise;
                        *noise = raised;
                    }
                }
            }
            if !unsettled.contains(&true) {
                return;
            }
        }
    }

    /// The factor on each row's `stated` noise variance. `None` if too many rows stand out, or no fit is finite.
    fn outlier_factors(&self, cluster: &Cluster, stated: &Matrix, tails: &Tails) -> Option<Vec<f64>> {
        self.job.cancel.check().ok()?;
        let data = self.targets(cluster).data;
        // A modulated covariance would explain a gross outlier near an edge as a region of large noise.
        let view =
            if data.target.iter().any(|it| it.abs() > GROSS) { View::Reshaped } else { View::Physical };
        let pilot = Form::Smooth.fit(view, &[], &data.select(&subsample(data.len(), PILOT_ROWS))).0;
        let own: Vec<f64> = stated.column(cluster.representative().output).collect();
        let mut factors = pilot.outlier_factors(&data, &own, tails.freedom, tails.least_error)?;
        if tails.least_error.is_some() {
            factors.iter_mut().for_each(|factor| *factor = (*factor / ALLOWANCE).max(1.0));
            let outliers = factors.iter().filter(|&&factor| factor > 1.0).count();
            if outliers > 1 + (MOST_OUTLIERS * factors.len() as f64) as usize {
                return None;
            }
        }
        factors.iter().all(|factor| factor.is_finite()).then_some(factors)
    }
}
