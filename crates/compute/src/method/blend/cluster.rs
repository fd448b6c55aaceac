//! Clusters: outputs whose errors move together, and so can share their hyperparameters.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::rows::{Inputs, Matrix, Rows};
use crate::gp::TrainingSet;
use crate::linalg::{add_scaled, dot, mean, mean_square};
use crate::task::Task;
use crate::task::with_priors;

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

impl Member {
    /// With the output's deviations from their mean.
    pub fn new(errors: &Matrix, output: usize) -> (Self, Vec<f64>) {
        let mut values: Vec<f64> = errors.column(output).collect();
        let middle = mean(&values);
        values.iter_mut().for_each(|value| *value -= middle);
        let scale = mean_square(&values).sqrt();
        // A small mean is left to the processes, which shrink it toward the prior.
        (Self { output, centre: if middle.abs() > scale { middle } else { 0.0 }, scale }, values)
    }
}

impl Cluster {
    /// In order of falling error, each output joins the first cluster that it correlates with, or starts one.
    pub fn all(errors: &Matrix) -> Vec<Self> {
        let mut outputs: Vec<_> = (0..errors.width()).map(|output| Member::new(errors, output)).collect();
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

    /// What its processes see of a row: the inputs, then some priors.
    pub fn columns(&self, task: &dyn Task, inputs: &Inputs) -> Matrix {
        with_priors(task, inputs, self.priors(task))
    }

    pub fn column_names(&self, task: &dyn Task) -> Vec<String> {
        let schema = task.schema();
        let inputs = schema.columns[..schema.inputs].iter().map(|column| column.name.clone());
        let priors = schema.outputs[self.priors(task)].iter().map(|output| format!("prior({})", output.name));
        inputs.chain(priors).collect()
    }

    /// A training set of the members' mean target, and a row of targets for each member.
    pub fn data(&self, task: &dyn Task, rows: &Rows, errors: &Matrix) -> (TrainingSet, Matrix) {
        let targets = Matrix::from_fn(self.members.len(), rows.len(), |at, row| {
            let Member { output, centre, scale } = self.members[at];
            if scale == 0.0 { 0.0 } else { (errors.row(row)[output] - centre) / scale }
        });
        let mut target = vec![0.0; rows.len()];
        targets.rows().for_each(|own| add_scaled(&mut target, 1.0 / targets.height() as f64, own));
        (TrainingSet { x: self.columns(task, &rows.inputs), target, groups: rows.groups.clone() }, targets)
    }
}
