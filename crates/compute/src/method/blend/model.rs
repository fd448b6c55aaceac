//! The fitted blend: its base model, plus the errors that its parts predict.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::base_model::BaseModel;
use super::cluster_model::ClusterModel;
use super::extrapolation::Accuracy;
use super::interval::Scores;
use super::range::TrainingRange;
use super::transform::Transform;
use crate::ComputeError;
use crate::data::rows::{Inputs, Matrix};
use crate::encoding::{encode, fingerprint};
use crate::learner::Model;
use crate::task::Task;

#[derive(Serialize, Deserialize)]
pub struct Blend {
    pub base: BaseModel,
    pub transform: Transform,
    pub parts: Vec<ClusterModel>,
    /// For each output. Classes have none.
    pub scores: Vec<Scores>,
    #[serde(default, deserialize_with = "crate::encoding::since_format_2")]
    pub range: TrainingRange,
    /// For each output. Classes have none, and neither have files of format 1.
    #[serde(default, deserialize_with = "crate::encoding::since_format_2")]
    pub accuracies: Vec<Accuracy>,
}

impl Blend {
    /// What each part sees of these rows, whose prior is the base model.
    fn columns(&self, task: &dyn Task, inputs: &Inputs) -> impl Iterator<Item = Matrix> {
        let mut sensitivities = self.base.sensitivities(task, inputs);
        self.transform.apply(task, inputs, &mut sensitivities);
        self.parts.iter().map(move |part| part.cluster.columns(task, inputs, &sensitivities))
    }

    /// The variances that each part's relative variances stand for, in the outputs' units.
    pub fn variances(
        &self,
        task: &dyn Task,
        inputs: &Inputs,
        relative_variances: &[impl AsRef<[f64]>],
    ) -> Matrix {
        let mut variances = Matrix::zeros(inputs.prior.height(), inputs.prior.width());
        for (part, relative_variances) in self.parts.iter().zip(relative_variances) {
            for (row, variance) in relative_variances.as_ref().iter().enumerate() {
                for member in &part.cluster.members {
                    variances.row_mut(row)[member.output] = variance * member.scale * member.scale;
                }
            }
        }
        self.transform.invert_variances(task, inputs, variances)
    }
}

impl Model for Blend {
    fn predict(&self, task: &dyn Task, given: &Inputs) -> Result<Matrix, ComputeError> {
        let inputs = self.base.apply(task, Cow::Borrowed(given));
        let (height, width) = (inputs.prior.height(), inputs.prior.width());
        let [mut errors, mut relative_variances] = [(); 2].map(|()| Matrix::zeros(height, width));
        for (part, columns) in self.parts.iter().zip(self.columns(task, &inputs)) {
            let variances = part.relative_variances(&columns);
            for (member, targets) in part.cluster.members.iter().zip(part.predict(&columns).rows()) {
                for (row, (target, &variance)) in targets.iter().zip(&variances).enumerate() {
                    errors.row_mut(row)[member.output] = member.centre + member.scale * target;
                    relative_variances.row_mut(row)[member.output] = variance;
                }
            }
        }
        let errors = self.transform.invert(task, &inputs, errors);
        let distances: Vec<f64> =
            inputs.x.rows().map(|row| self.range.squared_distance(row).sqrt()).collect();
        Ok(Matrix::from_fn(height, width, |row, at| {
            let predicted = inputs.prior.row(row)[at] + errors.row(row)[at];
            let hedge = |it: &Accuracy| {
                it.hedge(predicted, given.prior.row(row)[at], relative_variances.row(row)[at], distances[row])
            };
            self.accuracies.get(at).map_or(predicted, hedge)
        }))
    }

    fn margins(&self, task: &dyn Task, inputs: &Inputs, share: f64) -> Result<Option<Matrix>, ComputeError> {
        if self.scores.is_empty() {
            return Ok(None);
        }
        let inputs = self.base.apply(task, Cow::Borrowed(inputs));
        let parts = self.parts.iter().zip(self.columns(task, &inputs));
        let relative: Vec<_> = parts.map(|(part, columns)| part.relative_variances(&columns)).collect();
        let variances = self.variances(task, &inputs, &relative);
        let quantiles: Vec<f64> = self.scores.iter().map(|scores| scores.quantile(share)).collect();
        Ok(Some(Matrix::from_fn(variances.height(), variances.width(), |row, at| {
            // A stationary covariance stops growing with distance, but the errors need not.
            let squared = self.range.squared_distance(inputs.x.row(row));
            let growth = 1.0 + squared + self.accuracies.get(at).map_or(0.0, |it| it.growth(squared.sqrt()));
            quantiles[at] * (growth * variances.row(row)[at]).sqrt()
        })))
    }

    fn parameter_count(&self) -> u64 {
        (self.parts.iter().map(ClusterModel::parameter_count).sum::<usize>() + self.base.parameter_count())
            as u64
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn fingerprint(&self) -> Vec<u8> {
        fingerprint(self)
    }
}
