//! An estimator on equations of motion. It learns how fast the outputs change from one sample to the next,
//! and a free run takes an Euler step for each sample.

use physweep_compute::rows::{Inputs, Matrix, Rows};
use physweep_compute::task::ode::{Ode, SAMPLE, TIME};
use physweep_compute::{ComputeError, Result};

pub(super) struct Runs<'a> {
    pub ode: &'a Ode,
    pub inputs: &'a Inputs,
    /// Whether the rate is that of the outputs less the prior's free run.
    pub learns_residual: bool,
}

impl Runs<'_> {
    /// The features and the rates of each two neighbouring samples that were measured, and their runs.
    pub fn training_set(&self, train: &Rows) -> Result<(Matrix, Matrix, Vec<u32>)> {
        let measured = |row| self.start(row).unwrap_or_else(|| train.y.row(row).into());
        let (mut x, mut y, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for row in (1..train.len()).filter(|&row| self.inputs.x.row(row)[SAMPLE] > 0.0) {
            let (before, after) = (measured(row - 1), measured(row));
            let rate = |at: usize| (after[at] - before[at] - self.prior_change(row, at)) / self.interval(row);
            let (features, rates): (_, Vec<f64>) =
                (self.features(row - 1, &before), (0..before.len()).map(rate).collect());
            if features.iter().chain(&rates).all(|value| value.is_finite()) {
                x.push(features);
                y.push(rates);
                runs.extend(train.groups.as_ref().map(|groups| groups[row]));
            }
        }
        if x.is_empty() {
            return Err(ComputeError::new("it needs two neighbouring samples with every output measured"));
        }
        Ok((matrix(&x), matrix(&y), runs))
    }

    /// All runs advance together, so `rates` is called once for each sample of the longest. A run that
    /// leaves the range of single precision, which many estimators work in, has diverged and stays NaN.
    pub fn free_run(&self, mut rates: impl FnMut(&Matrix) -> Result<Matrix>) -> Result<Matrix> {
        let mut outputs = self.inputs.prior.map(|_| f64::NAN);
        let mut latest = Vec::new();
        for (row, start) in (0..outputs.height()).filter_map(|row| Some((row, self.start(row)?))) {
            outputs.row_mut(row).copy_from_slice(&start);
            latest.push(row);
        }
        loop {
            let continuing =
                latest.iter().filter(|&&row| row + 1 < outputs.height() && self.start(row + 1).is_none());
            let (rows, features): (Vec<usize>, Vec<_>) = continuing
                .map(|&row| (row + 1, self.features(row, outputs.row(row))))
                .filter(|(_, features)| features.iter().all(|&value| (value as f32).is_finite()))
                .unzip();
            if rows.is_empty() {
                return Ok(outputs);
            }
            for (&row, rates) in rows.iter().zip(rates(&matrix(&features))?.rows()) {
                for (at, rate) in rates.iter().enumerate() {
                    outputs.row_mut(row)[at] =
                        outputs.row(row - 1)[at] + self.prior_change(row, at) + rate * self.interval(row);
                }
            }
            latest = rows;
        }
    }

    /// The outputs on a row from which a simulation starts. The prior stands in for those not measured there.
    fn start(&self, row: usize) -> Option<Vec<f64>> {
        let x = self.inputs.x.row(row);
        let measured = &x[self.ode.start_columns()];
        let or_prior = |(&value, &prior): (&f64, &f64)| if value.is_nan() { prior } else { value };
        (x[SAMPLE] == 0.0 || measured.iter().any(|value| !value.is_nan()))
            .then(|| measured.iter().zip(self.inputs.prior.row(row)).map(or_prior).collect())
    }

    fn features(&self, row: usize, outputs: &[f64]) -> Vec<f64> {
        let prior = if self.learns_residual { self.inputs.prior.row(row) } else { &[] };
        [outputs, &self.inputs.x.row(row)[self.ode.input_columns()], prior].concat()
    }

    /// The part of an output's change since the row before that is not learnt.
    fn prior_change(&self, row: usize, output: usize) -> f64 {
        let prior = |row| self.inputs.prior.row(row)[output];
        if self.learns_residual { prior(row) - prior(row - 1) } else { 0.0 }
    }

    fn interval(&self, row: usize) -> f64 {
        self.inputs.x.row(row)[TIME] - self.inputs.x.row(row - 1)[TIME]
    }
}

fn matrix(rows: &[Vec<f64>]) -> Matrix {
    Matrix::new(rows.len(), rows[0].len(), rows.concat())
}
