//! Batch norm, from the batch's own statistics.

use fearless_simd::{Simd, SimdBase, SimdFloat, dispatch, f32x8};
use fearless_simd_macros::simd;

use super::block::{Aligned, LANES, zeros};
use super::{Block, level};

const EPSILON: f32 = 1e-5;

pub struct Norm {
    /// Every unit's scale, then from the middle on every unit's shift.
    pub parameters: Aligned,
    pub gradient: Aligned,
    centred: Block,
    /// One over each unit's standard deviation.
    precision: Aligned,
    /// One for each real row, and zero for the padding.
    real: Aligned,
}

impl Norm {
    pub fn new(units: usize, rows: usize, scale: f32) -> Self {
        let padded = units.next_multiple_of(LANES);
        let mut parameters = zeros(2 * padded);
        parameters[..units].fill(scale);
        let real = zeros(rows.next_multiple_of(LANES));
        Self {
            parameters,
            gradient: zeros(2 * padded),
            centred: Block::new(units, rows),
            precision: zeros(padded),
            real,
        }
    }

    pub fn forward(&mut self, values: &mut Block) {
        self.centred.set_rows(values.rows());
        self.real.fill(0.0);
        self.real[..values.rows()].fill(1.0);
        // A literal stride lets the compiler drop the loops over the usual batch of one vector.
        match values.stride() {
            LANES => {
                dispatch!(level(), simd => simd.vectorize(#[inline(always)] || normalise(simd, self, values, LANES)))
            }
            stride => {
                dispatch!(level(), simd => simd.vectorize(#[inline(always)] || normalise(simd, self, values, stride)))
            }
        }
    }

    /// Turns the output's gradient into the input's, and writes the parameters' own.
    pub fn backward(&mut self, delta: &mut Block) {
        dispatch!(level(), simd => differentiate(simd, self, delta));
    }
}

#[inline(always)]
fn normalise<S: Simd>(simd: S, norm: &mut Norm, values: &mut Block, stride: usize) {
    let share = 1.0 / values.rows() as f32;
    let real = norm.real[..stride].as_chunks::<LANES>().0;
    let columns =
        values.values().chunks_exact(stride).zip(norm.centred.values_mut().chunks_exact_mut(stride));
    for ((column, centred), variance) in columns.zip(norm.precision.iter_mut()) {
        let mut sum = f32x8::splat(simd, 0.0);
        for (part, &real) in column.chunks_exact(LANES).zip(real) {
            sum = f32x8::from_slice(simd, part).mul_add_precise(f32x8::load_array(simd, real), sum);
        }
        let mean = sum.reduce_sum() * share;
        let mut squares = f32x8::splat(simd, 0.0);
        for ((part, centred), &real) in
            column.chunks_exact(LANES).zip(centred.chunks_exact_mut(LANES)).zip(real)
        {
            let part = f32x8::from_slice(simd, part) - mean;
            part.store_slice(centred);
            squares = (part * f32x8::load_array(simd, real)).mul_add_precise(part, squares);
        }
        *variance = squares.reduce_sum() * share;
    }
    for variances in norm.precision.chunks_exact_mut(LANES) {
        let deviations = (f32x8::from_slice(simd, variances) + EPSILON).sqrt();
        (f32x8::splat(simd, 1.0) / deviations).store_slice(variances);
    }
    let (scales, shifts) = norm.parameters.split_at(norm.precision.len());
    let columns =
        values.values_mut().chunks_exact_mut(stride).zip(norm.centred.values().chunks_exact(stride));
    for ((column, centred), (precision, (scale, &shift))) in
        columns.zip(norm.precision.iter().zip(scales.iter().zip(shifts)))
    {
        for (part, centred) in column.chunks_exact_mut(LANES).zip(centred.chunks_exact(LANES)) {
            f32x8::from_slice(simd, centred).mul_add_precise(precision * scale, shift).store_slice(part);
        }
    }
}

#[simd]
fn differentiate<S: Simd>(simd: S, norm: &mut Norm, delta: &mut Block) {
    let share = 1.0 / delta.rows() as f32;
    let (of_scales, of_shifts) = norm.gradient.split_at_mut(norm.precision.len());
    let units = norm.precision.iter().zip(norm.parameters.iter()).zip(of_scales.iter_mut().zip(of_shifts));
    for ((column, centred), ((precision, scale), (of_scale, of_shift))) in
        delta.columns_mut().zip(norm.centred.columns()).zip(units)
    {
        let (mut sum, mut along) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
        for (part, centred) in column.chunks_exact(LANES).zip(centred.chunks_exact(LANES)) {
            let part = f32x8::from_slice(simd, part);
            sum += part;
            along = part.mul_add_precise(f32x8::from_slice(simd, centred), along);
        }
        (*of_scale, *of_shift) = (along.reduce_sum() * precision, sum.reduce_sum());
        let (mean, tilt) = (*of_shift * share, *of_scale * share * precision);
        let parts = column.chunks_exact_mut(LANES).zip(centred.chunks_exact(LANES));
        for ((part, centred), real) in parts.zip(norm.real.chunks_exact(LANES)) {
            let free =
                f32x8::from_slice(simd, centred).mul_add_precise(-tilt, f32x8::from_slice(simd, part) - mean);
            (free * (f32x8::from_slice(simd, real) * (precision * scale))).store_slice(part);
        }
    }
}
