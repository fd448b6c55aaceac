//! Turns a cluster's errors into what its Gaussian processes and trees learn from.

use physweep_records::Layout;

use super::cluster::Cluster;
use super::ensemble::samples;
use super::shrinkage::Shrunk;
use crate::data::rows::{Matrix, Rows};
use crate::gp::{Columns, Form, TrainingSet, View, subsample};
use crate::learner::Job;
use crate::linalg::{add_scaled, dot, mean_square, quantile};

/// The rows on which the Gaussian process that looks for outliers is tuned.
pub const PILOT_ROWS: usize = 128;
/// A gross outlier hides the lesser ones, so the search for them is repeated, this often at most.
const OUTLIER_ROUNDS: usize = 8;

/// In standard deviations of the targets.
const GROSS: f64 = 4.5;

/// How readily a row is taken for an outlier.
struct Tails {
    freedom: f64,
    /// A smaller factor on a row's noise variance is left out.
    allowance: f64,
    /// In standard deviations of the targets. A smaller error may be detail that another candidate explains.
    least_error: f64,
}

/// Absolute errors call for the median, and so for heavy tails.
const ABSOLUTE: Tails = Tails { freedom: 1.5, allowance: 1.0, least_error: 0.0 };
/// Squared errors call for the mean, so only a clear outlier is discounted.
const SQUARED: Tails = Tails { freedom: 4.0, allowance: 2.5, least_error: 1.5 };

/// The base model's errors on the training rows, under a target transform.
pub struct Errors<'a> {
    pub job: Job<'a>,
    /// With the base model as their prior.
    pub rows: &'a Rows,
    pub errors: Matrix,
    /// For each parameter, the base model's derivatives under the same transform.
    pub sensitivities: Vec<Matrix>,
    /// Each error's variance beside a typical one's, from the rows' weights.
    pub noise: Matrix,
    pub shrunk: Option<&'a Shrunk>,
    /// Whether the transform leaves the errors as they are.
    pub is_plain: bool,
}

pub struct Targets {
    /// Its target is the members' mean.
    pub data: TrainingSet,
    /// A row for each member.
    pub targets: Matrix,
    /// A slope for each sensitivity, which together lead back to the given parameters. The targets lack it.
    pub trend: Vec<f64>,
}

/// Each target's variance over that of the median row, by the rows' weights alone.
pub fn stated_noise(rows: &Rows) -> Matrix {
    let weights = |output| (0..rows.len()).map(|row| rows.weight(row, output)).collect::<Vec<_>>();
    let medians: Vec<f64> = (0..rows.y.width()).map(|output| quantile(&mut weights(output), 0.5)).collect();
    Matrix::from_fn(rows.len(), medians.len(), |row, at| {
        let ratio = medians[at] / rows.weight(row, at);
        (ratio * ratio).clamp(1e-8, 1e16)
    })
}

impl Errors<'_> {
    pub fn targets(&self, cluster: &Cluster) -> Targets {
        let (task, inputs) = (self.job.task, &self.rows.inputs);
        let x = cluster.columns(task, inputs, &self.sensitivities);
        let (numbers, categories) = cluster.widths(task);
        let first = numbers + categories;
        let (parameter_scales, trend) = self.parameter_priors(cluster, &x, first);
        let targets = Matrix::from_fn(cluster.members.len(), x.height(), |at, row| {
            let member = cluster.members[at];
            let error = self.errors.row(row)[member.output] - member.centre;
            if member.scale == 0.0 { 0.0 } else { error / member.scale - dot(&trend, &x.row(row)[first..]) }
        });
        let (mut target, mut noise) = (vec![0.0; x.height()], vec![0.0; x.height()]);
        for (member, own) in cluster.members.iter().zip(targets.rows()) {
            let share = 1.0 / targets.height() as f64;
            add_scaled(&mut target, share, own);
            add_scaled(&mut noise, share, &self.noise.column(member.output).collect::<Vec<_>>());
        }
        let columns = Columns {
            categories: numbers..first,
            prior: self.is_plain.then(|| cluster.own_prior(task)),
            parameter_scales,
        };
        let (groups, cancel) = (self.rows.groups.clone(), self.job.cancel.clone());
        Targets { data: TrainingSet { x, target, groups, noise, columns, cancel }, targets, trend }
    }

    /// Each parameter's prior deviation and prior mean, as slopes of the target on its sensitivity.
    fn parameter_priors(&self, cluster: &Cluster, x: &Matrix, first: usize) -> (Vec<f64>, Vec<f64>) {
        let scale = cluster.representative().scale;
        let (Some(shrunk), Some(calibration), true) = (self.shrunk, self.job.task.calibration(), scale > 0.0)
        else {
            return Default::default();
        };
        // Only a sampled reference model undoes the way back for the trees.
        let leads_back = samples(self.errors.width(), x.height());
        let of_parameter = |(at, deviation): (usize, &f64)| {
            // Beyond this slope, the change would swamp the errors and their digits.
            let most = 30.0 / mean_square(&x.column(first + at).collect::<Vec<_>>()).sqrt().max(1e-100);
            let back = (calibration.parameters()[at].value - shrunk.values[at]) / scale;
            let back = if leads_back && back.abs() < most { back } else { 0.0 };
            ((deviation / scale).max(back.abs()).min(most), back)
        };
        shrunk.deviations.iter().enumerate().map(of_parameter).unzip()
    }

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

        let Tails { freedom, allowance, least_error } =
            if self.job.task.target_metric().is_absolute() { ABSOLUTE } else { SQUARED };
        let stated = self.noise.clone();
        for _ in 0..OUTLIER_ROUNDS {
            let mut is_settled = true;
            for cluster in Cluster::all(&self.errors, &self.noise) {
                if self.job.cancel.is_cancelled() {
                    return;
                }
                let data = self.targets(&cluster).data;
                // A modulated covariance would explain a gross outlier near an edge as a region of large noise.
                let view = if data.target.iter().any(|it| it.abs() > GROSS) {
                    View::Reshaped
                } else {
                    View::Physical
                };
                let pilot = Form::Smooth.fit(view, &[], &data.select(&subsample(data.len(), PILOT_ROWS))).0;
                let own: Vec<f64> = stated.column(cluster.representative().output).collect();
                for (row, factor) in
                    pilot.outlier_factors(&data, &own, freedom, least_error).into_iter().flatten().enumerate()
                {
                    let factor = if allowance > 1.0 { (factor / allowance).max(1.0) } else { factor };
                    for member in cluster.members.iter().filter(|_| factor.is_finite()) {
                        let (noise, raised) = (
                            &mut self.noise.row_mut(row)[member.output],
                            factor * stated.row(row)[member.output],
                        );
                        is_settled &= raised < 2.0 * *noise;
                        *noise = raised;
                    }
                }
            }
            if is_settled {
                return;
            }
        }
    }
}
