//! The prior alone: the yardstick for every other method.

use serde::{Deserialize, Serialize};

use super::Method;
use crate::ComputeError;
use crate::data::rows::{Inputs, Matrix};
use crate::encoding::{encode, fingerprint};
use crate::learner::{Cost, Fit, Job, Learner, Model, Observer, decode};
use crate::task::Task;

pub fn method() -> Method {
    Method {
        learns: false,
        ..Method::new(
            "prior",
            1,
            "The prior alone; nothing is trained",
            |_, _| Ok(Box::new(Prior)),
            decode::<Prior>,
        )
    }
}

#[derive(Serialize, Deserialize)]
struct Prior;

impl Learner for Prior {
    fn cost(&self, _: &dyn Task, _: usize) -> Result<Cost, ComputeError> {
        Ok(Cost::default())
    }

    fn fit(&self, _: Job, _: &mut dyn Observer) -> Result<Fit, ComputeError> {
        Ok(Fit::of(Prior))
    }
}

impl Model for Prior {
    fn predict(&self, _: &dyn Task, inputs: &Inputs) -> Result<Matrix, ComputeError> {
        Ok(inputs.prior.clone())
    }

    fn reads_inputs(&self) -> bool {
        false
    }

    fn parameter_count(&self) -> u64 {
        0
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn fingerprint(&self) -> Vec<u8> {
        fingerprint(self)
    }
}
