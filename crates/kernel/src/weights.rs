//! The weights of a fully connected layer.

use serde::{Deserialize, Serialize};

use super::block::{Aligned, LANES, zeros};

/// A row for each output: a weight for each input, the bias, then padding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    inputs: usize,
    outputs: usize,
    pub values: Aligned,
}

impl Weights {
    /// `value(output, input)` is asked row by row; the bias is input number `inputs`.
    pub fn from_fn(inputs: usize, outputs: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        let stride = stride(inputs);
        let mut values = zeros(outputs * stride);
        for (output, row) in values.chunks_exact_mut(stride).enumerate() {
            for (input, weight) in row[..=inputs].iter_mut().enumerate() {
                *weight = value(output, input);
            }
        }
        Self { inputs, outputs, values }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    pub fn row(&self, output: usize) -> &[f32] {
        &self.values[output * self.stride()..][..self.inputs]
    }

    pub fn bias(&self, output: usize) -> f32 {
        self.values[output * self.stride() + self.inputs]
    }

    pub fn count(&self) -> usize {
        (self.inputs + 1) * self.outputs
    }

    #[inline]
    pub fn stride(&self) -> usize {
        stride(self.inputs)
    }
}

fn stride(inputs: usize) -> usize {
    (inputs + 1).next_multiple_of(LANES)
}
