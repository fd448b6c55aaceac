//! Families: outputs whose errors move together, and so can share their hyperparameters.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::data::rows::{Inputs, Matrix, Rows};
use crate::gp::Sample;
use crate::linalg::{add_scaled, dot, mean, mean_square};
use crate::task::Task;
use crate::task::with_priors;

/// With up to this many outputs every prior is a column. With more, only the founder's is.
const FEW_OUTPUTS: usize = 3;
/// The least correlation with a family's founder.
const KINSHIP: f64 = 0.85;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Family {
    /// The founder comes first.
    pub members: Vec<Member>,
}

/// An output's errors are `centre + scale · target`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Member {
    pub output: usize,
    pub centre: f64,
    /// Negative where the errors move against the founder's.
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

impl Family {
    /// The outputs with the largest errors found families, which the others join if they can.
    pub fn all(errors: &Matrix) -> Vec<Self> {
        let mut outputs: Vec<_> = (0..errors.width()).map(|output| Member::new(errors, output)).collect();
        outputs.sort_by(|a, b| b.0.scale.total_cmp(&a.0.scale));
        let mut families: Vec<(Self, Vec<f64>)> = Vec::new();
        for (member, values) in outputs {
            let correlations = families.iter_mut().map(|(family, founder)| {
                (
                    dot(founder, &values) / (values.len() as f64 * family.founder().scale * member.scale),
                    family,
                )
            });
            match correlations.into_iter().find(|(correlation, _)| correlation.abs() > KINSHIP) {
                Some((sign, family)) => {
                    family.members.push(Member { scale: member.scale.copysign(sign), ..member })
                }
                None => families.push((Self { members: vec![member] }, values)),
            }
        }
        families.into_iter().map(|(family, _)| family).collect()
    }

    pub fn founder(&self) -> Member {
        self.members[0]
    }

    /// The outputs whose priors are among its columns.
    fn priors(&self, task: &dyn Task) -> Range<usize> {
        let (outputs, founder) = (task.schema().outputs.len(), self.founder().output);
        if outputs <= FEW_OUTPUTS { 0..outputs } else { founder..founder + 1 }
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

    /// A sample of the members' mean target, and a row of targets for each member.
    pub fn sample(&self, task: &dyn Task, rows: &Rows, errors: &Matrix) -> (Sample, Matrix) {
        let targets = Matrix::from_fn(self.members.len(), rows.len(), |at, row| {
            let Member { output, centre, scale } = self.members[at];
            if scale == 0.0 { 0.0 } else { (errors.row(row)[output] - centre) / scale }
        });
        let mut target = vec![0.0; rows.len()];
        targets.rows().for_each(|own| add_scaled(&mut target, 1.0 / targets.height() as f64, own));
        (Sample { x: self.columns(task, &rows.inputs), target, groups: rows.groups.clone() }, targets)
    }
}
