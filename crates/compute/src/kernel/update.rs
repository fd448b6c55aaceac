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

/// One unit's weights and moments.
struct Unit<'a> {
    values: &'a mut [f32],
    means: &'a mut [f32],
    squares: &'a mut [f32],
}

/// What a unit's gradient is summed from.
struct Terms<'a> {
    inputs: &'a [f32],
    deltas: &'a [f32],
    /// The rows to sum, where leaving out the others pays.
    rows: Option<&'a [u64]>,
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
    if stride == LANES {
        return update_narrow(simd, layer, &scratch.inputs, delta, &pace);
    }
    let (inputs, rows) = (&*scratch.inputs, &mut scratch.rows[..delta.rows().div_ceil(64)]);
    for ((mut unit, rest), deltas) in layer.units(stride).zip(delta.columns()) {
        let count = mark_rows(simd, deltas, rows);
        if !rest.is_moving(count > 0, &pace, unit.squares) {
            continue;
        }
        let sparse = stride > NARROW && 4 * count < 3 * delta.rows();
        let terms = Terms { inputs, deltas: &deltas[..delta.rows()], rows: sparse.then_some(&*rows) };
        let mut first = 0;
        while first < stride {
            // The bias makes 8 more than a power of two the usual length.
            first += match stride - first {
                72 => update_span::<S, 4, true>(simd, &mut unit, &terms, first, &pace),
                64.. => update_span::<S, 4, false>(simd, &mut unit, &terms, first, &pace),
                40 => update_span::<S, 2, true>(simd, &mut unit, &terms, first, &pace),
                32.. => update_span::<S, 2, false>(simd, &mut unit, &terms, first, &pace),
                16.. => update_span::<S, 1, false>(simd, &mut unit, &terms, first, &pace),
                _ => update_span::<S, 0, true>(simd, &mut unit, &terms, first, &pace),
            };
        }
    }
}

/// Where a unit has one vector of weights, several are summed at once to hide the latency.
#[inline(always)]
fn update_narrow<S: Simd>(simd: S, layer: Layer, inputs: &[f32], delta: &Block, pace: &Pace) {
    const TILE: usize = 8;
    let rows = delta.rows();
    let (inputs, mut units) = (&inputs.as_chunks::<LANES>().0[..rows], layer.units(LANES));
    for first in (0..delta.width()).step_by(TILE) {
        let mut deltas = [&delta.column(first)[..rows]; TILE];
        for (unit, deltas) in (first..delta.width()).zip(&mut deltas) {
            *deltas = &delta.column(unit)[..rows];
        }
        let mut sums = [f32x8::splat(simd, FLOOR); TILE];
        for (row, &inputs) in inputs.iter().enumerate() {
            for at in 0..TILE {
                sums[at] = f32x8::load_array(simd, inputs).mul_add_precise(deltas[at][row], sums[at]);
            }
        }
        for ((at, sum), (unit, rest)) in (first..).zip(sums).zip(&mut units) {
            // A sum that has left the floor proves a gradient; only otherwise must the deltas tell.
            let pushed = sum.simd_eq(FLOOR).any_false() || any_not_zero(simd, delta.column(at));
            if rest.is_moving(pushed, pace, unit.squares) {
                adam::apply(sum, pace, unit.values, unit.means, unit.squares);
            }
        }
    }
}

#[inline(always)]
fn any_not_zero<S: Simd>(simd: S, deltas: &[f32]) -> bool {
    let mut any = 0;
    for &deltas in deltas.as_chunks().0 {
        any |= not_zero(simd, deltas);
    }
    any != 0
}

#[inline(always)]
fn not_zero<S: Simd>(simd: S, deltas: [f32; LANES]) -> u64 {
    f32x8::load_array(simd, deltas).simd_eq(0.0).to_bitmask() ^ 0xff
}

/// Sets a bit for each delta that is not zero, and counts them.
#[inline(always)]
fn mark_rows<S: Simd>(simd: S, deltas: &[f32], rows: &mut [u64]) -> usize {
    if let [low, high] = *deltas.as_chunks().0 {
        rows[0] = not_zero(simd, low) | not_zero(simd, high) << LANES;
        return rows[0].count_ones() as usize;
    }
    let mut count = 0;
    for (bits, deltas) in rows.iter_mut().zip(deltas.as_chunks().0.chunks(8)) {
        *bits = 0;
        for (byte, &deltas) in deltas.iter().enumerate() {
            *bits |= not_zero(simd, deltas) << (LANES * byte);
        }
        count += bits.count_ones() as usize;
    }
    count
}

impl<'a> Layer<'a> {
    #[inline(always)]
    fn units(self, stride: usize) -> impl Iterator<Item = (Unit<'a>, &'a mut Rest)> {
        let moments =
            self.moments.first.chunks_exact_mut(stride).zip(self.moments.second.chunks_exact_mut(stride));
        let units = self.weights.values.chunks_exact_mut(stride).zip(moments);
        units.map(|(values, (means, squares))| Unit { values, means, squares }).zip(self.rest)
    }
}

impl Rest {
    /// Whether the unit moves in this step. One that wakes first makes up the decay it missed.
    #[inline(always)]
    fn is_moving(&mut self, pushed: bool, pace: &Pace, squares: &mut [f32]) -> bool {
        self.idle_steps = if pushed || pace.keep != 1.0 { 0 } else { STEPS_TO_REST.min(self.idle_steps + 1) };
        if self.idle_steps == STEPS_TO_REST {
            self.missed_decay = (self.missed_decay * pace.second_decay).max(1e-10);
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
    terms: &Terms,
    first: usize,
    pace: &Pace,
) -> usize {
    let (stride, length) = (unit.values.len(), 16 * WIDE + 8 * usize::from(TAIL));
    let mut sums = ([f32x16::splat(simd, FLOOR); WIDE], f32x8::splat(simd, FLOOR));
    if let Some(rows) = terms.rows {
        for (word, &bits) in rows.iter().enumerate() {
            let mut bits = bits;
            while bits != 0 {
                let row = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                add_row(&mut sums, &terms.inputs[row * stride + first..][..length], terms.deltas[row]);
            }
        }
    } else {
        for (inputs, &delta) in terms.inputs.chunks_exact(stride).zip(terms.deltas) {
            add_row(&mut sums, &inputs[first..][..length], delta);
        }
    }
    let (sums, tail) = sums;
    let values = &mut unit.values[first..][..length];
    let (means, squares) = (&mut unit.means[first..][..length], &mut unit.squares[first..][..length]);
    for (at, sum) in sums.into_iter().enumerate() {
        let span = 16 * at..16 * (at + 1);
        adam::apply(sum, pace, &mut values[span.clone()], &mut means[span.clone()], &mut squares[span]);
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
