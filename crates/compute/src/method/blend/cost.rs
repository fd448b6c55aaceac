//! What a blend is expected to take, from counts of its arithmetic and measured rates.

use physweep_records::Layout;

use super::cluster::{categories, numeric_inputs};
use super::cluster_fit::{FINALISTS, TRIAL_ROWS};
use super::ensemble::{DRAWS, samples};
use super::fold_ensemble::{FEW_CLUSTERS, REFINING_EVALUATIONS, REFINING_ROWS, TUNING_ROWS, fold_count};
use super::outliers::PILOT_ROWS;
use super::{CandidateKernels, base_model};
use crate::gp::{MOST_CURVED, THINNING, WARM_UP, centre_count};
use crate::learner::Cost;
use crate::method::calibrated::fit_cost;
use crate::task::Task;
use crate::trees::Forest;

/// The evaluations of the marginal likelihood that a search, and the tuning of one covariance, amount to.
const OF_SEARCH: f64 = 800.0;
const OF_TUNING: f64 = 45.0;
/// Noisy rows are spared most of the candidates for precise ones, so the estimate lies between the two cases.
const PRECISE_SHARE: f64 = 0.65;

pub fn cost(kernels: &CandidateKernels, task: &dyn Task, rows: usize) -> Cost {
    let schema = task.schema();
    // The clusters are not known yet. The points of a path fall into a few, but a table's outputs need not.
    let outputs = schema.outputs.len() as f64;
    let clusters = if schema.layout == Layout::Values { outputs } else { outputs.min(2.0) };
    let inputs = numeric_inputs(task).len() + categories(task).len();
    let features = (inputs + 4 * inputs.min(MOST_CURVED)) as f64;
    let pair = 0.9 + 0.045 * features;
    let evaluation = |rows: usize| {
        let rows = rows as f64;
        2500.0 + rows * rows * (pair + 0.02 * rows)
    };
    let folds = fold_count(rows, clusters as usize);
    let others = rows - rows / folds;
    let of_folds = |evaluations: f64| folds as f64 * evaluations * evaluation(others.min(TUNING_ROWS));
    let searches = f64::from(!kernels.precise.is_empty());
    let is_sampled = samples(schema.outputs.len(), rows);
    let of_precise = if is_sampled || clusters > FEW_CLUSTERS as f64 { PRECISE_SHARE } else { 1.0 }
        * of_folds(searches * OF_SEARCH + OF_TUNING * kernels.precise.len() as f64);
    let of_usual = if is_sampled {
        (OF_TUNING + (WARM_UP + DRAWS * (THINNING + 1)) as f64) * evaluation(rows)
    } else {
        of_folds(OF_TUNING)
    };
    let of_pilots =
        (2.0 + 3.0 * f64::from(kernels.reworks_prior)) * OF_TUNING * evaluation(rows.min(PILOT_ROWS));

    let (count, centres) = (rows as f64, centre_count(rows) as f64);
    let refining = if rows > TRIAL_ROWS { others.min(REFINING_ROWS) } else { rows };
    let conditioning = count * centres * (pair + if centres < count { 0.06 } else { 0.04 } * centres);
    let of_finalist = REFINING_EVALUATIONS as f64 * evaluation(refining) + conditioning;
    let of_finalists = if !is_sampled { (folds * FINALISTS) as f64 * of_finalist } else { 0.0 };
    let growing = if kernels.has_trees { 4.0 * inputs as f64 * Forest::visits(rows) } else { 0.0 };
    let of_cluster = of_precise + kernels.usual.len() as f64 * of_usual + of_pilots + of_finalists + growing;

    let calibrating = if kernels.reworks_prior {
        2.0 * fit_cost(task, rows.min(base_model::MOST_ROWS)).nanoseconds
    } else {
        0.0
    };
    let parameters = task.calibration().map_or(0, |it| it.parameters().len() - it.levels().len());
    let copies =
        2.0 * count * (schema.columns.len() + parameters + (4 + parameters) * schema.outputs.len()) as f64;
    let dictionary = searches * 12_000.0 * others.min(TUNING_ROWS) as f64;
    Cost {
        nanoseconds: clusters * of_cluster + calibrating,
        bytes: 8.0 * (copies + dictionary + 5.0 * centres * centres),
    }
}
