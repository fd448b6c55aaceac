//! Joins a plan with what the journal holds of it, for the report.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use physweep_compute::pipeline::CorrectedFormula;
use physweep_compute::rows::Rows;
use physweep_compute::task::Part;
use physweep_records::{
    Estimate, Explanation, FieldGrid, Id, PlannedTrial, Predicted, Results, Status, TestPrediction, TestSet,
};

use crate::journal::{FigureData, PackedField, RecordedJobs};
use crate::plan::{CellConfig, Sweep};
use crate::work::sample_rows;

pub fn gather(sweep: &Sweep, mut recorded: RecordedJobs) -> Results {
    let mut explanations = Vec::new();
    let (mut samples, mut fields, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for trial in &sweep.plan.trials {
        let Some(figure_data) = recorded.figure_data.get(&trial.id).filter(|_| seen.insert(trial.id)) else {
            continue;
        };
        let config = &sweep.configs[trial.cell as usize];
        if recorded.trials[&trial.id].status == Status::Ok && config.has_same_rows {
            samples.extend(samples_of(config, trial, figure_data));
            explanations.extend(explanations_of(
                config,
                trial,
                &recorded.trials[&trial.id].fitted,
                figure_data,
            ));
        }
        if let Some((plane, _)) = config.source.plane().filter(|_| !figure_data.frames.is_empty()) {
            fields.push(FieldGrid {
                trial: trial.id,
                across: plane.across.clone(),
                up: plane.up.clone(),
                truth: plane.classes.clone(),
                frames: figure_data.frames.iter().map(PackedField::unpack).collect(),
            });
        }
    }
    let keeps_predictions = sweep.configs.iter().any(|config| config.source.keeps_predictions());
    let predictions = keeps_predictions.then(|| predictions_of(sweep, &mut recorded));
    // Unlike `flatten`, this reuses the list's memory.
    #[expect(clippy::filter_map_identity)]
    let timings = recorded.timings.into_iter().filter_map(|timing| timing).collect();
    Results {
        plan: sweep.plan.clone(),
        trials: recorded.trials,
        searches: recorded.searches,
        timings,
        samples,
        fields,
        explanations,
        predictions,
    }
}

/// A trial's first test rows with its predictions. Rows that the journal lacks are made again.
fn samples_of(config: &CellConfig, trial: &PlannedTrial, figure_data: &FigureData) -> Vec<TestPrediction> {
    let schema = config.source.task.schema();
    let test = match figure_data.rows.as_deref() {
        Some([x, y]) => config.source.task.inputs(x.clone()).map(|it| Arc::new(Rows::new(it, y.clone()))),
        None if config.source.table_of_function().is_some() => return Vec::new(),
        None => config.source.test(trial.seed, config.test_size),
    };
    let Ok(test) = test else { return Vec::new() };
    let mut predictions = figure_data.predicted.chunks(schema.outputs.len());
    let sample = |row| {
        let prior = test.inputs.prior.row(row).to_vec();
        let widened = |values: &[f32]| values.iter().copied().map(f64::from).collect();
        TestPrediction {
            trial: trial.id,
            row: row as u32,
            inputs: test.inputs.x.row(row)[..schema.inputs].to_vec(),
            truth: test.y.row(row).to_vec(),
            predicted: predictions.next().map_or_else(|| prior.clone(), widened),
            prior,
        }
    };
    (0..sample_rows(&*config.source.task, test.len())).map(sample).collect()
}

fn explanations_of(
    config: &CellConfig,
    trial: &PlannedTrial,
    fitted: &[Estimate],
    figure_data: &FigureData,
) -> Option<(Id, Vec<Explanation>)> {
    let mut explanations = Some(figure_data.explanations.clone()).filter(|it| !it.is_empty())?;
    config.source.dataset()?;
    let train = config.source.train(trial.seed, config.train_size).ok()?;
    CorrectedFormula { task: &*config.source.task, fitted }.add_points(&train, &mut explanations);
    Some((trial.id, explanations))
}

/// Each trial's predictions with its test rows, which the trials of one seed share.
fn predictions_of(sweep: &Sweep, recorded: &mut RecordedJobs) -> Vec<(Id, Arc<TestSet>, Predicted)> {
    let mut sets: HashMap<Id, Option<Arc<TestSet>>> = HashMap::new();
    let with_rows = |trial: &PlannedTrial| {
        let (config, predicted) =
            (&sweep.configs[trial.cell as usize], recorded.predictions.remove(&trial.id)?);
        let test_set = || {
            let (file, positions) = config.source.dataset().filter(|_| config.has_same_rows)?.positions(
                Part::Test,
                trial.seed,
                config.test_size,
            );
            let (rows, numbers) =
                (file.select(&positions).ok()?, positions.iter().map(|&row| file.number(row)).collect());
            Some(Arc::new(TestSet {
                numbers,
                truth: rows.y.values().into(),
                prior: rows.inputs.prior.values().into(),
            }))
        };
        Some((trial.id, sets.entry(trial.data_hash).or_insert_with(test_set).clone()?, predicted))
    };
    sweep.plan.trials.iter().filter_map(with_rows).collect()
}
