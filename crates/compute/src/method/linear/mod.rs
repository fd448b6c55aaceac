//! Ridge regression of the prior's errors, with its preprocessing and penalties cross-validated.

mod ridge;

use serde::{Deserialize, Serialize};

use self::ridge::{Design, PENALTIES};
use super::Method;
use crate::ComputeError;
use crate::data::Affine;
use crate::data::reweighting::REWEIGHTINGS;
use crate::data::rows::{Inputs, Matrix};
use crate::data::split::{Fold, folds};
use crate::encoding::{encode, fingerprint};
use crate::learner::{Cost, Fit, Job, Learner, Model, Observer, decode};
use crate::linalg::{Cholesky, Panel, add_scaled, dot};
use crate::task::Task;
use crate::task::with_prior;

pub fn method() -> Method {
    Method::new(
        "linear",
        2,
        "Ridge regression of the prior's errors on the inputs and the prior",
        |_, task| Ok(Box::new(Regression { columns: task.schema().inputs + task.schema().outputs.len() })),
        decode::<Linear>,
    )
}

const FOLDS: usize = 8;
/// A table with no more columns than this is never fitted in the span of its rows.
const NARROW: usize = 64;

struct Regression {
    /// The inputs and the priors.
    columns: usize,
}

impl Learner for Regression {
    fn cost(&self, task: &dyn Task, rows: usize) -> Result<Cost, ComputeError> {
        let regressors = if self.is_wide(rows) { rows } else { self.columns };
        let [rows, columns] = [rows, self.columns].map(|count| count as f64);
        let width = (regressors + task.schema().outputs.len()) as f64;
        let solves = (2 * FOLDS * PENALTIES.len()) as f64 * width * width * (5.0 + 0.015 * width);
        let bytes = 8.0 * (columns * (4.0 * rows + columns) + (FOLDS + 3) as f64 * width * width);
        let fits = if task.target_metric().is_absolute() { 1 + REWEIGHTINGS } else { 1 } as f64;
        let maps = 0.15 * rows * columns * columns;
        Ok(Cost { nanoseconds: maps + fits * (rows * width * (30.0 + 0.35 * width) + solves), bytes })
    }

    fn unchanged_since(&self) -> Option<u32> {
        (self.columns <= NARROW).then_some(1)
    }

    fn fit(&self, job: Job, _: &mut dyn Observer) -> Result<Fit, ComputeError> {
        let columns = with_prior(job.task, &job.train.inputs);
        let folds = folds(job.train, FOLDS, job.seed);
        let maps =
            [("standardised", Affine::standardising(&columns)), ("whitened", Affine::whitening(&columns))];
        let fits = job.parallel.map(maps, |(name, map)| {
            let fit = if self.is_wide(columns.height()) { fit_in_span } else { fit_directly };
            let (loss, model) = fit(map, &columns, &folds, job)?;
            Some((loss, name, model))
        });
        let best = fits.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
        let (_, name, model) =
            best.ok_or_else(|| ComputeError::new("the training rows are too large to square"))?;
        Ok(Fit { choice: Some(name.into()), ..Fit::of(model) })
    }
}

impl Regression {
    fn is_wide(&self, rows: usize) -> bool {
        self.columns > NARROW.max(rows)
    }
}

/// Gives the held-out loss, and the model.
fn fit_directly(map: Affine, columns: &Matrix, folds: &[Fold], job: Job) -> Option<(f64, Linear)> {
    let regressors = |rows: &[usize]| map.apply(&columns.select(rows));
    let (loss, coefficients) = Design { regressors: &regressors, width: map.width(), folds }.fit(job)?;
    Some((loss, Linear { map, coefficients }))
}

