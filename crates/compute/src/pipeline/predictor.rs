//! A model together with its task and the preparation of its rows.

use std::ops::Deref;
use std::sync::Arc;

use super::Preparation;
use crate::data::rows::{Inputs, Matrix};
use crate::learner::Model;
use crate::task::Task;
use crate::{ComputeError, Result};

/// All that is needed to predict. It owns its model, unless that is still being trained.
pub struct Predictor<M = Box<dyn Model>> {
    pub preparation: Arc<Preparation>,
    pub model: M,
}

/// The ends of a prediction interval for each row and output.
#[derive(Clone, Debug, PartialEq)]
pub struct Intervals {
    pub lower: Matrix,
    pub upper: Matrix,
}

impl<M: Deref<Target = dyn Model>> Predictor<M> {
    pub fn task(&self) -> &dyn Task {
        &*self.preparation.task
    }

    pub fn predict(&self, inputs: &Inputs) -> Result<Matrix> {
        let inputs = self.preparation.inputs(inputs)?;
        let predicted = self.model.predict(&*self.preparation.learner_task, &inputs)?;
        Ok(self.preparation.outputs(with_shape_of(&inputs, predicted)?))
    }

    /// Intervals around `predicted` that should hold this `share` of the targets, if the model has any.
    pub fn intervals(&self, inputs: &Inputs, predicted: &Matrix, share: f64) -> Result<Option<Intervals>> {
        let inputs = self.preparation.inputs(inputs)?;
        let Some(margins) = self.model.margins(&*self.preparation.learner_task, &inputs, share)? else {
            return Ok(None);
        };
        let (margins, logarithmic) = (with_shape_of(&inputs, margins)?, self.preparation.state.logarithmic);
        let shifted = |value, shift| if logarithmic { value * libm::exp(shift) } else { value + shift };
        let [lower, upper] = [-1.0, 1.0]
            .map(|side| predicted.zip_with(&margins, |value, margin| shifted(value, side * margin)));
        Ok(Some(Intervals { lower, upper }))
    }
}

impl Intervals {
    /// The share of the targets that they hold.
    pub fn coverage(&self, truth: &Matrix) -> f64 {
        let ends = self.lower.values().iter().zip(self.upper.values());
        let held =
            ends.zip(truth.values()).filter(|&((lower, upper), value)| (lower..=upper).contains(&value));
        held.count() as f64 / truth.values().len() as f64
    }
}

/// Someone else's model may give the wrong shape, which must not become a wrong error.
fn with_shape_of(inputs: &Inputs, result: Matrix) -> Result<Matrix> {
    let [found, wanted] = [&result, &inputs.prior].map(|matrix| (matrix.height(), matrix.width()));
    if found != wanted {
        return Err(ComputeError(format!("the model gave {found:?} rows and outputs, not {wanted:?}")));
    }
    Ok(result)
}
