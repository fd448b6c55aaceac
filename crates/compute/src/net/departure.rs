//! Keeps a physics edge's departure from the prior bounded, and its operands inside the formula's domain.

use crate::kernel::Block;

/// The steepest slope, of a scaled output by a scaled operand, that a gradient may follow. Slopes are
/// about 1 at the prior, and grow without limit toward a pole or the end of a root's domain.
const STEEPEST: f32 = 10.0;
/// How hard operands that have left the domain are drawn back toward the prior's.
const PULL: f32 = 1.0;

pub struct DepartureBound {
    largest: f32,
    /// The layer's result, which the operation may overwrite with its operands.
    layer: Block,
    /// Whether each row of the batch was beyond the bound, or not finite.
    is_outside: Vec<bool>,
}

impl DepartureBound {
    pub fn new(largest: f32, operands: usize, capacity: usize) -> Self {
        let layer = Block::new(operands, capacity);
        Self { largest, is_outside: vec![false; layer.stride()], layer }
    }

    pub fn remember(&mut self, layer: &Block) {
        self.layer.set_rows(layer.rows());
        self.layer.values_mut().copy_from_slice(layer.values());
    }

    /// Holds departures within the bound. One that is not finite becomes zero, which gives the prior.
    pub fn forward(&mut self, departures: &mut Block) {
        let largest = self.largest;
        self.is_outside.fill(false);
        for column in departures.columns_mut() {
            for (departure, is_outside) in column.iter_mut().zip(&mut self.is_outside) {
                let held = if departure.is_finite() { departure.max(-largest).min(largest) } else { 0.0 };
                *is_outside |= held != *departure;
                *departure = held;
            }
        }
    }

    /// Limits the gradient by the layer. A row that was outside gets one that leads back instead.
    pub fn backward(&self, delta: &mut Block) {
        let rows = delta.rows();
        let (pull, limit) = (PULL / rows as f32, STEEPEST / rows as f32);
        for (slopes, values) in delta.columns_mut().zip(self.layer.columns()) {
            for ((slope, &value), &is_outside) in slopes[..rows].iter_mut().zip(values).zip(&self.is_outside)
            {
                let wanted = if is_outside || !slope.is_finite() { pull * value } else { *slope };
                *slope = wanted.max(-limit).min(limit);
            }
            slopes[rows..].fill(0.0);
        }
    }
}
