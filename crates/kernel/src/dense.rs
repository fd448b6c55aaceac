//! A fully connected layer's forward pass, and its gradient with respect to its input.
//!
//! Both broadcast one weight against a vector of rows, so neither transposes the weights. Columns
//! that are zero in all those rows are left out, which changes no sum: behind a ReLU they are
//! often most of the work.

use fearless_simd::{Simd, SimdBase, SimdMask, f32x8, f32x16};
use fearless_simd_macros::simd;

use super::block::{Aligned, zeros};
use super::shape::{Shape, dispatch_shaped};
use super::{Block, Vector, Weights};

/// Room for the products of layers up to some width.
pub struct Scratch {
    /// The vectors that are not zero, and for each where its weights lie.
    terms: Aligned,
    offsets: Vec<u32>,
    /// The columns to compute.
    wanted: Vec<u32>,
}

impl Scratch {
    pub fn new(widest: usize) -> Self {
        Self { terms: zeros(16 * (widest + 1)), offsets: vec![0; widest + 1], wanted: vec![0; widest + 1] }
    }
}

#[derive(Clone, Copy)]
enum Direction<'a> {
    Forward,
    Backward(Destination<'a>),
}

/// What is known of the block that takes a gradient.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    /// The layer's input, where its zeros need no gradient. Columns of them are left as they are.
    pub rectified: Option<&'a Block>,
    /// Whether it holds a gradient to add to.
    pub begun: bool,
}

#[derive(Clone, Copy)]
struct Product<'a> {
    direction: Direction<'a>,
    shape: Shape,
    weights: &'a Weights,
    from: &'a Block,
}

/// `output = weights · input + bias`.
pub fn forward(weights: &Weights, input: &Block, output: &mut Block, scratch: &mut Scratch) {
    let shape = Shape { stride: weights.stride(), rows: input.stride() };
    dispatch_shaped!(multiply_forward(shape, weights, input, output, scratch));
}

/// Adds `weightsᵀ · delta` to `gradient`, or begins it with that.
pub fn backward(
    weights: &Weights,
    delta: &Block,
    destination: Destination,
    gradient: &mut Block,
    scratch: &mut Scratch,
) {
    let shape = Shape { stride: weights.stride(), rows: delta.stride() };
    dispatch_shaped!(multiply_backward(shape, weights, delta, destination, gradient, scratch));
}

#[simd]
fn multiply_forward<S: Simd, const STRIDE: usize, const ROWS: usize>(
    simd: S,
    shape: Shape,
    weights: &Weights,
    from: &Block,
    to: &mut Block,
    scratch: &mut Scratch,
) {
    let shape = shape.or_constant::<STRIDE, ROWS>();
    multiply(simd, Product { direction: Direction::Forward, shape, weights, from }, to, scratch);
}

#[simd]
fn multiply_backward<S: Simd, const STRIDE: usize, const ROWS: usize>(
    simd: S,
    shape: Shape,
    weights: &Weights,
    from: &Block,
    destination: Destination,
    to: &mut Block,
    scratch: &mut Scratch,
) {
    let shape = shape.or_constant::<STRIDE, ROWS>();
    multiply(
        simd,
        Product { direction: Direction::Backward(destination), shape, weights, from },
        to,
        scratch,
    );
}

/// Tiles are as tall as the registers allow.
#[inline(always)]
fn multiply<S: Simd>(simd: S, product: Product, to: &mut Block, scratch: &mut Scratch) {
    for row in (0..product.shape.rows).step_by(16) {
        if product.shape.rows - row < 16 {
            multiply_rows::<S, f32x8<S>, 8>(simd, product, row, to, scratch);
        } else if S::f32s::LEN == 16 {
            multiply_rows::<S, f32x16<S>, 8>(simd, product, row, to, scratch);
        } else {
            multiply_rows::<S, f32x16<S>, 6>(simd, product, row, to, scratch);
        }
    }
}

#[inline(always)]
fn multiply_rows<S: Simd, V: Vector<S>, const TILE: usize>(
    simd: S,
    Product { direction, shape: Shape { stride, rows }, weights, from }: Product,
    row: usize,
    to: &mut Block,
    scratch: &mut Scratch,
) {
    let forward = matches!(direction, Direction::Forward);
    let (term_step, column_step) = if forward { (1, stride) } else { (stride, 1) };
    let (terms, offsets, wanted) = (&mut *scratch.terms, &mut *scratch.offsets, &mut *scratch.wanted);

    let mut term_count = 0;
    for (column, values) in from.values().chunks_exact(rows).enumerate() {
        let term = V::from_slice(simd, &values[row..][..V::LEN]);
        term.store_slice(&mut terms[term_count * V::LEN..][..V::LEN]);
        offsets[term_count] = (column * term_step) as u32;
        term_count += usize::from(term.simd_eq(0.0).any_false());
    }
    if forward {
        terms[term_count * V::LEN..][..V::LEN].fill(1.0);
        offsets[term_count] = weights.inputs() as u32;
        term_count += 1;
    }

    let mut wanted_count = 0;
    if let Direction::Backward(Destination { rectified: Some(input), .. }) = direction {
        for (column, values) in (0..).zip(input.values().chunks_exact(rows)) {
            wanted[wanted_count] = column;
            wanted_count +=
                usize::from(V::from_slice(simd, &values[row..][..V::LEN]).simd_eq(0.0).any_false());
        }
    } else {
        wanted_count = to.width();
        wanted[..wanted_count].iter_mut().zip(0..).for_each(|(place, column)| *place = column);
    }

    let reach = if forward { weights.inputs() + 1 } else { (weights.outputs() - 1) * term_step + 1 };
    let adding = matches!(direction, Direction::Backward(Destination { begun: true, .. }));
    let to = &mut to.values_mut()[row..];
    for columns in wanted[..wanted_count].chunks(TILE) {
        // A short last tile repeats a column and drops the copies.
        let mut lines = [&weights.values[..reach]; TILE];
        for (at, line) in lines.iter_mut().enumerate() {
            *line = &weights.values[columns[at.min(columns.len() - 1)] as usize * column_step..][..reach];
        }
        let sums = tile::<S, V, TILE>(simd, lines, terms, &offsets[..term_count]);
        for (&column, sum) in columns.iter().zip(sums) {
            let place = &mut to[column as usize * rows..][..V::LEN];
            let sum = if adding { sum + V::from_slice(simd, place) } else { sum };
            sum.store_slice(place);
        }
    }
}

#[inline(always)]
fn tile<S: Simd, V: Vector<S>, const TILE: usize>(
    simd: S,
    lines: [&[f32]; TILE],
    terms: &[f32],
    offsets: &[u32],
) -> [V; TILE] {
    let mut sums = [V::splat(simd, 0.0); TILE];
    for (term, &offset) in terms.chunks_exact(V::LEN).zip(offsets) {
        let term = V::from_slice(simd, term);
        for at in 0..TILE {
            sums[at] = term.mul_add_precise(lines[at][offset as usize], sums[at]);
        }
    }
    sums
}
