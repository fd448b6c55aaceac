//! The prior alone: the yardstick for every other method.

use serde::{Deserialize, Serialize};

use super::{Cost, Fit, Job, Learner, Method, Model, Observer, decode, encode, fingerprint};
use crate::Refusal;
use crate::rows::{Inputs, Matrix};
use crate::task::Task;

pub static METHOD: Method = Method {
    name: "prior",
    version: 1,
    help: "The prior alone; nothing is trained",
    settings: &[],
    search: None,
    learner: |_, _| Ok(Box::new(Prior)),
    load: decode::<Prior>,
};

#[derive(Serialize, Deserialize)]
struct Prior;

impl Learner for Prior {
    fn cost(&self, _: &dyn Task, _: usize) -> Result<Cost, Refusal> {
        Ok(Cost::default())
    }

    fn fit(&self, _: Job, _: &mut dyn Observer) -> Result<Fit, Refusal> {
        Ok(Fit::of(Prior))
    }
}

impl Model for Prior {
    fn predict(&self, _: &dyn Task, inputs: &Inputs) -> Matrix {
        inputs.prior.clone()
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
