//! The ways in which a task lends its physics to a learner. All work in physical units.

use std::ops::Range;

use crate::data::rows::Matrix;
use crate::formula::Program;
use crate::kernel::Block;
use crate::least_squares::Bounds;

/// A differentiable map from a few operands, which a network estimates, to the outputs.
///
/// `x` has the schema's columns. Whole columns are computed, padding included. `scratch` has
/// [`Physics::scratch`] columns, and keeps what `forward` left in it until `backward`.
pub trait Physics: Send + Sync {
    fn operands(&self) -> usize;

    fn scratch(&self) -> usize {
        0
    }

    /// Writes the operands with which the operation gives this row's prior.
    fn operands_of_prior(&self, x: &[f64], operands: &mut [f64]);

    /// Whether those operands are all zero, and a network must begin there under every protocol.
    fn starts_at_zero(&self) -> bool {
        false
    }

    fn forward(&self, operands: &Block, x: &Block, scratch: &mut Block, outputs: &mut Block);

    /// Overwrites `operand_gradient`.
    fn backward(
        &self,
        operands: &Block,
        x: &Block,
        scratch: &mut Block,
        output_gradient: &Block,
        operand_gradient: &mut Block,
    );

    /// The operation in a form that other programs can be given. ONNX export needs it.
    fn formulas(&self) -> Option<PhysicsFormulas> {
        None
    }

    /// The same, but such that the prior's operands give the prior at these values of the task's
    /// [`Calibration`]. Without it, networks keep the given parameters.
    fn formulas_at(&self, _values: &[f64]) -> Option<PhysicsFormulas> {
        None
    }
}

/// The variables of both are the schema's columns, then the operands.
pub struct PhysicsFormulas {
    pub operands_of_prior: Program,
    pub outputs: Program,
}

/// A cost for predictions that physics forbids.
pub trait Penalty: Send + Sync {
    fn scratch(&self) -> usize {
        0
    }

    /// Returns the sum of the real rows' penalties, and adds `weight` times its gradient.
    fn apply(
        &self,
        x: &Block,
        truth: &Block,
        predicted: &Block,
        scratch: &mut Block,
        weight: f32,
        gradient: &mut Block,
    ) -> f32;

    /// A row's penalty as the first result, over the schema's columns and then the predictions.
    /// With it, the tuned protocol computes the penalty in double precision.
    fn formula(&self) -> Option<&Program> {
        None
    }
}

/// A prior whose constants can be fitted.
pub trait Calibration: Send + Sync {
    fn parameters(&self) -> &[Parameter];

    /// Writes the prior for these `values`, and its derivatives as `[output][parameter]`.
    fn prior_with(&self, values: &[f64], x: &[f64], prior: &mut [f64], jacobian: &mut [f64]);

    /// The prior of many rows for these `values`.
    fn priors_with(&self, values: &[f64], x: &Matrix) -> Matrix;

    /// [`Calibration::prior_with`] for some `rows` of `x`, a column at a time. For each output in turn,
    /// `columns` gets the derivatives by each parameter, followed by the prior. `scratch` is any memory.
    fn linearise(
        &self,
        values: &[f64],
        x: &Matrix,
        rows: Range<usize>,
        scratch: &mut Vec<f64>,
        columns: &mut [f64],
    ) {
        let (height, count) = (rows.len(), values.len());
        let outputs = columns.len() / (height * (count + 1));
        scratch.resize(outputs * (count + 1), 0.0);
        let (prior, jacobian) = scratch.split_at_mut(outputs);
        for (at, row) in rows.enumerate() {
            self.prior_with(values, x.row(row), prior, jacobian);
            let entries =
                (0..outputs).flat_map(|it| jacobian[it * count..][..count].iter().chain([&prior[it]]));
            columns[at..].iter_mut().step_by(height).zip(entries).for_each(|(to, &entry)| *to = entry);
        }
    }

    /// The positions, in rising order, of parameters in which the prior is jointly linear. A fit
    /// solves for them exactly, which makes it faster and far less dependent on its start.
    fn linear_parameters(&self) -> Vec<usize> {
        Vec::new()
    }

    /// One for each of the last parameters, which hold for a single level of a category.
    fn levels(&self) -> &[ParameterLevel] {
        &[]
    }
}

/// A parameter's value for one level of a category. It is drawn toward the common value, which holds
/// for every other level.
#[derive(Clone, Debug, PartialEq)]
pub struct ParameterLevel {
    /// The position of the common value among the parameters.
    pub common: usize,
    /// The category's column, and the level's code and name.
    pub column: usize,
    pub code: usize,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Parameter {
    pub name: String,
    pub value: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Parameter {
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: self.min.unwrap_or(f64::NEG_INFINITY), max: self.max.unwrap_or(f64::INFINITY) }
    }
}
