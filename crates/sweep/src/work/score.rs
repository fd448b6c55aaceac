//! Fits one trial's model, and scores it on test rows that the learner never sees.

use physweep_compute::Refusal;
use physweep_compute::method::{Model, Observer, Progress};
use physweep_compute::rows::Rows;
use physweep_compute::task::metric::{class_of, coverage};
use physweep_records::{CurvePoint, Layout, PlannedTrial, Schema, Status, TrialResult};

use super::blocks::test_blocks;
use crate::identity::hash;
use crate::journal::{Exhibit, Frame, Outcome};
use crate::plan::{Recipe, Source};

const INTERVAL_SHARE: f64 = 0.9;

/// How many test rows of a trial are kept for figures.
pub(crate) fn sample_rows(schema: &Schema, test_size: usize) -> usize {
    let rows =
        if schema.layout == Layout::Trajectory { 4 } else { (512 / schema.outputs.len()).clamp(1, 64) };
    rows.min(test_size)
}

pub(super) fn trial(
    recipe: &Recipe,
    trial: &PlannedTrial,
    architecture: Option<&str>,
) -> Result<Outcome, Refusal> {
    let (source, task) = (&*recipe.source, &*recipe.source.task);
    let train = source.train(trial.seed, recipe.train_size);
    let test = source.test(trial.seed, recipe.test_size);
    let mut watcher = Watcher { source, test: &test, curve: Vec::new(), frames: Vec::new() };
    let fit = recipe.learner.fit(recipe.job(trial, &train, architecture), &mut watcher)?;
    let model = &*fit.model;
    if watcher.frames.is_empty() {
        watcher.draw_field(0, model);
    }

    let predicted = model.predict(task, &test.inputs);
    let test_error = task.error(&predicted, &test.y);
    let train_error = task.error(&model.predict(task, &train.inputs), &train.y);
    let divergence = match () {
        () if fit.diverged => Some("the loss was not finite"),
        () if !(test_error.is_finite() && train_error.is_finite()) => Some("a prediction was not finite"),
        () => None,
    };
    let mut result = Box::new(TrialResult {
        status: if divergence.is_some() { Status::Diverged } else { Status::Ok },
        message: divergence.map(String::from).or(fit.warning),
        train_rows: Some(train.len() as u64),
        test_rows: Some(test.len() as u64),
        prior_error: Some(task.error(&test.inputs.prior, &test.y)),
        parameter_count: Some(model.parameter_count()),
        epochs_run: fit.epochs_run,
        fitted: fit.fitted,
        choice: fit.choice,
        edges: fit.edges,
        curve: watcher.curve,
        ..TrialResult::default()
    });
    let mut exhibit = Exhibit { predicted: Vec::new(), frames: watcher.frames };
    // A diverged model gets no hash: the bits of a NaN differ between processors.
    if divergence.is_none() {
        (result.test_error, result.train_error) = (Some(test_error), Some(train_error));
        result.output_errors = task.output_errors(&predicted, &test.y);
        if let Some(dataset) = source.dataset() {
            let units = dataset.test_units(trial.seed, recipe.test_size);
            result.test_blocks = test_blocks(task, &predicted, &test.y, &units);
        }
        result.coverage = model
            .margins(task, &test.inputs, INTERVAL_SHARE)
            .map(|margins| coverage(&predicted, &margins, &test.y));
        result.model_hash = Some(hash(&model.fingerprint()));
        let kept = ..sample_rows(task.schema(), test.len()) * predicted.width();
        if predicted.values()[kept] != test.inputs.prior.values()[kept] {
            exhibit.predicted = predicted.values()[kept].iter().map(|&value| value as f32).collect();
        }
    }
    Ok(Outcome::Trial(result, exhibit))
}

/// The retraining of a search that diverged.
pub(super) fn untrainable(recipe: &Recipe, trial: &PlannedTrial) -> Outcome {
    let test = recipe.source.test(trial.seed, recipe.test_size);
    let result = TrialResult {
        status: Status::Diverged,
        message: Some("the search diverged".into()),
        prior_error: Some(recipe.source.task.error(&test.inputs.prior, &test.y)),
        ..TrialResult::default()
    };
    Outcome::Trial(result.into(), Exhibit::default())
}

struct Watcher<'a> {
    source: &'a Source,
    test: &'a Rows,
    curve: Vec<CurvePoint>,
    frames: Vec<Frame>,
}

impl Watcher<'_> {
    fn draw_field(&mut self, step: u64, model: &dyn Model) {
        if let Some((_, inputs)) = self.source.plane() {
            let scores = model.predict(&*self.source.task, inputs);
            let classes: Vec<_> = scores.rows().map(|scores| class_of(scores) as u8).collect();
            self.frames.push(Frame::pack(step, &classes));
        }
    }
}

impl Observer for Watcher<'_> {
    fn observe(&mut self, Progress { epoch, step, train_loss }: Progress, model: &dyn Model) {
        let task = &*self.source.task;
        let test_error = task.error(&model.predict(task, &self.test.inputs), &self.test.y);
        self.curve.push(CurvePoint { epoch, step, train_loss, test_error });
        self.draw_field(step, model);
    }
}
