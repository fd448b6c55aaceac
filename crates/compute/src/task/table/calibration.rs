//! The prior as a function of its parameters.

use std::ops::Range;

use super::evaluate;
use super::resolved::{Resolved, has_level};
use crate::data::rows::Matrix;
use crate::formula::{Graph, Program};
use crate::task::{Calibration, Parameter, ParameterLevel};

/// The variables of its programs are the columns, and then the parameters.
pub(super) struct Prior {
    /// The free parameters, followed by one for each of `levels`.
    parameters: Vec<Parameter>,
    levels: Vec<ParameterLevel>,
    pub given: Vec<f64>,
    pub program: Program,
    /// The prior, then its Jacobian.
    linearised: Program,
    columns: usize,
}

impl Prior {
    pub fn new(resolved: &Resolved) -> Self {
        let (mut graph, levels) = (Graph::default(), resolved.parameter_levels());
        let of_levels = levels.iter().map(|level| &resolved.free[level.common]);
        let parameters: Vec<Parameter> = resolved.free.iter().chain(of_levels).cloned().collect();
        let variables = resolved.variables_after_columns(&mut graph, parameters.len());

        let (common, of_levels) = variables.split_at(resolved.free.len());
        let mut values = common.to_vec();
        for (level, &own) in levels.iter().zip(of_levels) {
            let code = graph.variable(level.column);
            let applies = has_level(&mut graph, code, level.code);
            values[level.common] = graph.choose(applies, own, values[level.common]);
        }
        let priors = resolved.priors(&mut graph, &values);
        let one = graph.constant(1.0);
        let jacobian = priors.iter().flat_map(|&prior| graph.gradient(&[(prior, one)], &variables)).collect();
        Self {
            given: parameters.iter().map(|parameter| parameter.value).collect(),
            program: Program::new(&graph, &[&priors]),
            linearised: Program::new(&graph, &[&[priors, jacobian].concat()]),
            columns: resolved.columns.len(),
            parameters,
            levels,
        }
    }

    pub fn of_row(&self, x: &[f64]) -> Vec<f64> {
        self.program.run_row(|at| variable(x, &self.given, at))
    }
}

fn variable(x: &[f64], parameters: &[f64], at: usize) -> f64 {
    if at < x.len() { x[at] } else { parameters[at - x.len()] }
}

impl Calibration for Prior {
    fn parameters(&self) -> &[Parameter] {
        &self.parameters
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
        let (height, count, outputs) = (rows.len(), values.len(), self.program.results(0).len());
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
        let first = self.columns;
        let linear = self.program.linear_variables(first..first + self.parameters.len());
        linear.into_iter().map(|variable| variable - first).collect()
    }

    fn priors_with(&self, values: &[f64], x: &Matrix) -> Matrix {
        evaluate(&self.program, x, values)
    }

    fn levels(&self) -> &[ParameterLevel] {
        &self.levels
    }
}
