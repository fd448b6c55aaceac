//! `gp` and `auto`: blends of Gaussian processes that model the prior's errors.
//!
//! A blend corrects a *baseline*, in some *frame*. Its outputs fall into *families*, and each family
//! has a *part*: a *stack* of *committees*, one for each recipe, and perhaps a forest.

mod baseline;
mod choice;
mod committee;
mod cost;
mod family;
mod fit;
mod footing;
mod forest;
mod frame;
mod interval;
mod model;
mod part;
mod range;
mod stack;
#[cfg(test)]
mod tests;

use self::model::Blend;
use super::{Cost, Fit, Job, Learner, Method, Observer, decode};
use crate::Refusal;
use crate::process::Form::{Additive, Linear, Smooth, Varying};
use crate::process::Recipe::{self, Dense, Enriched, Sparse};
use crate::process::View::{Extended, Reshaped, Standardised, Whitened};
use crate::task::Task;

const LEAST_ROWS: usize = 4;

pub static GP: Method = Method {
    name: "gp",
    version: 3,
    help: "A Gaussian process on the prior's errors, with prediction intervals",
    settings: &[],
    search: None,
    learner: |_, _| {
        let recipes = &[Dense(Smooth, Standardised), Dense(Smooth, Whitened)];
        Ok(Box::new(Repertoire { recipes, reworks_prior: false, has_trees: false }))
    },
    load: decode::<Blend>,
};

pub static AUTO: Method = Method {
    name: "auto",
    version: 3,
    help: "Chooses and blends priors, features, Gaussian processes and trees by cross-validation",
    settings: &[],
    search: None,
    learner: |_, _| {
        let recipes = &[
            Sparse,
            Dense(Linear, Reshaped),
            Dense(Smooth, Reshaped),
            Dense(Smooth, Whitened),
            Dense(Additive, Extended),
            Enriched(Additive, Extended),
            Enriched(Varying, Reshaped),
        ];
        Ok(Box::new(Repertoire { recipes, reworks_prior: true, has_trees: true }))
    },
    load: decode::<Blend>,
};

/// What a method lets its blend try.
struct Repertoire {
    recipes: &'static [Recipe],
    /// Whether the prior may be calibrated, and its errors learnt in another frame.
    reworks_prior: bool,
    has_trees: bool,
}

impl Learner for Repertoire {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, Refusal> {
        if rows < LEAST_ROWS {
            return Err(Refusal(format!(
                "it cross-validates, which takes at least {LEAST_ROWS} training rows"
            )));
        }
        Ok(cost::cost(self, task, rows))
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit, Refusal> {
        self.cost(job.task, job.train.len())?;
        Ok(fit::fit(self, job))
    }
}
