//! Turns a cluster's errors into what its Gaussian processes and trees learn from.

use super::cluster::Cluster;
use super::ensemble::samples;
use super::shrinkage::Shrunk;
use crate::data::rows::{Matrix, Rows};
use crate::gp::{Columns, TrainingSet};
use crate::learner::Job;
use crate::linalg::{add_scaled, dot, mean_square, quantile};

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
}
