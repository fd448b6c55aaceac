//! From trials to one score a seed, and from those to one summary a cell.

use physweep_records::{Cell, PlannedTrial, Results, SearchOutcome, Status, TrialResult};

use crate::stats::{self, Bootstrap, Counts, Influence, SharedRows};

static PENDING: std::sync::LazyLock<TrialResult> = std::sync::LazyLock::new(TrialResult::default);

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub cell: &'a Cell,
    pub planned: &'a PlannedTrial,
    pub result: &'a TrialResult,
    pub search: Option<&'a SearchOutcome>,
}

impl<'a> Trial<'a> {
    pub fn new(results: &'a Results, planned: &'a PlannedTrial) -> Self {
        Self {
            cell: &results.plan.cells[planned.cell as usize],
            planned,
            result: results.trials.get(&planned.id).map_or(&PENDING, Box::as_ref),
            search: planned.search.and_then(|id| results.searches.get(&id)?.outcome.as_ref()),
        }
    }

    /// The test error, which is infinite for a trial that diverged.
    pub fn error(self) -> Option<f64> {
        match self.result.status {
            Status::Ok => self.result.test_error,
            Status::Diverged => Some(f64::INFINITY),
            Status::Failed | Status::Pending => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Seed<'a> {
    pub cell: &'a Cell,
    pub seed: u64,
    pub retrains: &'a [PlannedTrial],
    pub status: Status,
    pub error: Option<f64>,
    pub prior_error: Option<f64>,
}

/// A seed is scored only once all its retrainings have a result.
pub fn seeds(results: &Results) -> Vec<Seed<'_>> {
    let score = |planned| {
        let trials = || <[PlannedTrial]>::iter(planned).map(|planned| Trial::new(results, planned));
        let errors: Option<Vec<f64>> = trials().map(Trial::error).collect();
        let error = errors.and_then(|errors| stats::median(&stats::sorted(errors)));
        let status = match error {
            Some(error) if error.is_finite() => Status::Ok,
            Some(_) => Status::Diverged,
            None if trials().any(|trial| trial.result.status == Status::Failed) => Status::Failed,
            None => Status::Pending,
        };
        Seed {
            cell: &results.plan.cells[planned[0].cell as usize],
            seed: planned[0].seed,
            retrains: planned,
            status,
            error,
            prior_error: trials().find_map(|trial| trial.result.prior_error),
        }
    };
    results.plan.trials.chunk_by(|a, b| (a.cell, a.seed) == (b.cell, b.seed)).map(score).collect()
}

pub struct Summary<'a> {
    pub cell: &'a Cell,
    pub counts: Counts,
    pub median: Option<f64>,
    pub mean: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// The mean training and test rows of a trial.
    pub sizes: [Option<f64>; 2],
    pub influences: Vec<Influence>,
    pub prior_error: Option<f64>,
}

pub fn summaries<'a>(results: &'a Results, seeds: &[Seed<'a>]) -> impl Iterator<Item = Summary<'a>> {
    let estimator = results.plan.report.estimator;
    let mut bootstrap = Bootstrap::default();
    seeds.chunk_by(|a, b| std::ptr::eq(a.cell, b.cell)).map(move |seeds| {
        let mut counts = Counts::default();
        seeds.iter().for_each(|seed| counts.add(seed.status));
        let errors = stats::sorted(seeds.iter().filter_map(|seed| seed.error));
        let prior_errors = stats::sorted(seeds.iter().filter_map(|seed| seed.prior_error));
        let cell = seeds[0].cell;
        let trials = || seeds.iter().flat_map(|seed| seed.retrains).map(|it| Trial::new(results, it).result);
        // Results of version 0.1 lack their real sizes, so the planned ones stand in.
        let size = |setting: &str, real: fn(&TrialResult) -> Option<u64>| {
            let real: Vec<f64> = trials().filter_map(real).map(|rows| rows as f64).collect();
            stats::mean(&real).or_else(|| crate::number::numeric(cell.settings.get(setting)?))
        };
        let sizes = [size("train_size", |it| it.train_rows), size("test_size", |it| it.test_rows)];
        let influences =
            stats::influences(trials().filter_map(|it| Some((it.test_error?, &it.test_blocks[..]))));
        let (rows, metric) = (sizes.map(|it| it.unwrap_or(1.0)).into(), &results.plan.schema.metric.name);
        let interval = match SharedRows::new(cell.sampling, rows, metric, influences.clone()) {
            Some(shared) => shared.interval(estimator, &errors, &mut bootstrap),
            None => bootstrap.interval(estimator, &errors),
        };
        Summary {
            cell,
            counts,
            median: stats::median(&errors),
            mean: stats::mean(&errors),
            interval,
            sizes,
            influences,
            prior_error: stats::estimate(estimator, &prior_errors),
        }
    })
}
