//! A layer's weight gradient, applied unit by unit while it is still in registers.
//!
//! Rows in which a unit has no gradient are left out of its sums, which changes none of them.

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdMask, dispatch, f32x8, f32x16};
use fearless_simd_macros::simd;

use super::adam::{self, FLOOR, Moments, Pace, STEPS_TO_REST};
use super::block::{Aligned, LANES, zeros};
use super::transpose::to_rows;
use super::{Block, Weights, level};

/// Up to this many weights a unit, a mispredicted branch costs more than skipping rows saves.
const NARROW: usize = 16;

/// Room to update layers up to some width, from batches up to some size.
pub struct Scratch {
    /// The layer's input, a row a sample, laid out as a unit's weights are.
    inputs: Aligned,
    /// A bit for each row that enters the current unit's sums.
    rows: Vec<u64>,
}

impl Scratch {
    pub fn new(widest: usize, rows: usize) -> Self {
        let inputs = zeros((widest + 1).next_multiple_of(LANES) * rows.next_multiple_of(LANES));
        Self { inputs, rows: vec![0; rows.div_ceil(64)] }
    }
}

/// How long a unit has gone without a gradient. A dead ReLU's weights cost nothing once at rest.
#[derive(Clone, Copy)]
pub struct Rest {
    idle_steps: u32,
    /// The decay that its second moments missed meanwhile.
    missed_decay: f32,
}

impl Default for Rest {
    fn default() -> Self {
        Self { idle_steps: STEPS_TO_REST, missed_decay: 1.0 }
    }
}

/// A layer's weights with their optimiser's state.
pub struct Layer<'a> {
    pub weights: &'a mut Weights,
    pub moments: &'a mut Moments,
    pub rest: &'a mut [Rest],
}

/// One step along the gradient `delta · inputᵀ`.
pub fn update(layer: Layer, input: &Block, delta: &Block, pace: &Pace, scratch: &mut Scratch) {
    dispatch!(level(), simd => update_layer(simd, layer, input, delta, *pace, scratch));
}

/// One unit's part of an update.
struct Unit<'a> {
    values: &'a mut [f32],
    means: &'a mut [f32],
    squares: &'a mut [f32],
    deltas: &'a [f32],
    /// The rows to sum, where leaving out the others pays.
    rows: Option<&'a [u64]>,
    inputs: &'a [f32],
}

#[simd]
fn update_layer<S: Simd>(
    simd: S,
    layer: Layer,
    input: &Block,
    delta: &Block,
    pace: Pace,
    scratch: &mut Scratch,
) {
    let stride = layer.weights.stride();
    to_rows(simd, input, &mut scratch.inputs);
    let (inputs, rows) = (&*scratch.inputs, &mut scratch.rows[..delta.rows().div_ceil(64)]);
    let moments =
        layer.moments.first.chunks_exact_mut(stride).zip(layer.moments.second.chunks_exact_mut(stride));
    let units = layer.weights.values.chunks_exact_mut(stride).zip(moments);
    for ((values, (means, squares)), (rest, deltas)) in units.zip(layer.rest.iter_mut().zip(delta.columns()))
    {
        let count = mark_rows(simd, deltas, rows);
        let pushed = count > 0 || pace.keep != 1.0;
        if !rest.is_moving(pushed, pace.second_decay, squares) {
            continue;
        }
        let (deltas, rows) =
            (&deltas[..delta.rows()], (stride > NARROW && 4 * count < 3 * delta.rows()).then_some(&*rows));
        let mut unit = Unit { values, means, squares, deltas, rows, inputs };
        let mut first = 0;
        while first < stride {
            // The bias makes 8 more than a power of two the usual length.
            first += match stride - first {
                72 => update_span::<S, 4, true>(simd, &mut unit, first, &pace),
                64.. => update_span::<S, 4, false>(simd, &mut unit, first, &pace),
                40 => update_span::<S, 2, true>(simd, &mut unit, first, &pace),
                32.. => update_span::<S, 2, false>(simd, &mut unit, first, &pace),
                16.. => update_span::<S, 1, false>(simd, &mut unit, first, &pace),
                _ => update_span::<S, 0, true>(simd, &mut unit, first, &pace),
            };
        }
    }
}

