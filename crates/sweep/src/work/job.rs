//! Does one job. Whatever happens inside it, it ends in an outcome.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use physweep_compute::pipeline::FitOptions;
use physweep_compute::{Cancel, ComputeError};
use physweep_records::{Phase, SearchResult, Status, TrialResult};

use super::score;
use crate::journal::{FigureData, Outcome};
use crate::plan::{CellConfig, Job, Sweep};

/// What the retrainings of a search need to know of its result.
#[derive(Clone)]
pub(crate) enum SearchSummary {
    Architecture(String),
    Diverged,
    Failed(String),
}

impl SearchSummary {
    pub fn of(search: &SearchResult) -> Self {
        match (search.status, &search.outcome) {
            (Status::Ok, Some(outcome)) => Self::Architecture(outcome.architecture.clone()),
            (Status::Diverged, _) => Self::Diverged,
            _ => Self::Failed(search.message.clone().unwrap_or_default()),
        }
    }
}

pub(super) fn perform(sweep: &Sweep, job: &Job, summary: Option<SearchSummary>, cancel: &Cancel) -> Outcome {
    let (trial, config) = sweep.trial_of(job);
    let options = FitOptions {
        seed: trial.seed,
        retrain: trial.retrain.into(),
        cancel: cancel.clone(),
        ..FitOptions::default()
    };
    let attempt = || match (job.phase, summary) {
        (Phase::Search, _) => search(config, &options),
        (Phase::Train, None) => score::trial(config, &options),
        (Phase::Train, Some(SearchSummary::Architecture(text))) => {
            score::trial(config, &FitOptions { architecture: Some(&text), ..options })
        }
        (Phase::Train, Some(SearchSummary::Diverged)) => score::untrainable(config, trial.seed),
        (Phase::Train, Some(SearchSummary::Failed(cause))) => {
            Err(ComputeError(format!("the search failed: {cause}")))
        }
    };
    match catch_unwind(AssertUnwindSafe(attempt)) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(ComputeError(cause))) => failure(job.phase, cause),
        Err(panic) => failure(job.phase, format!("panicked: {}", panic_text(&*panic))),
    }
}

fn search(config: &CellConfig, options: &FitOptions) -> Result<Outcome, ComputeError> {
    let train = config.source.train(options.seed, config.train_size)?;
    let outcome =
        config.pipeline.search(&train, options)?.expect("only a method with a search has search jobs");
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
            FigureData::default(),
        ),
    }
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
