//! A user's own problem: named columns, a formula for each output, and constraints.

mod batch;
mod bounds;
mod constraints;
mod definition;
mod operation;
#[cfg(test)]
mod tests;

use std::ops::Range;

use physweep_records::{Column, Layout, Schema};

pub use definition::{Definition, DefinitionError, Place};

use self::constraints::Constraints;
use self::definition::Checked;
use self::operation::Operation;
use super::{Calibration, Parameter, Penalty, Physics, Task, metric};
use crate::ComputeError;
use crate::data::rows::{Inputs, Matrix};
use crate::formula::{Graph, Program};

pub const NAME: &str = "table";
/// Raise it whenever a prior or the physics changes by a bit.
pub const VERSION: u32 = 1;

/// Rows evaluated together: enough to hide the dispatch, few enough to stay in cache.
const CHUNK: usize = 128;

pub struct Table {
    definition: Definition,
    schema: Schema,
    /// The parameters that methods estimate, and the values that they start from.
    free: Vec<Parameter>,
    given: Vec<f64>,
    prior: Program,
    /// The prior, then its Jacobian.
    linearised: Program,
    operation: Operation,
    constraints: Option<Constraints>,
}

impl Table {
    pub fn new(definition: Definition) -> Result<Self, DefinitionError> {
        let checked = Checked::new(&definition)?;
        let named = |names: &[String]| names.iter().map(|name| Column::new(name, "")).collect();
        let schema = Schema {
            columns: named(&checked.columns),
            inputs: definition.inputs.len(),
            outputs: named(&definition.outputs),
            layout: Layout::Values,
            metric: Column::new("rmse", ""),
        };
        let mut graph = Graph::default();
        let parameters = checked.variables_after_columns(&mut graph, checked.free.len());
        let priors = checked.priors(&mut graph, &parameters);
        let one = graph.constant(1.0);
        let jacobian =
            priors.iter().flat_map(|&prior| graph.gradient(&[(prior, one)], &parameters)).collect();
        Ok(Self {
            schema,
            given: checked.free.iter().map(|parameter| parameter.value).collect(),
            prior: Program::new(&graph, &[&priors]),
            linearised: Program::new(&graph, &[&[priors, jacobian].concat()]),
            operation: Operation::new(&checked),
            constraints: Constraints::new(&checked)?,
            free: checked.free,
            definition,
        })
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// Bytes that are equal where tables compute the same, however their formulas are spaced and
    /// their columns named.
    pub fn fingerprint(&self) -> Vec<u8> {
        let widths = [self.schema.inputs, self.schema.columns.len(), self.schema.outputs.len()];
        crate::encoding::fingerprint(&(widths, &self.free, &self.prior, &self.constraints))
    }
}

/// The variables of a prior are the columns, then the free parameters.
fn variable(x: &[f64], parameters: &[f64], at: usize) -> f64 {
    if at < x.len() { x[at] } else { parameters[at - x.len()] }
}

impl Task for Table {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<(), ComputeError> {
        prior.copy_from_slice(&self.prior.run_row(|at| variable(x, &self.given, at)));
        Ok(())
    }

    fn inputs(&self, x: Matrix) -> Result<Inputs, ComputeError> {
        let prior = self.priors_with(&self.given, &x);
        Ok(Inputs { x, prior })
    }

    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        match metric::root_mean_squared_errors(predicted, truth)[..] {
            [only] => only,
            ref errors => {
                let relative =
                    errors.iter().zip(metric::spreads(truth)).map(|(error, spread)| error / spread);
                relative.sum::<f64>() / errors.len() as f64
            }
        }
    }

    fn output_errors(&self, predicted: &Matrix, truth: &Matrix) -> Vec<f64> {
        if truth.width() == 1 { Vec::new() } else { metric::root_mean_squared_errors(predicted, truth) }
    }

    fn physics(&self) -> Option<&dyn Physics> {
        (!self.free.is_empty()).then_some(&self.operation)
    }

    fn penalty(&self) -> Option<&dyn Penalty> {
        self.constraints.as_ref().map(|constraints| constraints as _)
    }

    fn calibration(&self) -> Option<&dyn Calibration> {
        (!self.free.is_empty()).then_some(self)
    }
}

impl Calibration for Table {
    fn parameters(&self) -> &[Parameter] {
        &self.free
    }

    fn prior_with(&self, values: &[f64], x: &[f64], prior: &mut [f64], jacobian: &mut [f64]) {
        let results = self.linearised.run_row(|at| variable(x, values, at));
        let (priors, slopes) = results.split_at(prior.len());
        prior.copy_from_slice(priors);
        jacobian.copy_from_slice(slopes);
    }

    fn linearise(
        &self,
        values: &[f64],
        x: &Matrix,
        rows: Range<usize>,
        scratch: &mut Vec<f64>,
        columns: &mut [f64],
    ) {
        let (height, count, outputs) = (rows.len(), values.len(), self.schema.outputs.len());
        scratch.resize(scratch.len().max(self.linearised.nodes().len() * height), 0.0);
        let results = self.linearised.run(0, height, scratch, |at, column| match at.checked_sub(x.width()) {
            Some(parameter) => column.fill(values[parameter]),
            None => rows.clone().zip(column).for_each(|(row, value)| *value = x.row(row)[at]),
        });
        let of_priors = (0..outputs).map(|output| output * (count + 1) + count);
        let of_slopes = (0..outputs).flat_map(|output| (0..count).map(move |at| output * (count + 1) + at));
        for (place, result) in of_priors.chain(of_slopes).zip(results) {
            columns[place * height..][..height].copy_from_slice(result);
        }
    }

    fn linear_parameters(&self) -> Vec<usize> {
        let first = self.schema.columns.len();
        let linear = self.prior.linear_variables(first..first + self.free.len());
        linear.into_iter().map(|variable| variable - first).collect()
    }

    fn priors_with(&self, values: &[f64], x: &Matrix) -> Matrix {
        let mut priors = Matrix::zeros(x.height(), self.schema.outputs.len());
        let mut memory = vec![0.0; self.prior.nodes().len() * CHUNK.min(x.height())];
        for start in (0..x.height()).step_by(CHUNK) {
            let results = self.prior.run(0, CHUNK.min(x.height() - start), &mut memory, |at, column| {
                (start..).zip(column).for_each(|(row, value)| *value = variable(x.row(row), values, at));
            });
            for (output, column) in results.enumerate() {
                (start..).zip(column).for_each(|(row, &value)| priors.row_mut(row)[output] = value);
            }
        }
        priors
    }
}
