//! The counted cost of training a network.

use crate::learner::Cost;
use crate::net::build::HiddenLayers;
use crate::net::search::{GatedSearch, Space};
use crate::net::train::Training;
use crate::task::Task;
use crate::{ComputeError, Result};

/// Nanoseconds for each weight: for each row of a batch, and for the optimiser's step.
const A_ROW: f64 = 0.06;
const A_STEP: f64 = 0.45;
/// Nanoseconds that do not grow with the weights: for each step, and for each row.
const OVERHEAD: [f64; 2] = [1000.0, 60.0];

/// A search step costs about as much as a training step on this share of all candidates' weights.
const SHARE_COMPUTED: f64 = 0.3;

/// Multiply-adds: one a weight and row for the forward pass, and two for the backward.
pub fn multiply_adds(steps: f64, weights: f64, batch_size: usize) -> f64 {
    3.0 * steps * weights * batch_size as f64
}

pub fn step_nanoseconds(weights: f64, rows: usize) -> f64 {
    OVERHEAD[0] + OVERHEAD[1] * rows as f64 + weights * (A_STEP + A_ROW * rows.next_multiple_of(8) as f64)
}

/// Weights with their moments, a batch's buffers for each unit, and the encoded rows.
pub fn bytes(task: &dyn Task, weights: usize, units: usize, batch_size: usize, rows: usize) -> f64 {
    let columns = 3 * task.schema().columns.len() + 5 * task.schema().outputs.len();
    4.0 * (5 * weights + 6 * (units + columns) * batch_size.next_multiple_of(8) + rows * columns) as f64
}

pub fn of_training(training: &Training, task: &dyn Task, weights: usize, units: usize, rows: usize) -> Cost {
    let batch_size = training.batch_size.min(rows);
    Cost {
        nanoseconds: training.expected_steps(rows) * step_nanoseconds(weights as f64, batch_size),
        bytes: bytes(task, weights, units, batch_size, rows),
    }
}

pub fn multiply_adds_of_search(
    search: &GatedSearch,
    space: &Space,
    layers: HiddenLayers,
    task: &dyn Task,
    rows: usize,
) -> f64 {
    let weights = SHARE_COMPUTED * layers.weight_count(&space.candidates, task) as f64;
    multiply_adds(search.expected_steps(rows), weights, search.batch_size)
}

/// Refuses too few rows.
pub fn of_search(
    search: &GatedSearch,
    space: &Space,
    layers: HiddenLayers,
    task: &dyn Task,
    rows: usize,
) -> Result<Cost> {
    if rows < GatedSearch::LEAST_ROWS {
        return Err(ComputeError(format!(
            "the search needs at least {} training rows",
            GatedSearch::LEAST_ROWS
        )));
    }
    let (weights, units) =
        (layers.weight_count(&space.candidates, task), layers.hidden * space.candidates.links().len());
    Ok(Cost {
        nanoseconds: search.expected_steps(rows)
            * step_nanoseconds(SHARE_COMPUTED * weights as f64, search.batch_size),
        bytes: bytes(task, weights, units, search.batch_size + 1, rows),
    })
}
