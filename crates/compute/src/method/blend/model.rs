//! The fitted blend: its base model, plus the errors that its parts predict.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::base_model::BaseModel;
use super::cluster_model::ClusterModel;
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
}

impl Blend {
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
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix, ComputeError> {
        let inputs = self.base.apply(task, Cow::Borrowed(inputs));
        let (height, width) = (inputs.prior.height(), inputs.prior.width());
        let mut errors = Matrix::zeros(height, width);
        for part in &self.parts {
            let targets = part.predict(&part.cluster.columns(task, &inputs));
            for (member, targets) in part.cluster.members.iter().zip(targets.rows()) {
                for (row, target) in targets.iter().enumerate() {
                    errors.row_mut(row)[member.output] = member.centre + member.scale * target;
                }
            }
        }
        let errors = self.transform.invert(task, &inputs, errors);
        Ok(Matrix::from_fn(height, width, |row, at| inputs.prior.row(row)[at] + errors.row(row)[at]))
    }

    fn margins(&self, task: &dyn Task, inputs: &Inputs, share: f64) -> Result<Option<Matrix>, ComputeError> {
        if self.scores.is_empty() {
            return Ok(None);
        }
        let inputs = self.base.apply(task, Cow::Borrowed(inputs));
        let relative_variances =
            self.parts.iter().map(|part| part.relative_variances(&part.cluster.columns(task, &inputs)));
        let variances = self.variances(task, &inputs, &relative_variances.collect::<Vec<_>>());
        let quantiles: Vec<f64> = self.scores.iter().map(|scores| scores.quantile(share)).collect();
        Ok(Some(Matrix::from_fn(variances.height(), variances.width(), |row, at| {
            // A stationary covariance stops growing with distance, but the errors need not.
            let growth = 1.0 + self.range.squared_distance(inputs.x.row(row));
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
