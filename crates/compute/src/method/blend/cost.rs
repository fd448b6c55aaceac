//! What a blend is expected to take, from counts of its arithmetic and measured rates.

use super::cluster_model::{FINALISTS, TRIAL_ROWS};
use super::fold_ensemble::{REFINING_EVALUATIONS, REFINING_ROWS, TUNING_ROWS, fold_count};
use super::{CandidateKernels, base_model};
use crate::gp::{Candidate, MOST_CURVED, centre_count};
use crate::learner::Cost;
use crate::method::calibrated::fit_cost;
use crate::task::Task;
use crate::trees::Forest;

/// The evaluations of the marginal likelihood that a search and a dense candidate amount to.
const OF_SEARCH: f64 = 1800.0;
const OF_DENSE: f64 = 90.0;

pub fn cost(kernels: &CandidateKernels, task: &dyn Task, rows: usize) -> Cost {
    let schema = task.schema();
    // The clusters are not known yet. Many outputs mostly fall into a few.
    let clusters = (schema.outputs.len() as f64).min(2.0 + schema.outputs.len() as f64 / 64.0);
    let features = (schema.inputs + 4 * schema.inputs.min(MOST_CURVED)) as f64;
    let pair = 2.0 + 0.08 * features;
    let evaluation = |rows: usize| {
        let rows = rows as f64;
        4000.0 + rows * rows * (pair + 0.035 * rows)
    };
    let folds = fold_count(rows);
    let others = rows - rows / folds;
    let searches = kernels.candidates.contains(&Candidate::Sparse);
    let evaluations = OF_DENSE * kernels.candidates.len() as f64 + if searches { OF_SEARCH } else { 0.0 };
    let (count, centres) = (rows as f64, centre_count(rows) as f64);
    let refining = if rows > TRIAL_ROWS { others.min(REFINING_ROWS) } else { rows };
    let conditioning = count * centres * (pair + if centres < count { 0.09 } else { 0.06 } * centres);
    let of_finalist = REFINING_EVALUATIONS as f64 * evaluation(refining) + conditioning;
    let of_fold = evaluations * evaluation(others.min(TUNING_ROWS)) + FINALISTS as f64 * of_finalist;
    let calibrating = if kernels.reworks_prior && task.calibration().is_some() {
        base_model::FOLDS as f64 * fit_cost(task, rows.min(base_model::MOST_ROWS)).nanoseconds
    } else {
        0.0
    };
    let growing = if kernels.has_trees { 4.0 * schema.inputs as f64 * Forest::visits(rows) } else { 0.0 };
    let copies = 2.0 * count * (schema.columns.len() + 3 * schema.outputs.len()) as f64;
    let dictionary = if searches { 12_000.0 * others.min(TUNING_ROWS) as f64 } else { 0.0 };
    Cost {
        nanoseconds: clusters * (folds as f64 * of_fold + growing) + calibrating,
        bytes: 8.0 * (copies + dictionary + 5.0 * centres * centres),
    }
}
