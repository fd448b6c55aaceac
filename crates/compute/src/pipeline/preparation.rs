//! What happens to rows before any learner sees them, and to its predictions afterwards.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::without_physics::WithoutPhysics;
use crate::Result;
use crate::data::rows::{Inputs, Matrix, Rows};
use crate::formula::{Binary, Graph, Program};
use crate::linalg::{mean, mean_square, quantile};
use crate::task::metric::Metric;
use crate::task::table::evaluate;
use crate::task::{ColumnKind, Task};

/// The part of a preparation that a model file keeps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PreparationState {
    /// The learner sees a prior of zero, and none of the task's physics.
    pub without_physics: bool,
    /// The learner predicts the outputs' logarithms.
    pub logarithmic: bool,
    /// The least and the greatest training value of each column. Files of format 1 have none.
    pub ranges: Vec<[f64; 2]>,
    /// For each input, what stands in for a gap, or for a level that training never saw.
    pub fills: Vec<f64>,
}

#[derive(Clone)]
pub struct Preparation {
    pub task: Arc<dyn Task>,
    /// The task as the learner and its model see it.
    pub learner_task: Arc<dyn Task>,
    pub state: PreparationState,
    filling: Option<Program>,
}

impl Preparation {
    pub fn new(task: Arc<dyn Task>, state: PreparationState) -> Self {
        let scaled = task.logarithmic().filter(|_| state.logarithmic).unwrap_or_else(|| task.clone());
        let learner_task: Arc<dyn Task> = match (state.without_physics, task.dynamics()) {
            (true, Some(ode)) => Arc::new(ode.without_physics()),
            (true, None) => Arc::new(WithoutPhysics(scaled)),
            (false, _) => scaled,
        };
        Self { filling: filling(task.column_kinds(), &state), task, learner_task, state }
    }

    /// The same with the ranges and the fills of these training rows.
    pub(super) fn fitted(&self, x: &Matrix) -> Self {
        let mut ranges = vec![[f64::MAX, f64::MIN]; x.width()];
        for row in x.rows() {
            ranges
                .iter_mut()
                .zip(row)
                .for_each(|([low, high], &value)| (*low, *high) = (low.min(value), high.max(value)));
        }
        if let Some(ode) = self.task.dynamics() {
            // Another time or another start is no extrapolation in itself.
            let others = (0..x.width()).filter(|column| !ode.input_columns().contains(column));
            others.for_each(|column| ranges[column] = [f64::MIN, f64::MAX]);
        }
        let fill = |(column, kind): (usize, &ColumnKind)| {
            let known = || x.column(column).filter(|value| !value.is_nan()).collect::<Vec<_>>();
            match kind {
                ColumnKind::MayBeEmpty if ranges[column][0] <= ranges[column][1] => {
                    quantile(&mut known(), 0.5)
                }
                ColumnKind::IsLevel { .. } => mean(&known()),
                _ => 0.0,
            }
        };
        let kinds = &self.task.column_kinds();
        let needs_fills = kinds.iter().any(|kind| *kind != ColumnKind::Number);
        let fills = kinds.iter().enumerate().filter(|_| needs_fills).map(fill).collect();
        Self::new(self.task.clone(), PreparationState { ranges, fills, ..self.state.clone() })
    }

    /// From the schema's columns to the same with their gaps and unseen levels filled in, if they can have any.
    pub fn filling(&self) -> Option<&Program> {
        self.filling.as_ref()
    }

