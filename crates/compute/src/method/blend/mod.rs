//! `gp` and `auto`: blends of Gaussian processes that model the prior's errors.
//!
//! A blend learns the errors of a base model, under a target transform. Correlated outputs form a
//! cluster, whose model stacks an ensemble for each candidate kernel, and perhaps a forest.

mod base_model;
mod choice;
mod cluster;
mod cluster_fit;
mod cluster_model;
mod cost;
mod ensemble;
mod extrapolation;
mod fit;
mod fold_ensemble;
mod interval;
mod model;
mod outliers;
mod range;
mod selection;
mod shrinkage;
mod stack;
#[cfg(test)]
mod table_tests;
mod targets;
#[cfg(test)]
mod tests;
mod transform;

use self::model::Blend;
use super::Method;
use crate::ComputeError;
use crate::gp::Candidate::{self, Dense, Enriched, Sparse};
use crate::gp::Form::{Additive, Linear, Smooth, Varying};
use crate::gp::View::{Extended, Physical, Reshaped, Standardised, Whitened};
use crate::learner::{Cost, Fit, Job, Learner, Observer, decode};
use crate::task::Task;

const LEAST_ROWS: usize = 4;

pub fn gp() -> Method {
    Method::new(
        "gp",
        5,
        "A Gaussian process on the prior's errors, with prediction intervals",
        |_, _| {
            let usual = &[(Dense(Smooth, Standardised), 0.68), (Dense(Smooth, Whitened), 0.25)];
            Ok(Box::new(CandidateKernels { usual, precise: &[], reworks_prior: false, has_trees: false }))
        },
        decode::<Blend>,
    )
}

pub fn auto() -> Method {
    Method::new(
        "auto",
        5,
        "Chooses and blends priors, features, Gaussian processes and trees by cross-validation",
        |_, _| {
            let usual = &[
                (Dense(Smooth, Physical), 0.38),
                (Dense(Additive, Physical), 0.25),
                (Dense(Smooth, Reshaped), 0.15),
            ];
            let precise = &[
                Sparse,
                Dense(Linear, Reshaped),
                Dense(Smooth, Whitened),
                Dense(Additive, Extended),
                Enriched(Additive, Extended),
                Enriched(Varying, Reshaped),
            ];
            Ok(Box::new(CandidateKernels { usual, precise, reworks_prior: true, has_trees: true }))
        },
        decode::<Blend>,
    )
}

/// What a method lets its blend try.
struct CandidateKernels {
    /// Each with its weight until the held-out errors say otherwise.
    usual: &'static [(Candidate, f64)],
    /// These are tried only where the rows are precise enough to tell a formula from noise.
    precise: &'static [Candidate],
    /// Whether the prior may be calibrated, and its errors learnt in another transform.
    reworks_prior: bool,
    has_trees: bool,
}

impl Learner for CandidateKernels {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        if rows < LEAST_ROWS {
            return Err(ComputeError(format!(
                "it cross-validates, which takes at least {LEAST_ROWS} training rows"
            )));
        }
        Ok(cost::cost(self, task, rows))
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit, ComputeError> {
        self.cost(job.task, job.train.len())?;
        fit::fit(self, job)
    }
}
