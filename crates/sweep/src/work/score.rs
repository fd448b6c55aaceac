//! Fits one trial's model, and scores it on test rows that the learner never sees.

use std::ops::Deref;

use physweep_compute::ComputeError;
use physweep_compute::learner::{Model, Progress};
use physweep_compute::pipeline::{FitOptions, Predictor};
use physweep_compute::rows::Rows;
use physweep_compute::task::Task;
use physweep_compute::task::metric::class_of;
use physweep_records::{CurvePoint, Layout, Predicted, Status, TrialResult};

use super::blocks::test_blocks;
use crate::data::DataSource;
use crate::identity::hash;
use crate::journal::{FigureData, Outcome, PackedField};
use crate::plan::CellConfig;

const INTERVAL_SHARE: f64 = 0.9;

/// How many test rows of a trial are kept for figures.
pub(crate) fn sample_rows(task: &dyn Task, test_size: usize) -> usize {
    let outputs = task.schema().outputs.len();
    let rows = match task.schema().layout {
        Layout::Runs => 5000 / outputs,
        Layout::Trajectory => 4,
        Layout::Values | Layout::Classes => (512 / outputs).clamp(1, 64),
    };
    rows.min(test_size)
}

pub(super) fn trial(config: &CellConfig, options: &FitOptions) -> Result<Outcome, ComputeError> {
    let (source, task) = (&*config.source, &*config.source.task);
    let train = source.train(options.seed, config.train_size)?;
    let test = source.test(options.seed, config.test_size)?;
    let mut recorder = CurveRecorder { source, test: &test, curve: Vec::new(), frames: Vec::new() };
    let fit = config
        .pipeline
        .fit_observed(&train, options, &mut |progress, model| recorder.observe(progress, &model))?;
    let (predictor, model) = (&fit.model, &*fit.model.model);
    if recorder.frames.is_empty() {
        recorder.draw_field(0, predictor);
    }

    let predicted = match source.dataset().and_then(|dataset| dataset.with_lead_in(test.len())) {
        Some(inputs) => predictor.predict(&inputs)?.slice(inputs.x.height() - test.len()..inputs.x.height()),
        None => predictor.predict(&test.inputs)?,
    };
    if test.y.values().iter().all(|target| target.is_nan()) {
        return Err(ComputeError::new("the test rows have no measurement after a run's first row"));
    }
    let test_error = task.error(&predicted, &test.y);
    let train_error = task.error(&predictor.predict(&train.inputs)?, &train.y);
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
        curve: recorder.curve,
        ..TrialResult::default()
    });
    let mut figure_data = FigureData { frames: recorder.frames, ..FigureData::default() };
    // A diverged model gets no hash: the bits of a NaN differ between processors.
    if divergence.is_none() {
        (result.test_error, result.train_error) = (Some(test_error), Some(train_error));
        result.output_errors = task.output_errors(&predicted, &test.y);
        if let Some(dataset) = source.dataset() {
            let units = dataset.test_units(options.seed, config.test_size);
            result.test_blocks = test_blocks(task, &predicted, &test.y, &units);
        }
        let intervals = predictor.intervals(&test.inputs, &predicted, INTERVAL_SHARE)?;
        result.coverage = intervals.as_ref().map(|intervals| intervals.coverage(&test.y));
        result.model_hash = Some(hash(&model.fingerprint()));
        let has_physics = !predictor.preparation.state.without_physics;
        if source.dataset().is_some_and(|it| it.table().is_some()) && model.reads_inputs() && has_physics {
            figure_data.explanations = predictor.explain(&train, &result.fitted)?;
        }
        figure_data.predictions = source.keeps_predictions().then(|| {
            let [lower, upper] = intervals
                .map(|it| [it.lower, it.upper].map(|ends| ends.values().to_vec()))
                .unwrap_or_default();
            let outside =
                test.inputs.x.rows().filter_map(|row| predictor.preparation.is_outside(row)).collect();
            Box::new(Predicted { values: predicted.values().to_vec(), lower, upper, outside })
        });
        figure_data.rows = source.table_of_function().map(|_| {
            Box::new([&test.inputs.x, &test.y].map(|it| it.slice(0..sample_rows(task, test.len()))))
        });
        let kept = ..sample_rows(task, test.len()) * predicted.width();
        if predicted.values()[kept] != test.inputs.prior.values()[kept] {
            figure_data.predicted = predicted.values()[kept].iter().map(|&value| value as f32).collect();
        }
    }
    Ok(Outcome::Trial(result, figure_data))
}

/// The outcome of a retraining whose search diverged, which leaves nothing to train.
pub(super) fn untrainable(config: &CellConfig, seed: u64) -> Result<Outcome, ComputeError> {
    let test = config.source.test(seed, config.test_size)?;
    let result = TrialResult {
        status: Status::Diverged,
        message: Some("the search diverged".into()),
        prior_error: Some(config.source.task.error(&test.inputs.prior, &test.y)),
        ..TrialResult::default()
    };
    Ok(Outcome::Trial(result.into(), FigureData::default()))
}

struct CurveRecorder<'a> {
    source: &'a DataSource,
    test: &'a Rows,
    curve: Vec<CurvePoint>,
    frames: Vec<PackedField>,
}

impl CurveRecorder<'_> {
    fn draw_field(&mut self, step: u64, predictor: &Predictor<impl Deref<Target = dyn Model>>) {
        if let Some((_, inputs)) = self.source.plane()
            && let Ok(scores) = predictor.predict(inputs)
        {
            let classes: Vec<_> = scores.rows().map(|scores| class_of(scores) as u8).collect();
            self.frames.push(PackedField::pack(step, &classes));
        }
    }

    fn observe(&mut self, Progress { epoch, step, train_loss }: Progress, predictor: &Predictor<&dyn Model>) {
        let task = &*self.source.task;
        let test_error =
            predictor.predict(&self.test.inputs).map_or(f64::NAN, |it| task.error(&it, &self.test.y));
        self.curve.push(CurvePoint { epoch, step, train_loss, test_error });
        self.draw_field(step, predictor);
    }
}
