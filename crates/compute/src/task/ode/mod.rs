//! Equations of motion as the prior, and measured runs as the rows.
//!
//! The rows of a run stand together, in the order of time. The columns of `x` are the row's number in
//! its run, the time, the inputs, the outputs, and any further columns that the starting values read.
//! The last two kinds are NaN on all rows but those from which a simulation starts, so that a model
//! cannot see what it is to predict. A target is NaN on such a row, and where it was not measured.

mod definition;
mod integrate;
pub(super) mod pendulum;
mod sensitivity;
mod system;
mod tape;
#[cfg(test)]
mod tests;

use std::f64::consts::PI;
use std::ops::Range;

use physweep_records::{Column, Layout, Schema};

pub use definition::Definition;
pub(crate) use integrate::{Stepping, Trace};
pub(crate) use system::{Instant, System};

use super::metric::{self, Metric};
use super::table::DefinitionError;
use super::{Parameter, Task};
use crate::Result;
use crate::data::rows::{Inputs, Matrix, Rows};
use crate::encoding::fingerprint;
use crate::formula::{Formula, Graph, Term};

pub const NAME: &str = "ode";
/// Raise it whenever a free run of the given equations changes by a bit.
pub const VERSION: u32 = 1;

/// The columns of `x` that hold a row's number in its run, and its time.
pub const SAMPLE: usize = 0;
pub const TIME: usize = 1;

#[derive(Clone)]
pub struct Ode {
    definition: Definition,
    schema: Schema,
    /// The columns of a file, in the order in which `x` has them from [`TIME`] on.
    sources: Vec<String>,
    equations: Vec<Formula>,
    initial: Vec<Formula>,
    /// The parameters that methods estimate.
    pub(crate) free: Vec<Parameter>,
    /// The state of each output.
    pub(crate) measured: Vec<usize>,
    /// Without physics, only the states and their starts are known, and every derivative is 0.
    pub(crate) has_physics: bool,
}

