//! Does one job. Whatever happens inside it, it ends in an outcome.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use physweep_compute::pipeline::FitOptions;
use physweep_compute::{Cancel, ComputeError};
use physweep_records::{Phase, SearchResult, Status, TrialResult};

use super::score;
use crate::journal::{Exhibit, Outcome};
use crate::plan::{Job, Recipe, Sweep};

/// What a search leaves for its retrainings.
#[derive(Clone)]
pub(crate) enum Finding {
    Architecture(String),
    Diverged,
    Failed(String),
}

impl Finding {
    pub fn of(search: &SearchResult) -> Self {
        match (search.status, &search.outcome) {
            (Status::Ok, Some(outcome)) => Self::Architecture(outcome.architecture.clone()),
            (Status::Diverged, _) => Self::Diverged,
            _ => Self::Failed(search.message.clone().unwrap_or_default()),
        }
    }
}

pub(super) fn perform(sweep: &Sweep, job: &Job, finding: Option<Finding>, cancel: &Cancel) -> Outcome {
    let (trial, recipe) = sweep.trial_of(job);
    let options = FitOptions {
        seed: trial.seed,
        retrain: trial.retrain.into(),
        architecture: None,
        cancel: cancel.clone(),
    };
    let attempt = || match (job.phase, finding) {
        (Phase::Search, _) => search(recipe, &options),
        (Phase::Train, None) => score::trial(recipe, &options),
        (Phase::Train, Some(Finding::Architecture(text))) => {
            score::trial(recipe, &FitOptions { architecture: Some(&text), ..options })
        }
        (Phase::Train, Some(Finding::Diverged)) => score::untrainable(recipe, trial.seed),
        (Phase::Train, Some(Finding::Failed(cause))) => {
            Err(ComputeError(format!("the search failed: {cause}")))
        }
    };
    match catch_unwind(AssertUnwindSafe(attempt)) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(ComputeError(cause))) => failure(job.phase, cause),
        Err(panic) => failure(job.phase, format!("panicked: {}", panic_text(&*panic))),
    }
}

fn search(recipe: &Recipe, options: &FitOptions) -> Result<Outcome, ComputeError> {
    let train = recipe.source.train(options.seed, recipe.train_size)?;
    let outcome =
        recipe.pipeline.search(&train, options)?.expect("only a method with a search has search jobs");
    Ok(Outcome::Search(Box::new(SearchResult {
        status: if outcome.diverged { Status::Diverged } else { Status::Ok },
        message: outcome.diverged.then(|| "the loss or a logit was not finite".into()),
        outcome: Some(outcome),
    })))
}

fn failure(phase: Phase, cause: String) -> Outcome {
    let (status, message) = (Status::Failed, Some(cause));
    match phase {
        Phase::Search => Outcome::Search(SearchResult { status, message, outcome: None }.into()),
        Phase::Train => Outcome::Trial(
            TrialResult { status, message, ..TrialResult::default() }.into(),
            Exhibit::default(),
        ),
    }
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
