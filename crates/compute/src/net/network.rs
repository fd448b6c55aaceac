//! A graph as a model: with what goes into it, and the units of what comes out.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::pass::Pass;
use super::{Graph, Units, with_fitted_prior};
use crate::ComputeError;
use crate::data::Affine;
use crate::data::rows::{Inputs, Matrix};
use crate::encoding::{encode, fingerprint};
use crate::learner::Model;
use crate::task::Task;
use crate::task::{visible, with_prior};

/// Rows are encoded this many at a time, so that a long table needs no second copy.
const ROWS_ENCODED: usize = 4096;
const ROWS_A_PASS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// One for each of the graph's input states.
    pub inputs: Vec<Input>,
    pub graph: Graph,
    /// `None`: the graph works in physical units, and its output is the prediction.
    pub units: Option<Units>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub source: InputColumns,
    /// `None`: the raw columns.
    pub map: Option<Affine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum InputColumns {
    /// The schema's inputs.
    X,
    Prior,
    /// The schema's inputs, then the prior.
    Both,
    /// One column of `x`.
    Column(usize),
}

impl Input {
    pub(crate) fn width(&self, task: &dyn Task) -> usize {
        self.map.as_ref().map_or(self.source.width(task), Affine::width)
    }
}

impl InputColumns {
    pub(crate) fn width(self, task: &dyn Task) -> usize {
        let schema = task.schema();
        match self {
            Self::X => schema.inputs,
            Self::Prior => schema.outputs.len(),
            Self::Both => schema.inputs + schema.outputs.len(),
            Self::Column(_) => 1,
        }
    }

    pub(crate) fn columns<'a>(self, task: &dyn Task, inputs: &'a Inputs) -> Cow<'a, Matrix> {
        let (x, width) = (&inputs.x, self.width(task));
        match self {
            Self::X if width == x.width() => Cow::Borrowed(x),
            Self::X => Cow::Owned(visible(task, inputs)),
            Self::Prior => Cow::Borrowed(&inputs.prior),
            Self::Both => Cow::Owned(with_prior(task, inputs)),
            Self::Column(column) => Cow::Owned(Matrix::new(x.height(), 1, x.column(column).collect())),
        }
    }
}

impl Network {
    /// `inputs` with the prior that the network was trained on.
    pub(super) fn with_own_prior(&self, task: &dyn Task, inputs: Inputs) -> Inputs {
        let parameters = self.units.as_ref().map_or(&[][..], |units| &units.parameters);
        with_fitted_prior(task, parameters, inputs)
    }
}

impl Model for Network {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix, ComputeError> {
        let mut predicted = Matrix::zeros(inputs.x.height(), inputs.prior.width());
        let mut pass = Pass::new(self, task, ROWS_A_PASS, false);
        let places: Vec<u32> = (0..ROWS_ENCODED.min(predicted.height()) as u32).collect();
        for first in (0..predicted.height()).step_by(ROWS_ENCODED) {
            let rows: Vec<usize> = (first..predicted.height().min(first + ROWS_ENCODED)).collect();
            let inputs = self.with_own_prior(task, inputs.select(&rows));
            let mut batch = Batch::new(self, task, &inputs, None, ROWS_A_PASS);
            for places in places[..rows.len()].chunks(ROWS_A_PASS) {
                batch.load(places, pass.states_mut());
                pass.forward(&self.graph, &batch);
                for (output, column) in pass.output().columns().enumerate() {
                    for (&place, &value) in places.iter().zip(column) {
                        let row = place as usize;
                        predicted.row_mut(first + row)[output] = match &self.units {
                            None => value.into(),
                            Some(units) => {
                                units.origin(inputs.prior.row(row), output)
                                    + units.scale[output] * f64::from(value)
                            }
                        };
                    }
                }
            }
        }
        Ok(predicted)
    }

    fn parameter_count(&self) -> u64 {
        self.graph.layers().map(|weights| weights.count() as u64).sum()
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn fingerprint(&self) -> Vec<u8> {
        fingerprint(self)
    }
}