/// Sets a bit for each delta that is not zero, and counts them.
#[inline(always)]
fn mark_rows<S: Simd>(simd: S, deltas: &[f32], rows: &mut [u64]) -> usize {
    let mut count = 0;
    for (bits, deltas) in rows.iter_mut().zip(deltas.as_chunks::<LANES>().0.chunks(8)) {
        let mut word = 0;
        for (byte, &deltas) in deltas.iter().enumerate() {
            word |= (f32x8::load_array(simd, deltas).simd_eq(0.0).to_bitmask() ^ 0xff) << (8 * byte);
        }
        (*bits, count) = (word, count + word.count_ones() as usize);
    }
    count
}

impl Rest {
    /// Whether the unit moves in this step. One that wakes first makes up the decay it missed.
    #[inline(always)]
    fn is_moving(&mut self, pushed: bool, decay: f32, squares: &mut [f32]) -> bool {
        self.idle_steps = if pushed { 0 } else { STEPS_TO_REST.min(self.idle_steps + 1) };
        if self.idle_steps == STEPS_TO_REST {
            self.missed_decay = (self.missed_decay * decay).max(1e-10);
            return false;
        }
        if self.missed_decay != 1.0 {
            squares.iter_mut().for_each(|square| *square *= self.missed_decay);
            self.missed_decay = 1.0;
        }
        true
    }
}

/// Updates `WIDE` vectors of 16 weights from `first`, and one of 8 if `TAIL`. Returns their count.
#[inline(always)]
fn update_span<S: Simd, const WIDE: usize, const TAIL: bool>(
    simd: S,
    unit: &mut Unit,
    first: usize,
    pace: &Pace,
) -> usize {
    let (stride, length) = (unit.values.len(), 16 * WIDE + 8 * usize::from(TAIL));
    let mut sums = ([f32x16::splat(simd, FLOOR); WIDE], f32x8::splat(simd, FLOOR));
    if let Some(rows) = unit.rows {
        for (word, &bits) in rows.iter().enumerate() {
            let mut bits = bits;
            while bits != 0 {
                let row = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                add_row(&mut sums, &unit.inputs[row * stride + first..][..length], unit.deltas[row]);
            }
        }
    } else {
        for (inputs, &delta) in unit.inputs.chunks_exact(stride).zip(unit.deltas) {
            add_row(&mut sums, &inputs[first..][..length], delta);
        }
    }
    let (sums, tail) = sums;
    let values = &mut unit.values[first..][..length];
    let (means, squares) = (&mut unit.means[first..][..length], &mut unit.squares[first..][..length]);
    for at in 0..WIDE {
        let span = 16 * at..16 * (at + 1);
        adam::apply(sums[at], pace, &mut values[span.clone()], &mut means[span.clone()], &mut squares[span]);
    }
    if TAIL {
        adam::apply(tail, pace, &mut values[16 * WIDE..], &mut means[16 * WIDE..], &mut squares[16 * WIDE..]);
    }
    length
}

#[inline(always)]
fn add_row<S: Simd, const WIDE: usize>(
    (sums, tail): &mut ([f32x16<S>; WIDE], f32x8<S>),
    inputs: &[f32],
    delta: f32,
) {
    for (sum, inputs) in sums.iter_mut().zip(inputs.chunks_exact(16)) {
        *sum = f32x16::from_slice(tail.simd, inputs).mul_add_precise(delta, *sum);
    }
    if inputs.len() > 16 * WIDE {
        *tail = f32x8::from_slice(tail.simd, &inputs[16 * WIDE..]).mul_add_precise(delta, *tail);
    }
}
