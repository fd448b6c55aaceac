//! A prior's function with its parameters, which is differentiated numerically.

use std::ops::Range;

use super::PriorFunction;
use crate::data::rows::Matrix;
use crate::task::table::calibration::Prior;
use crate::task::{Calibration, Parameter, ParameterLevel};

/// The relative step of a central difference: about the cube root of a double's precision.
const STEP: f64 = 6e-6;
/// A parameter that comes near 0 keeps at least this share of its starting size for its step.
const LEAST_SIZE: f64 = 1e-3;

pub struct FunctionPrior {
    /// Its results are the function's arguments.
    pub arguments: Prior,
    pub function: PriorFunction,
}

impl Calibration for FunctionPrior {
    fn parameters(&self) -> &[Parameter] {
        self.arguments.parameters()
    }

    fn levels(&self) -> &[ParameterLevel] {
        self.arguments.levels()
    }

    fn priors_with(&self, values: &[f64], x: &Matrix) -> Matrix {
        (self.function.call)(&self.arguments.priors_with(values, x))
    }

    fn prior_with(&self, values: &[f64], x: &[f64], prior: &mut [f64], jacobian: &mut [f64]) {
        let (count, x) = (values.len(), Matrix::new(1, x.len(), x.into()));
        let mut results = vec![0.0; prior.len() * (count + 1)];
        self.linearise(values, &x, 0..1, &mut Vec::new(), &mut results);
        for (output, results) in results.chunks(count + 1).enumerate() {
            jacobian[output * count..][..count].copy_from_slice(&results[..count]);
            prior[output] = results[count];
        }
    }

    fn linearise(
        &self,
        values: &[f64],
        x: &Matrix,
        rows: Range<usize>,
        _: &mut Vec<f64>,
        columns: &mut [f64],
    ) {
        let x = x.slice(rows);
        let slopes = |(at, parameter): (usize, &Parameter)| {
            let size = if parameter.value == 0.0 { 1.0 } else { parameter.value.abs() };
            let step = STEP * values[at].abs().max(LEAST_SIZE * size);
            // The function is never called beyond a parameter's bounds.
            let low = (values[at] - step).max(parameter.min.unwrap_or(f64::NEG_INFINITY));
            let high = (values[at] + step).min(parameter.max.unwrap_or(f64::INFINITY));
            let [below, above] = [low, high].map(|value| {
                let mut moved = values.to_vec();
                moved[at] = value;
                self.priors_with(&moved, &x)
            });
            above.zip_with(&below, |above, below| (above - below) / (high - low))
        };
        let results = self.parameters().iter().enumerate().map(slopes).chain([self.priors_with(values, &x)]);
        for (at, result) in results.enumerate() {
            for output in 0..result.width() {
                let column = &mut columns[(output * (values.len() + 1) + at) * x.height()..];
                column.iter_mut().zip(result.column(output)).for_each(|(to, value)| *to = value);
            }
        }
    }
}