/// Ridge slopes lie in the span of the rows. With more columns than rows, the same fit is far cheaper
/// in an orthonormal basis of that span, which the Cholesky factor of the rows' dot products gives.
fn fit_in_span(map: Affine, columns: &Matrix, folds: &[Fold], job: Job) -> Option<(f64, Linear)> {
    let (mapped, count) = (map.apply(columns), columns.height());
    let mut products = Panel::zeros(count, count);
    products.add_gram(&Panel::from_fn(map.width(), count, |at, row| mapped.row(row)[at]));
    products.mirror();
    // The rows are centred, and so dependent.
    let ridge = 1e-12 * map.width().max(1) as f64;
    let ridged = Panel::from_fn(count, count, |row, at| products.row(row)[at] + ridge * f64::from(row == at));
    let factor = Cholesky::with_jitter(&ridged)?;
    let basis = factor.whiten(products);
    let regressors = |rows: &[usize]| Matrix::from_fn(rows.len(), count, |row, at| basis.row(at)[rows[row]]);
    let (loss, fitted) = Design { regressors: &regressors, width: count, folds }.fit(job)?;

    let outputs = fitted.height();
    let mut slopes = Matrix::zeros(outputs, map.width());
    for (output, fitted) in fitted.rows().enumerate() {
        for (share, row) in factor.solve_upper(fitted[1..].into()).into_iter().zip(mapped.rows()) {
            add_scaled(slopes.row_mut(output), share, row);
        }
    }
    let coefficient = |output, at| if at == 0 { fitted.row(output)[0] } else { f64::from(at == 1 + output) };
    Some((
        loss,
        Linear {
            map: map.followed_by(&slopes),
            coefficients: Matrix::from_fn(outputs, 1 + outputs, coefficient),
        },
    ))
}

#[derive(Serialize, Deserialize)]
struct Linear {
    map: Affine,
    /// For each output, an intercept and then a slope for each mapped column.
    coefficients: Matrix,
}

impl Model for Linear {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix, ComputeError> {
        let mapped = self.map.apply(&with_prior(task, inputs));
        Ok(Matrix::from_fn(mapped.height(), inputs.prior.width(), |row, output| {
            let coefficients = self.coefficients.row(output);
            inputs.prior.row(row)[output] + coefficients[0] + dot(&coefficients[1..], mapped.row(row))
        }))
    }

    fn parameter_count(&self) -> u64 {
        let (outputs, slopes) = (self.coefficients.height(), self.coefficients.width() - 1);
        // The model of a wide table keeps its slopes in the map, which then has one column for each output.
        let is_wide = self.map.centre().len() > NARROW && slopes == outputs;
        (outputs * (1 + if is_wide { self.map.centre().len() } else { slopes })) as u64
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn fingerprint(&self) -> Vec<u8> {
        fingerprint(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::rows::Rows;
    use crate::seed::Stream;
    use crate::task::table::{Definition, Table};
    use crate::testing::job;

    #[test]
    fn a_fit_in_the_span_of_the_rows_is_the_direct_fit() {
        let table = Table::new(Definition {
            inputs: (0..70).map(|at| format!("x{at}")).collect(),
            outputs: vec!["y".into(), "z".into()],
            priors: vec!["x0".into(), "0".into()],
            ..Definition::default()
        })
        .unwrap();
        for seed in 0..4 {
            let mut stream = Stream::new(seed, "test", 0);
            let [train, test] = [24, 10].map(|count| {
                let factors = Matrix::from_fn(count, 3, |_, _| stream.normal(0.0, 1.0));
                let x =
                    Matrix::from_fn(count, 70, |row, at| factors.row(row)[at % 3] + stream.normal(5.0, 0.3));
                let y =
                    Matrix::from_fn(count, 2, |row, at| factors.row(row)[at + 1] + stream.normal(0.0, 0.1));
                Rows::new(table.inputs(x).unwrap(), y)
            });
            let (columns, folds) = (with_prior(&table, &train.inputs), folds(&train, FOLDS, seed));
            for map in [Affine::standardising(&columns), Affine::whitening(&columns)] {
                let [direct, in_span] = [fit_directly, fit_in_span].map(|fit| {
                    let (_, model) = fit(map.clone(), &columns, &folds, job(&table, &train)).unwrap();
                    model.predict(&table, &test.inputs).unwrap()
                });
                assert!(direct.values().iter().zip(in_span.values()).all(|(a, b)| (a - b).abs() < 1e-5));
            }
        }
    }
}
