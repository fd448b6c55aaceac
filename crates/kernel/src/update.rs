//! A layer's weight gradient, applied unit by unit while it is still in registers.
//!
//! Rows in which a unit has no gradient are left out of its sums, which changes none of them.

use fearless_simd::{Simd, SimdBase, SimdFloat, SimdMask, f32x8, f32x16};
use fearless_simd_macros::simd;

use super::adam::{self, FLOOR, Moments, Pace};
use super::block::{Aligned, LANES, zeros};
use super::rest::Rest;
use super::shape::{Shape, dispatch_shaped};
use super::transpose::to_rows;
use super::{Block, Vector, Weights};

/// Rows are looked at this many at a time.
const GROUP: usize = 16;

/// Room to update layers up to some width, from batches up to some size.
pub struct Scratch {
    /// The layer's input, a row a sample, laid out as a unit's weights are.
    inputs: Aligned,
    /// For each group, a bit for each row in which the current unit has a gradient.
    marks: Vec<u16>,
}

impl Scratch {
    pub fn new(widest: usize, rows: usize) -> Self {
        let inputs = zeros((widest + 1).next_multiple_of(LANES) * rows.next_multiple_of(LANES));
        Self { inputs, marks: vec![0; rows.div_ceil(GROUP)] }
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
    let shape = Shape { stride: layer.weights.stride(), rows: delta.stride() };
    dispatch_shaped!(update_layer(shape, layer, input, delta, *pace, scratch));
}

/// One unit's weights and moments.
struct Unit<'a> {
    values: &'a mut [f32],
    means: &'a mut [f32],
    squares: &'a mut [f32],
}

#[simd]
fn update_layer<S: Simd, const STRIDE: usize, const ROWS: usize>(
    simd: S,
    shape: Shape,
    layer: Layer,
    input: &Block,
    delta: &Block,
    pace: Pace,
    scratch: &mut Scratch,
) {
    let shape @ Shape { stride, rows } = shape.or_constant::<STRIDE, ROWS>();
    to_rows(simd, input, shape, &mut scratch.inputs);
    let (inputs, pace) = (&scratch.inputs[..rows * stride], &pace);
    if stride <= 2 * LANES {
        return update_narrow(simd, layer, stride, inputs, delta.values(), rows, pace);
    }
    let marks = &mut scratch.marks[..rows.div_ceil(GROUP)];
    for (at, (mut unit, rest)) in layer.units(stride).enumerate() {
        let deltas = &delta.values()[at * rows..][..rows];
        for (group, deltas) in deltas.chunks(GROUP).enumerate() {
            marks[group] = not_zero(simd, deltas);
        }
        if !rest.is_moving(marks.iter().any(|&rows| rows != 0), pace, unit.squares) {
            continue;
        }
        let mut first = 0;
        while first < stride {
            // The bias makes 8 more than a power of two the usual length.
            first += match stride - first {
                72 => update_span::<S, 4, true>(simd, &mut unit, inputs, deltas, marks, first, pace),
                64.. => update_span::<S, 4, false>(simd, &mut unit, inputs, deltas, marks, first, pace),
                40 => update_span::<S, 2, true>(simd, &mut unit, inputs, deltas, marks, first, pace),
                32.. => update_span::<S, 2, false>(simd, &mut unit, inputs, deltas, marks, first, pace),
                16.. => update_span::<S, 1, false>(simd, &mut unit, inputs, deltas, marks, first, pace),
                _ => update_span::<S, 0, true>(simd, &mut unit, inputs, deltas, marks, first, pace),
            };
        }
    }
}

