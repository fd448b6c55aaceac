//! Joins a plan with what the journal holds of it, for the report.

use std::collections::HashSet;

use physweep_records::{FieldGrid, PlannedTrial, Results, Status, TestPrediction};

use crate::journal::{Exhibit, Frame, Ledger};
use crate::plan::{Recipe, Sweep};
use crate::work::sample_rows;

pub fn gather(sweep: &Sweep, ledger: Ledger) -> Results {
    let (mut samples, mut fields, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for trial in &sweep.plan.trials {
        let Some(exhibit) = ledger.exhibits.get(&trial.id).filter(|_| seen.insert(trial.id)) else {
            continue;
        };
        let recipe = &sweep.recipes[trial.cell as usize];
        if ledger.trials[&trial.id].status == Status::Ok && recipe.has_same_rows {
            samples.extend(samples_of(recipe, trial, exhibit));
        }
        if let Some((plane, _)) = recipe.source.plane().filter(|_| !exhibit.frames.is_empty()) {
            fields.push(FieldGrid {
                trial: trial.id,
                across: plane.across.clone(),
                up: plane.up.clone(),
                truth: plane.classes.clone(),
                frames: exhibit.frames.iter().map(Frame::unpack).collect(),
            });
        }
    }
    // Unlike `flatten`, this reuses the list's memory.
    #[expect(clippy::filter_map_identity)]
    let timings = ledger.timings.into_iter().filter_map(|timing| timing).collect();
    Results {
        plan: sweep.plan.clone(),
        trials: ledger.trials,
        searches: ledger.searches,
        timings,
        samples,
        fields,
    }
}

/// The journal has only the predictions. The rows are made again.
fn samples_of(recipe: &Recipe, trial: &PlannedTrial, exhibit: &Exhibit) -> Vec<TestPrediction> {
    let schema = recipe.source.task.schema();
    let Ok(test) = recipe.source.test(trial.seed, recipe.test_size) else { return Vec::new() };
    let mut predictions = exhibit.predicted.chunks(schema.outputs.len());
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
