//! A user's own problem: named columns, a formula for each output, and constraints.

mod batch;
mod bounds;
mod calibration;
mod checks;
mod constraints;
mod definition;
mod derivation;
mod function;
mod operation;
mod resolved;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use physweep_records::{Column, Layout, Schema};

pub use checks::MAX_LEVELS;
pub(crate) use checks::check;
pub use definition::{Definition, DefinitionError, DerivedColumn, Place};
pub use derivation::Derivation;
pub use function::PriorFunction;

use self::calibration::Prior;
use self::constraints::Constraints;
use self::function::FunctionPhysics;
use self::operation::Operation;
use self::resolved::Resolved;
use super::metric::{self, Metric};
use super::{Calibration, ColumnKind, Penalty, Physics, Task};
use crate::Result;
use crate::data::rows::{Inputs, Matrix};
use crate::encoding::fingerprint;
use crate::formula::Program;

pub const NAME: &str = "table";
/// Raise it whenever a prior or the physics changes by a bit.
pub const VERSION: u32 = 1;

/// Rows evaluated together: enough to hide the dispatch, few enough to stay in cache.
const CHUNK: usize = 128;

pub struct Table {
    definition: Definition,
    schema: Schema,
    kinds: Vec<ColumnKind>,
    metric: Metric,
    prior: Prior,
    function: Option<FunctionPhysics>,
    operation: Operation,
    constraints: Option<Constraints>,
    logarithmic: Option<Arc<dyn Task>>,
}

impl Table {
    pub fn new(definition: Definition) -> Result<Self, DefinitionError> {
        let resolved = Resolved::new(&definition)?;
        let mut table = Self::of(&resolved, definition.metric)?;
        if definition.metric == Metric::LogRmse {
            table.logarithmic =
                Some(Arc::new(Self::of(&Resolved { logarithmic: true, ..resolved }, Metric::Rmse)?));
        }
        table.derivation(&[])?;
        Derivation::of_formulas(
            &definition,
            &definition.derived.iter().map(|it| it.formula.clone()).collect::<Vec<_>>(),
        )?;
        Ok(table)
    }

    fn of(resolved: &Resolved, metric: Metric) -> Result<Self, DefinitionError> {
        let definition = resolved.definition.clone();
        let schema = Schema {
            columns: resolved.columns.iter().map(|(name, _)| Column::new(name, "")).collect(),
            inputs: resolved.inputs,
            outputs: definition.outputs.iter().map(|name| Column::new(name, "")).collect(),
            layout: Layout::Values,
            metric: Column::new(metric.name(), ""),
        };
        Ok(Self {
            kinds: resolved.columns.iter().map(|(_, kind)| kind.clone()).collect(),
            prior: Prior::new(resolved),
            function: FunctionPhysics::of(resolved),
            operation: Operation::new(resolved),
            constraints: Constraints::new(resolved)?,
            logarithmic: None,
            definition,
            schema,
            metric,
        })
    }

    fn parametric(&self) -> &dyn Calibration {
        self.function.as_ref().map_or(&self.prior, |function| &function.prior)
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// How to get the schema's columns from those of a file, followed by the `further` formulas' values.
    pub fn derivation(&self, further: &[String]) -> Result<Derivation, DefinitionError> {
        let names = self.schema.columns.iter().map(|column| column.name.as_str());
        Derivation::new(&self.definition, &names.zip(&self.kinds).collect::<Vec<_>>(), further)
    }

    /// For each of the schema's columns, whether it is needed for the inputs or for the prior, as asked.
    pub fn needed_columns(&self, inputs: bool, prior: bool) -> Vec<bool> {
        let of_prior = self.prior.program.variables_behind(&vec![prior; self.prior.program.results(0).len()]);
        let is_input = |at| at < self.schema.inputs || matches!(self.kinds[at], ColumnKind::Category(_));
        (0..self.kinds.len()).map(|at| inputs && is_input(at) || of_prior.contains(&at)).collect()
    }

    /// Bytes that are equal where tables compute the same from the schema's columns, however their
    /// formulas are spaced and their columns named.
    pub fn fingerprint(&self) -> Vec<u8> {
        let widths = [self.schema.inputs, self.schema.columns.len(), self.schema.outputs.len()];
        let mut bytes =
            fingerprint(&(widths, self.prior.parameters(), &self.prior.program, &self.constraints));
        // Tables without these features keep the trial IDs that they have in stored folders.
        if self.metric != Metric::Rmse || self.kinds.iter().any(|kind| *kind != ColumnKind::Number) {
            bytes.extend(fingerprint(&(self.metric, &self.kinds)));
        }
        bytes
    }
}

/// A program's results for each row. Its variables are the columns of `x`, and then the `constants`.
pub(crate) fn evaluate(program: &Program, x: &Matrix, constants: &[f64]) -> Matrix {
    let mut results = Matrix::zeros(x.height(), program.results(0).len());
    let mut memory = vec![0.0; program.nodes().len() * CHUNK.min(x.height())];
    for start in (0..x.height()).step_by(CHUNK) {
        let columns = program.run(0, CHUNK.min(x.height() - start), &mut memory, |at, column| {
            match at.checked_sub(x.width()) {
                Some(constant) => column.fill(constants[constant]),
                None => (start..).zip(column).for_each(|(row, value)| *value = x.row(row)[at]),
            }
        });
        for (at, column) in columns.enumerate() {
            (start..).zip(column).for_each(|(row, &value)| results.row_mut(row)[at] = value);
        }
    }
    results
}

impl Task for Table {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn column_kinds(&self) -> &[ColumnKind] {
        &self.kinds
    }

    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<()> {
        match self.function {
            Some(_) => prior.copy_from_slice(self.inputs(Matrix::new(1, x.len(), x.into()))?.prior.values()),
            None => prior.copy_from_slice(&self.prior.of_row(x)),
        }
        Ok(())
    }

    fn inputs(&self, x: Matrix) -> Result<Inputs> {
        Ok(Inputs { prior: self.parametric().priors_with(&self.prior.given, &x), x })
    }

    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        match self.metric.errors(predicted, truth)[..] {
            [only] => only,
            ref errors if self.metric.is_relative() => errors.iter().sum::<f64>() / errors.len() as f64,
            ref errors => {
                let relative =
                    errors.iter().zip(metric::spreads(truth)).map(|(error, spread)| error / spread);
                relative.sum::<f64>() / errors.len() as f64
            }
        }
    }

    fn output_errors(&self, predicted: &Matrix, truth: &Matrix) -> Vec<f64> {
        if truth.width() == 1 { Vec::new() } else { self.metric.errors(predicted, truth) }
    }

    fn target_metric(&self) -> Metric {
        self.metric
    }

    fn logarithmic(&self) -> Option<Arc<dyn Task>> {
        self.logarithmic.clone()
    }

    fn physics(&self) -> Option<&dyn Physics> {
        let operation = self.function.as_ref().map_or::<&dyn Physics, _>(&self.operation, |it| &it.operation);
        (!self.prior.given.is_empty()).then_some(operation)
    }

    fn penalty(&self) -> Option<&dyn Penalty> {
        self.constraints.as_ref().map(|constraints| constraints as _)
    }

    fn calibration(&self) -> Option<&dyn Calibration> {
        (!self.prior.given.is_empty()).then(|| self.parametric())
    }
}
