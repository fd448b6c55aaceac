//! Target transforms: the coordinates in which the prior's errors are learnt.
//!
//! A prior is often right in form, but off by a factor or fed slightly wrong inputs. That factor,
//! or the shift of those inputs, is then a much simpler function than the error itself.

use serde::{Deserialize, Serialize};

use super::cluster::numeric_inputs;
use crate::data::rows::{Inputs, Matrix};
use crate::linalg::{Cholesky, Panel, add_scaled, dot, mean_square, quantile};
use crate::task::Task;

/// With more outputs or inputs there are too many sets of shifts to try.
const MOST_OUTPUTS: usize = 3;
const MOST_INPUTS: usize = 12;
const MOST_TRANSFORMS: usize = 8;
/// A transform whose volume varies by more than this logarithm is too near singular on some row.
const MOST_UNEVEN: f64 = 9.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Transform {
    /// The errors as they are.
    Plain,
    /// The errors over the prior.
    Relative,
    /// The errors are the prior's Jacobian times the shifts of as many inputs as there are outputs.
    Shifted(Vec<Shift>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shift {
    pub column: usize,
    /// The step of the finite difference.
    step: f64,
}

impl Transform {
    /// The transforms other than the plain one that suit these rows, the most even first.
    pub fn candidates(task: &dyn Task, inputs: &Inputs) -> Vec<Self> {
        let outputs = inputs.prior.width();
        if outputs > MOST_OUTPUTS {
            return Vec::new();
        }
        let shifts = Shift::all(task, &inputs.x);
        let mut sets: Vec<Vec<Shift>> = vec![Vec::new()];
        for _ in 0..outputs {
            let longer = sets.iter().flat_map(|set| {
                let later =
                    shifts.iter().filter(|shift| set.last().is_none_or(|last| last.column < shift.column));
                later.map(|&shift| [&set[..], &[shift]].concat())
            });
            sets = longer.collect();
        }
        let transforms = [Self::Relative].into_iter().chain(sets.into_iter().map(Self::Shifted));
        let mut rated: Vec<(f64, Self)> = transforms
            .filter_map(|transform| Some((transform.unevenness(task, inputs)?, transform)))
            .collect();
        rated.sort_by(|a, b| a.0.total_cmp(&b.0));
        rated.into_iter().take(MOST_TRANSFORMS).map(|(_, transform)| transform).collect()
    }

    /// `None` if the transform is singular anywhere between the rows, or nearly so on one of them.
    pub fn unevenness(&self, task: &dyn Task, inputs: &Inputs) -> Option<f64> {
        let rows = 0..inputs.x.height();
        let mut volumes: Vec<f64> = rows.map(|row| determinant(&self.axes(task, inputs, row))).collect();
        if !volumes.iter().all(|volume| volume.is_finite()) {
            return None;
        }
        let ratio = quantile(&mut volumes, 1.0) / quantile(&mut volumes, 0.0);
        Some(libm::log(ratio).abs()).filter(|&unevenness| unevenness < MOST_UNEVEN)
    }

    /// What a unit of each coordinate adds to the outputs of a row.
    fn axes(&self, task: &dyn Task, inputs: &Inputs, row: usize) -> Vec<Vec<f64>> {
        let prior = inputs.prior.row(row);
        let along = |at: usize, length| {
            (0..prior.len()).map(|output| if output == at { length } else { 0.0 }).collect()
        };
        match self {
            Self::Plain => (0..prior.len()).map(|at| along(at, 1.0)).collect(),
            Self::Relative => (0..prior.len()).map(|at| along(at, prior[at])).collect(),
            Self::Shifted(shifts) => {
                shifts.iter().map(|shift| shift.slopes(task, inputs.x.row(row))).collect()
            }
        }
    }

    /// Transforms errors, or any other changes of the outputs, and gives the nats that this adds to a loss.
    /// A row on which the transform is singular becomes 0, and the result is then `None`.
    pub fn apply(&self, task: &dyn Task, inputs: &Inputs, changes: &mut [Matrix]) -> Option<f64> {
        let (mut volume, is_idle) = (Some(0.0), matches!(self, Self::Plain) || changes.is_empty());
        for row in (0..inputs.x.height()).filter(|_| !is_idle) {
            let axes = self.axes(task, inputs, row);
            let factor =
                Cholesky::new(Panel::from_fn(axes.len(), axes.len(), |a, b| dot(&axes[a], &axes[b])));
            for change in changes.iter_mut().map(|changes| changes.row_mut(row)) {
                let moments: Vec<f64> = axes.iter().map(|axis| dot(axis, change)).collect();
                match &factor {
                    Some(factor) => change.copy_from_slice(&factor.solve(&moments)),
                    None => change.fill(0.0),
                }
            }
            volume = volume.zip(factor).map(|(volume, factor)| volume + 0.5 * factor.log_determinant());
        }
        volume
    }

    /// Transformed errors, back in the outputs' units.
    pub fn invert(&self, task: &dyn Task, inputs: &Inputs, errors: Matrix) -> Matrix {
        self.combine(task, inputs, errors, |length| length)
    }

    /// The same for the variances of independent errors.
    pub fn invert_variances(&self, task: &dyn Task, inputs: &Inputs, variances: Matrix) -> Matrix {
        self.combine(task, inputs, variances, |length| length * length)
    }

    fn combine(
        &self,
        task: &dyn Task,
        inputs: &Inputs,
        mut values: Matrix,
        weight: fn(f64) -> f64,
    ) -> Matrix {
        for row in (0..values.height()).filter(|_| !matches!(self, Self::Plain)) {
            let mut sum = vec![0.0; values.width()];
            for (mut axis, &amount) in self.axes(task, inputs, row).into_iter().zip(values.row(row)) {
                axis.iter_mut().for_each(|length| *length = weight(*length));
                add_scaled(&mut sum, amount, &axis);
            }
            values.row_mut(row).copy_from_slice(&sum);
        }
        values
    }
}

impl Shift {
    /// One for each input that the prior reads.
    fn all(task: &dyn Task, x: &Matrix) -> Vec<Self> {
        let size = |column| mean_square(&x.column(column).collect::<Vec<_>>()).sqrt();
        let shifts =
            numeric_inputs(task).into_iter().map(|column| Self { column, step: 1e-5 * size(column) });
        let is_read =
            |shift: &Self| x.rows().any(|row| shift.slopes(task, row).iter().any(|&slope| slope != 0.0));
        shifts.filter(is_read).take(MOST_INPUTS).collect()
    }

    /// The prior's derivatives by this input; 0 where it has none.
    fn slopes(self, task: &dyn Task, x: &[f64]) -> Vec<f64> {
        let mut moved = x.to_vec();
        let [above, below] = [self.step, -self.step].map(|step| {
            let mut prior = vec![0.0; task.schema().outputs.len()];
            moved[self.column] = x[self.column] + step;
            if task.prior(&moved, &mut prior).is_err() {
                prior.fill(f64::NAN);
            }
            prior
        });
        let slopes = above.iter().zip(below).map(|(above, below)| (above - below) / (2.0 * self.step));
        slopes.map(|slope| if slope.is_finite() { slope } else { 0.0 }).collect()
    }
}

/// By Laplace's expansion, which suits the few rows that it has here.
fn determinant(rows: &[Vec<f64>]) -> f64 {
    let Some((first, rest)) = rows.split_first() else { return 1.0 };
    let minor = |at: usize| rest.iter().map(|row| [&row[..at], &row[at + 1..]].concat()).collect::<Vec<_>>();
    (0..first.len()).rev().fold(0.0, |later, at| first[at] * determinant(&minor(at)) - later)
}