impl Ode {
    pub fn new(definition: Definition) -> Result<Self, DefinitionError> {
        let [equations, initial] = definition.parse()?;
        let Definition { time, inputs, outputs, parameters, .. } = &definition;
        let mut sources: Vec<String> = [time].into_iter().chain(inputs).chain(outputs).cloned().collect();
        for name in initial.iter().flat_map(Formula::names) {
            if name != "pi" && definition.parameter(name).is_none() && !sources.contains(name) {
                sources.push(name.clone());
            }
        }
        let (driving, starting) = sources.split_at(1 + inputs.len());
        let names = ["sample".to_owned()].into_iter().chain(driving.iter().cloned());
        let names = names.chain(starting.iter().map(|name| format!("{name} at the start")));
        Ok(Self {
            schema: Schema {
                columns: names.map(|name| Column::new(name, "")).collect(),
                inputs: 1 + driving.len(),
                outputs: outputs.iter().map(|name| Column::new(name, "")).collect(),
                layout: Layout::Runs,
                metric: Column::new(Metric::Rmse.name(), ""),
            },
            free: parameters.iter().filter(|it| it.min.is_none() || it.min != it.max).cloned().collect(),
            measured: outputs.iter().filter_map(|name| definition.state(name)).collect(),
            has_physics: true,
            definition,
            sources,
            equations,
            initial,
        })
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The time, the inputs, the outputs, and the further columns that the starting values read.
    pub fn sources(&self) -> &[String] {
        &self.sources
    }

    /// Whether the first row of a run must have a value for this one of the sources.
    pub fn is_needed_at_start(&self, name: &String) -> bool {
        self.initial.iter().any(|formula| formula.names().contains(name))
            || self.definition.initial.iter().all(|(state, _)| state != name)
    }

    /// The columns of `x` that drive the system.
    pub fn input_columns(&self) -> Range<usize> {
        TIME + 1..self.schema.inputs
    }

    /// The columns of `x` from which the measured states start.
    pub fn start_columns(&self) -> Range<usize> {
        self.schema.inputs..self.schema.inputs + self.measured.len()
    }

    /// Makes rows of `values`, which has a column for each of the sources. `samples` has each row's
    /// number in its run. The measured states also start anew from the row `restart`.
    pub fn rows(&self, values: &Matrix, samples: &[u32], restart: Option<usize>) -> Rows {
        let starts = |row: usize| samples[row] == 0 || restart == Some(row);
        let x = Matrix::from_fn(values.height(), values.width() + 1, |row, at| match at {
            SAMPLE => f64::from(samples[row]),
            _ if at < self.schema.inputs || starts(row) => values.row(row)[at - 1],
            _ => f64::NAN,
        });
        let y = Matrix::from_fn(values.height(), self.measured.len(), |row, at| {
            if starts(row) { f64::NAN } else { values.row(row)[self.schema.inputs - 1 + at] }
        });
        let runs = samples.iter().scan(0, |run, &sample| {
            *run += u32::from(sample == 0);
            Some(*run)
        });
        Rows { groups: Some(runs.collect()), ..Rows::new(self.with_prior(x), y) }
    }

    /// Where the given equations cannot be integrated, the prior is NaN: other values may still fit.
    fn with_prior(&self, x: Matrix) -> Inputs {
        let unknown = || Matrix::from_fn(x.height(), self.measured.len(), |_, _| f64::NAN);
        let system = System::new(self, self.free.len(), |graph, at| self.slopes(graph, at));
        Inputs { prior: system.predict(&self.given(), &x, None).unwrap_or_else(|_| unknown()), x }
    }

    pub(crate) fn without_physics(&self) -> Self {
        Self { has_physics: false, ..self.clone() }
    }

    /// Bytes that are equal where the equations compute the same, however they are spaced.
    pub fn fingerprint(&self) -> Vec<u8> {
        let system = System::new(self, self.free.len(), |graph, at| self.slopes(graph, at));
        fingerprint(&(&self.free, &self.measured, self.schema.inputs, system.programs()))
    }

    pub(crate) fn states(&self) -> usize {
        self.equations.len()
    }

    pub(crate) fn given(&self) -> Vec<f64> {
        self.free.iter().map(|parameter| parameter.value).collect()
    }

    /// Whether a state's derivative is just another state, as a position's is. Nothing can be missing there.
    pub(crate) fn is_kinematic(&self, state: usize) -> bool {
        let text = self.definition.equations[state].1.trim().trim_matches('`');
        self.has_physics && self.definition.state(text).is_some_and(|other| other != state)
    }

    /// Each state's time derivative.
    pub(crate) fn slopes(&self, graph: &mut Graph, at: Instant) -> Vec<Term> {
        let meaning = |graph: &mut Graph, name: &str| match self.definition.state(name) {
            Some(state) => at.states[state],
            None => self.meaning(graph, name, at),
        };
        let slope = |formula: &Formula| {
            if self.has_physics { formula.build(graph, meaning) } else { graph.constant(0.0) }
        };
        self.equations.iter().map(slope).collect()
    }

    /// Each state's value on a run's first row.
    fn starts(&self, graph: &mut Graph, at: Instant) -> Vec<Term> {
        let start = |(state, _): &(String, String)| match self
            .definition
            .initial
            .iter()
            .position(|(name, _)| name == state)
        {
            Some(own) => self.initial[own].build(graph, |graph, name| self.meaning(graph, name, at)),
            None => self.meaning(graph, state, at),
        };
        self.definition.equations.iter().map(start).collect()
    }

    /// A column, a free parameter, a fixed one, or else `pi`.
    fn meaning(&self, graph: &mut Graph, name: &str, at: Instant) -> Term {
        let column = self.sources.iter().position(|it| it == name).map(|source| at.row[TIME + source]);
        let free = || self.free.iter().position(|it| it.name == name).map(|free| at.values[free]);
        let constant = || graph.constant(self.definition.parameter(name).map_or(PI, |it| it.value));
        column.or_else(free).unwrap_or_else(constant)
    }
}

/// An output's predictions and targets on the rows where it has a target.
fn scored(predicted: &Matrix, truth: &Matrix, output: usize) -> [Matrix; 2] {
    let pairs = predicted.column(output).zip(truth.column(output)).filter(|(_, target)| !target.is_nan());
    let columns: (Vec<f64>, Vec<f64>) = pairs.unzip();
    [columns.0, columns.1].map(|column| Matrix::new(column.len(), 1, column))
}

/// The standard deviation of each output's targets.
pub(crate) fn spreads(truth: &Matrix) -> Vec<f64> {
    (0..truth.width()).map(|output| metric::spreads(&scored(truth, truth, output)[1])[0]).collect()
}

impl Task for Ode {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn prior(&self, x: &[f64], prior: &mut [f64]) -> Result<()> {
        prior.copy_from_slice(self.with_prior(Matrix::new(1, x.len(), x.into())).prior.values());
        Ok(())
    }

    fn inputs(&self, x: Matrix) -> Result<Inputs> {
        Ok(self.with_prior(x))
    }

    /// The RMSE. Of several outputs it is the mean, with each relative to its spread.
    fn error(&self, predicted: &Matrix, truth: &Matrix) -> f64 {
        let of_output = |output| {
            let [predicted, targets] = scored(predicted, truth, output);
            let spread = if truth.width() == 1 { 1.0 } else { metric::spreads(&targets)[0] };
            (targets.height() > 0).then(|| Metric::Rmse.errors(&predicted, &targets)[0] / spread)
        };
        let errors: Vec<f64> = (0..truth.width()).filter_map(of_output).collect();
        errors.iter().sum::<f64>() / errors.len() as f64
    }

    fn output_errors(&self, predicted: &Matrix, truth: &Matrix) -> Vec<f64> {
        let of_output = |output| {
            let [predicted, targets] = scored(predicted, truth, output);
            Metric::Rmse.errors(&predicted, &targets)[0]
        };
        if truth.width() == 1 { Vec::new() } else { (0..truth.width()).map(of_output).collect() }
    }

    fn dynamics(&self) -> Option<&Ode> {
        Some(self)
    }
}
