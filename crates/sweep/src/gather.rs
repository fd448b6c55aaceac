//! Joins a plan with what the journal holds of it, for the report.

use std::collections::HashSet;

use physweep_records::{FieldGrid, PlannedTrial, Results, Status, TestPrediction};

use crate::journal::{FigureData, PackedField, RecordedJobs};
use crate::plan::{CellConfig, Sweep};
use crate::work::sample_rows;

pub fn gather(sweep: &Sweep, recorded: RecordedJobs) -> Results {
    let (mut samples, mut fields, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for trial in &sweep.plan.trials {
        let Some(figure_data) = recorded.figure_data.get(&trial.id).filter(|_| seen.insert(trial.id)) else {
            continue;
        };
        let config = &sweep.configs[trial.cell as usize];
        if recorded.trials[&trial.id].status == Status::Ok && config.has_same_rows {
            samples.extend(samples_of(config, trial, figure_data));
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
        explanations: Vec::new(),
        predictions: None,
    }
}

/// A trial's first test rows with its predictions. The journal has only the predictions, so the rows are made
/// again.
fn samples_of(config: &CellConfig, trial: &PlannedTrial, figure_data: &FigureData) -> Vec<TestPrediction> {
    let schema = config.source.task.schema();
    let Ok(test) = config.source.test(trial.seed, config.test_size) else { return Vec::new() };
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
    (0..sample_rows(schema, test.len())).map(sample).collect()
}
