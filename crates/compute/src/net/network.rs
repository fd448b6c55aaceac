//! A graph as a model: with what goes into it, and the units of what comes out.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Graph;
use super::batch::Batch;
use super::pass::Pass;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputColumns {
    /// The schema's inputs.
    X,
    Prior,
    /// The schema's inputs, then the prior.
    Both,
    /// One column of `x`.
    Column(usize),
}

/// The prediction is `prior (if from_prior) + centre + scale × output`.
///
/// A physics edge then gives its departure from the prior, in those units:
/// `(physics(max(operands_of_prior + spread × layer, floor)) − prior) / scale`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Units {
    pub from_prior: bool,
    pub centre: Vec<f64>,
    pub scale: Vec<f64>,
    /// The physics operation's operands. It is empty if the graph has no physics edge.
    pub operands: Vec<Operand>,
    /// Whether the physics operation runs in double precision.
    #[serde(default, deserialize_with = "crate::encoding::since_format_2")]
    pub double: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operand {
    /// The change that moves the scaled outputs by about one.
    pub spread: f64,
    /// The share of its size in the prior by which it may fall, if that is limited.
    pub fall: Option<f64>,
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

impl Operand {
    pub(crate) fn floor(&self, of_prior: f64) -> f64 {
        self.fall.map_or(f64::NEG_INFINITY, |fall| of_prior - fall * of_prior.abs())
    }
}

impl Units {
    /// What an output of zero predicts.
    pub(crate) fn origin(&self, prior: &[f64], output: usize) -> f64 {
        self.centre[output] + if self.from_prior { prior[output] } else { 0.0 }
    }
}

impl Model for Network {
    fn predict(&self, task: &dyn Task, inputs: &Inputs) -> Result<Matrix, ComputeError> {
        let mut predicted = Matrix::zeros(inputs.x.height(), inputs.prior.width());
        let mut pass = Pass::new(self, task, ROWS_A_PASS, false);
        let places: Vec<u32> = (0..ROWS_ENCODED.min(predicted.height()) as u32).collect();
        for first in (0..predicted.height()).step_by(ROWS_ENCODED) {
            let rows: Vec<usize> = (first..predicted.height().min(first + ROWS_ENCODED)).collect();
            let mut batch = Batch::new(self, task, &inputs.select(&rows), None, ROWS_A_PASS);
            for places in places[..rows.len()].chunks(ROWS_A_PASS) {
                batch.load(places, pass.states_mut());
                pass.forward(&self.graph, &batch);
                for (output, column) in pass.output().columns().enumerate() {
                    for (&place, &value) in places.iter().zip(column) {
                        let row = first + place as usize;
                        predicted.row_mut(row)[output] = match &self.units {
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
