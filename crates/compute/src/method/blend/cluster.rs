//! Clusters: outputs whose errors move together, and so can share their hyperparameters.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::rows::{Inputs, Matrix};
use crate::linalg::{dot, mean};
use crate::task::{ColumnKind, Task};

/// With up to this many outputs every prior is a column. With more, only the representative's is.
const FEW_OUTPUTS: usize = 3;
/// The least correlation with a cluster's representative.
const LEAST_CORRELATION: f64 = 0.85;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cluster {
    /// The representative comes first.
    pub members: Vec<Member>,
}

/// An output's errors are `centre + scale · target`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Member {
    pub output: usize,
    pub centre: f64,
    /// Negative where the errors move against the representative's.
    pub scale: f64,
}

/// An output's mean error, and the rows' weights in it. Rows with more `noise` than usual count for less.
pub fn weighted_mean(errors: &Matrix, noise: &Matrix, output: usize) -> (f64, Vec<f64>) {
    let mut weights: Vec<f64> = noise.column(output).map(|noise| 1.0 / noise.max(1.0)).collect();
    let usual = mean(&weights);
    weights.iter_mut().for_each(|weight| *weight /= usual);
    (
        mean(&errors.column(output).zip(&weights).map(|(error, weight)| error * weight).collect::<Vec<_>>()),
        weights,
    )
}

impl Member {
    /// Also gives the output's deviations from their mean.
    pub fn new(errors: &Matrix, noise: &Matrix, output: usize) -> (Self, Vec<f64>) {
        let mut values: Vec<f64> = errors.column(output).collect();
        let (middle, weights) = weighted_mean(errors, noise, output);
        values
            .iter_mut()
            .zip(&weights)
            .for_each(|(value, weight)| *value = (*value - middle) * weight.sqrt());
        let scale = (dot(&values, &values) / values.len() as f64).sqrt();
        // A small mean is left to the processes, which shrink it toward the prior.
        (Self { output, centre: if middle.abs() > scale { middle } else { 0.0 }, scale }, values)
    }
}

impl Cluster {
    /// In order of falling error, each output joins the first cluster that it correlates with, or starts one.
    pub fn all(errors: &Matrix, noise: &Matrix) -> Vec<Self> {
        let mut outputs: Vec<_> =
            (0..errors.width()).map(|output| Member::new(errors, noise, output)).collect();
        outputs.sort_by(|a, b| b.0.scale.total_cmp(&a.0.scale));
        let mut clusters: Vec<(Self, Vec<f64>)> = Vec::new();
        for (member, values) in outputs {
            let correlations = clusters.iter_mut().map(|(cluster, representative)| {
                (
                    dot(representative, &values)
                        / (values.len() as f64 * cluster.representative().scale * member.scale),
                    cluster,
                )
            });
            match correlations.into_iter().find(|(correlation, _)| correlation.abs() > LEAST_CORRELATION) {
                Some((sign, cluster)) => {
                    cluster.members.push(Member { scale: member.scale.copysign(sign), ..member })
                }
                None => clusters.push((Self { members: vec![member] }, values)),
            }
        }
        clusters.into_iter().map(|(cluster, _)| cluster).collect()
    }

    pub fn representative(&self) -> Member {
        self.members[0]
    }

    /// The outputs whose priors are among its columns.
    fn priors(&self, task: &dyn Task) -> Range<usize> {
        let (outputs, representative) = (task.schema().outputs.len(), self.representative().output);
        if outputs <= FEW_OUTPUTS { 0..outputs } else { representative..representative + 1 }
    }

    /// What its learners see of a row: the numeric inputs, some priors, the categories' codes, and the
    /// representative's `sensitivities` to each parameter.
    pub fn columns(&self, task: &dyn Task, inputs: &Inputs, sensitivities: &[Matrix]) -> Matrix {
        let (numbers, priors, categories) = (numeric_inputs(task), self.priors(task), categories(task));
        let mut values = Vec::new();
        for (row, x) in inputs.x.rows().enumerate() {
            values.extend(numbers.iter().map(|&at| x[at]));
            values.extend(&inputs.prior.row(row)[priors.clone()]);
            values.extend(categories.iter().map(|&at| x[at]));
            values.extend(sensitivities.iter().map(|slopes| slopes.row(row)[self.representative().output]));
        }
        Matrix::new(
            inputs.x.height(),
            numbers.len() + priors.len() + categories.len() + sensitivities.len(),
            values,
        )
    }

    /// The position of the representative's prior among its columns.
    pub fn own_prior(&self, task: &dyn Task) -> usize {
        numeric_inputs(task).len() + self.representative().output - self.priors(task).start
    }

    /// How many of its columns are inputs or priors, and how many are categories.
    pub fn widths(&self, task: &dyn Task) -> (usize, usize) {
        (numeric_inputs(task).len() + self.priors(task).len(), categories(task).len())
    }

    /// The names of the inputs and the priors among its columns.
    pub fn column_names(&self, task: &dyn Task) -> Vec<String> {
        let schema = task.schema();
        let inputs = numeric_inputs(task).into_iter().map(|at| schema.columns[at].name.clone());
        let priors = schema.outputs[self.priors(task)].iter().map(|output| format!("prior({})", output.name));
        inputs.chain(priors).collect()
    }
}

/// The inputs other than the indicators of levels. A blend reads a category's code instead, so that many
/// levels cost no more than a few.
pub fn numeric_inputs(task: &dyn Task) -> Vec<usize> {
    let is_indicator = |at: usize| matches!(task.column_kinds().get(at), Some(ColumnKind::IsLevel { .. }));
    (0..task.schema().inputs).filter(|&at| !is_indicator(at)).collect()
}

pub fn categories(task: &dyn Task) -> Vec<usize> {
    let kinds = task.column_kinds();
    (0..kinds.len()).filter(|&at| matches!(kinds[at], ColumnKind::Category(_))).collect()
}