/// Where a unit has few weights, a mispredicted branch costs more than skipping rows saves.
#[inline(always)]
fn update_narrow<S: Simd>(
    simd: S,
    layer: Layer,
    stride: usize,
    inputs: &[f32],
    deltas: &[f32],
    rows: usize,
    pace: &Pace,
) {
    const TILE: usize = 8;
    let mut units = layer.units(stride);
    for deltas in deltas.chunks(TILE * rows) {
        // Several units are summed at once to hide the latency. A short last tile repeats one.
        let mut columns = [&deltas[..rows]; TILE];
        for (at, column) in columns.iter_mut().enumerate() {
            *column = &deltas[(at * rows).min(deltas.len() - rows)..][..rows];
        }
        let mut sums = [[f32x8::splat(simd, FLOOR); TILE]; 2];
        for (vector, sums) in sums[..stride / LANES].iter_mut().enumerate() {
            for row in 0..rows {
                let inputs = f32x8::from_slice(simd, &inputs[row * stride + vector * LANES..][..LANES]);
                for at in 0..TILE {
                    sums[at] = inputs.mul_add_precise(columns[at][row], sums[at]);
                }
            }
        }
        for (at, (mut unit, rest)) in units.by_ref().take(TILE).enumerate() {
            // A sum that has left the floor proves a gradient; only otherwise must the deltas tell.
            let pushed =
                sums[0][at].simd_eq(FLOOR).any_false() || columns[at].iter().any(|&delta| delta != 0.0);
            if rest.is_moving(pushed, pace, unit.squares) {
                for (vector, sums) in sums[..stride / LANES].iter().enumerate() {
                    unit.step(sums[at], vector * LANES, pace);
                }
            }
        }
    }
}

/// A bit for each of a group's deltas that is not zero.
#[inline(always)]
fn not_zero<S: Simd>(simd: S, deltas: &[f32]) -> u16 {
    if deltas.len() == GROUP {
        !f32x16::from_slice(simd, deltas).simd_eq(0.0).to_bitmask() as u16
    } else {
        f32x8::from_slice(simd, deltas).simd_eq(0.0).to_bitmask() as u16 ^ 0xff
    }
}

impl Unit<'_> {
    #[inline(always)]
    fn step<S: Simd, V: Vector<S>>(&mut self, gradient: V, first: usize, pace: &Pace) {
        let span = first..first + V::LEN;
        let (means, squares) = (&mut self.means[span.clone()], &mut self.squares[span.clone()]);
        adam::apply(gradient, pace, &mut self.values[span], means, squares);
    }
}

impl<'a> Layer<'a> {
    #[inline(always)]
    fn units(self, stride: usize) -> impl Iterator<Item = (Unit<'a>, &'a mut Rest)> {
        let (mut values, mut means, mut squares) = (
            self.weights.values.chunks_exact_mut(stride),
            self.moments.first.chunks_exact_mut(stride),
            self.moments.second.chunks_exact_mut(stride),
        );
        self.rest.iter_mut().map_while(move |rest| {
            Some((Unit { values: values.next()?, means: means.next()?, squares: squares.next()? }, rest))
        })
    }
}

/// Updates `WIDE` vectors of 16 weights from `first`, and one of 8 if `TAIL`. Returns their count.
#[inline(always)]
fn update_span<S: Simd, const WIDE: usize, const TAIL: bool>(
    simd: S,
    unit: &mut Unit,
    inputs: &[f32],
    deltas: &[f32],
    marks: &[u16],
    first: usize,
    pace: &Pace,
) -> usize {
    let (stride, length) = (unit.values.len(), 16 * WIDE + 8 * usize::from(TAIL));
    let (mut sums, mut tail) = ([f32x16::splat(simd, FLOOR); WIDE], f32x8::splat(simd, FLOOR));
    for (group, deltas) in deltas.chunks(GROUP).enumerate() {
        let inputs = &inputs[group * GROUP * stride..][..deltas.len() * stride];
        let mut rows = marks[group];
        while rows != 0 {
            let row = rows.trailing_zeros() as usize % GROUP;
            rows &= rows - 1;
            let (inputs, delta) = (&inputs[row * stride + first..][..length], deltas[row]);
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = f32x16::from_slice(simd, &inputs[16 * at..][..16]).mul_add_precise(delta, *sum);
            }
            if TAIL {
                tail = f32x8::from_slice(simd, &inputs[16 * WIDE..]).mul_add_precise(delta, tail);
            }
        }
    }
    for (at, &sum) in sums.iter().enumerate() {
        unit.step(sum, first + 16 * at, pace);
    }
    if TAIL {
        unit.step(tail, first + 16 * WIDE, pace);
    }
    length
}