    /// Rows as the model takes them.
    pub fn inputs<'a>(&self, inputs: &'a Inputs) -> Result<Cow<'a, Inputs>> {
        let x = match &self.filling {
            Some(program) => evaluate(program, &inputs.x, &[]),
            None if self.state.without_physics || self.state.logarithmic => inputs.x.clone(),
            None => return Ok(Cow::Borrowed(inputs)),
        };
        self.learner_task.inputs(x).map(Cow::Owned)
    }

    /// Training rows as the learner takes them. Each output's weights get a mean square of 1.
    pub(super) fn rows<'a>(&self, rows: &'a Rows) -> Result<Cow<'a, Rows>> {
        let is_relative = self.learner_task.target_metric() == Metric::Mape;
        let inputs = match self.inputs(&rows.inputs)? {
            Cow::Borrowed(_) if rows.weights.is_none() && !is_relative => return Ok(Cow::Borrowed(rows)),
            inputs => inputs.into_owned(),
        };
        let (mut y, mut weights) = (rows.y.clone(), rows.weights.clone());
        if self.state.logarithmic {
            // An uncertainty σ of y is one of σ / y in its logarithm.
            weights = weights.map(|weights| relative_to_targets(&weights, &y));
            y = y.map(libm::log);
        } else if is_relative && weights.is_none() {
            weights = Some(y.map(|y| 1.0 / y.abs()));
        }
        let weights = weights.map(|weights| {
            let sizes: Vec<f64> = (0..y.width())
                .map(|at| mean_square(&weights.column(at).collect::<Vec<_>>()).sqrt())
                .collect();
            Matrix::from_fn(y.height(), y.width(), |row, at| weights.row(row)[at] / sizes[at])
        });
        Ok(Cow::Owned(Rows { inputs, y, weights, groups: rows.groups.clone(), repeats: rows.repeats }))
    }

    /// The model's outputs in the task's own units.
    pub fn outputs(&self, values: Matrix) -> Matrix {
        if self.state.logarithmic { values.map(libm::exp) } else { values }
    }

    /// Whether a row has a value beyond the training rows' range, or a level that they lack.
    /// `None` if the range is not known.
    pub fn is_outside(&self, x: &[f64]) -> Option<bool> {
        let (kinds, ranges) = (self.task.column_kinds(), &self.state.ranges);
        let is_beyond = |(at, &[low, high]): (usize, &[f64; 2])| match kinds.get(at) {
            Some(&ColumnKind::IsLevel { column, code: 0 }) => {
                !(x[column].is_nan() || self.was_seen(at, x[column]))
            }
            Some(ColumnKind::IsLevel { .. } | ColumnKind::Category(_)) => false,
            _ => x[at] < low || x[at] > high,
        };
        (!ranges.is_empty()).then(|| ranges.iter().enumerate().any(is_beyond))
    }

    /// For the category whose indicators begin at the column `first`.
    fn was_seen(&self, first: usize, code: f64) -> bool {
        code >= 0.0 && self.state.ranges[first + code as usize][1] == 1.0
    }
}

fn filling(
    kinds: &[ColumnKind],
    PreparationState { ranges, fills, .. }: &PreparationState,
) -> Option<Program> {
    if fills.is_empty() {
        return None;
    }
    let mut graph = Graph::default();
    // For each category's column, whether the row has a level that training saw.
    let mut is_seen = vec![graph.constant(0.0); kinds.len()];
    for (at, kind) in kinds.iter().enumerate() {
        if let (&ColumnKind::IsLevel { column, .. }, 1.0) = (kind, ranges[at][1]) {
            let indicator = graph.variable(at);
            is_seen[column] = graph.binary(Binary::Add, is_seen[column], indicator);
        }
    }
    let fill = |(at, kind): (usize, &ColumnKind)| {
        let (value, fill) = (graph.variable(at), graph.constant(fills[at]));
        let is_known = match *kind {
            ColumnKind::MayBeEmpty => graph.binary(Binary::Equal, value, value),
            ColumnKind::IsLevel { column, .. } => is_seen[column],
            _ => return value,
        };
        graph.choose(is_known, value, fill)
    };
    let results: Vec<_> = kinds.iter().enumerate().map(fill).collect();
    Some(Program::new(&graph, &[&results]))
}

/// An output whose weights are all 1 has no stated uncertainties, and keeps them so.
fn relative_to_targets(weights: &Matrix, y: &Matrix) -> Matrix {
    let is_stated: Vec<bool> =
        (0..y.width()).map(|at| weights.column(at).any(|weight| weight != 1.0)).collect();
    Matrix::from_fn(y.height(), y.width(), |row, at| {
        if is_stated[at] { weights.row(row)[at] * y.row(row)[at] } else { 1.0 }
    })
}
