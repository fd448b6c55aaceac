//! The factor `U` of a positive definite matrix `A = UᵀU`, and what follows from it.

use fearless_simd::{Simd, SimdBase, dispatch, f64x8};
use fearless_simd_macros::simd;

use super::panel::{LANES, Panel};
use super::strips::{BAND, Strips, Tile};
use super::{add_scaled, dot};
use crate::kernel::level;

/// Only its upper triangle means anything.
#[derive(Clone, Debug)]
pub struct Cholesky(Panel);

impl Cholesky {
    /// Reads the upper triangle. `None` if the matrix is not positive definite.
    pub fn new(mut matrix: Panel) -> Option<Self> {
        dispatch!(level(), simd => factorise(simd, &mut matrix)).then_some(Self(matrix))
    }

    /// Adds to the diagonal as little as lets a semidefinite matrix through, if anything.
    pub fn with_jitter(matrix: &Panel) -> Option<Self> {
        [0.0, 1e-12, 1e-9, 1e-6, 1e-3].into_iter().find_map(|jitter| {
            let mut matrix = matrix.clone();
            (0..matrix.height()).for_each(|row| matrix.row_mut(row)[row] *= 1.0 + jitter);
            Self::new(matrix)
        })
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * (0..self.0.height()).map(|row| libm::log(self.0.row(row)[row])).sum::<f64>()
    }

    /// `A⁻¹ · values`.
    pub fn solve(&self, values: &[f64]) -> Vec<f64> {
        let mut solution = values.to_vec();
        for row in 0..solution.len() {
            let (factors, rest) = (self.0.row(row), &mut solution[row..]);
            rest[0] /= factors[row];
            let known = rest[0];
            add_scaled(&mut rest[1..], -known, &factors[row + 1..]);
        }
        self.solve_upper(solution)
    }

    /// `U⁻¹ · values`.
    pub fn solve_upper(&self, mut values: Vec<f64>) -> Vec<f64> {
        for row in (0..values.len()).rev() {
            let factors = self.0.row(row);
            values[row] = (values[row] - dot(&factors[row + 1..], &values[row + 1..])) / factors[row];
        }
        values
    }

    /// `U⁻ᵀ · columns`. A column `c` of the result has the squared length `cᵀA⁻¹c`.
    pub fn whiten(&self, mut columns: Panel) -> Panel {
        dispatch!(level(), simd => substitute(simd, &self.0, &mut columns, false));
        columns
    }

    /// The lower triangle `U⁻ᵀ`, whose columns' dot products are the entries of `A⁻¹`.
    pub fn inverse_root(&self) -> Panel {
        let size = self.0.height();
        let mut root = Panel::zeros(size, size);
        (0..size).for_each(|row| root.row_mut(row)[row] = 1.0);
        dispatch!(level(), simd => substitute(simd, &self.0, &mut root, true));
        root
    }

    pub fn inverse(&self) -> Panel {
        self.inverse_root().triangle_gram()
    }
}

#[simd]
fn factorise<S: Simd>(simd: S, matrix: &mut Panel) -> bool {
    let size = matrix.height();
    let mut done = Strips::zeros(size, size);
    for top in (0..size).step_by(BAND) {
        let mut corner = Corner::default();
        for vector in top / LANES..size.div_ceil(LANES) {
            let known = done.tile(simd, top, 0, &done.strip(vector)[..top]);
            let mut tile = remainder(simd, known, matrix, top, vector);
            if vector == top / LANES {
                match Corner::factorise(&tile, top % LANES, BAND.min(size - top)) {
                    Some(factor) => corner = factor,
                    None => return false,
                }
            }
            corner.substitute(&mut tile);
            for (row, values) in (top..).zip(tile) {
                values.store_array(&mut matrix.lanes_mut(row)[vector]);
                values.store_array(&mut done.strip_mut(vector)[row]);
            }
        }
    }
    (0..size).all(|row| matrix.row(row)[row] > 0.0)
}

/// Forward substitution. Where `columns` is a lower triangle, its zeros are skipped.
#[simd]
fn substitute<S: Simd>(simd: S, factor: &Panel, columns: &mut Panel, triangle: bool) {
    let size = factor.height();
    let (strips, mut done) = (Strips::of(factor), Strips::zeros(size, columns.width()));
    for top in (0..size).step_by(BAND) {
        let corner = Corner::of(factor, top, BAND.min(size - top));
        for vector in 0..if triangle { top / LANES + 1 } else { columns.width().div_ceil(LANES) } {
            let first = if triangle { vector * LANES } else { 0 };
            let known = strips.tile(simd, top, first, &done.strip(vector)[first..top]);
            let mut tile = remainder(simd, known, columns, top, vector);
            corner.substitute(&mut tile);
            for (row, values) in (top..).zip(tile) {
                values.store_array(&mut columns.lanes_mut(row)[vector]);
                values.store_array(&mut done.strip_mut(vector)[row]);
            }
        }
    }
}

#[inline(always)]
fn remainder<S: Simd>(simd: S, mut known: Tile<S>, panel: &Panel, top: usize, vector: usize) -> Tile<S> {
    for (row, known) in (top..).zip(&mut known) {
        *known = f64x8::load_array_ref(simd, &panel.lanes(row)[vector]) - *known;
    }
    known
}

/// A band's part of the factor's diagonal, with the diagonal entries inverted. Padding rows are zero.
#[derive(Default)]
struct Corner([[f64; BAND]; BAND]);

impl Corner {
    #[inline(always)]
    fn of(factor: &Panel, top: usize, rows: usize) -> Self {
        let mut corner = Self::default();
        for row in 0..rows {
            corner.0[row][row..rows].copy_from_slice(&factor.row(top + row)[top + row..top + rows]);
            corner.0[row][row] = 1.0 / corner.0[row][row];
        }
        corner
    }

    #[inline(always)]
    fn factorise<S: Simd>(tile: &Tile<S>, lane: usize, rows: usize) -> Option<Self> {
        let mut corner = [[0.0; BAND]; BAND];
        for row in 0..rows {
            for column in row..rows {
                let entry = tile[row].as_array()[lane + column];
                let rest =
                    (0..row).fold(entry, |rest, above| rest - corner[above][row] * corner[above][column]);
                corner[row][column] = if column == row { 1.0 / rest.sqrt() } else { rest * corner[row][row] };
            }
            if !(corner[row][row].is_finite() && corner[row][row] > 0.0) {
                return None;
            }
        }
        Some(Self(corner))
    }

    #[inline(always)]
    fn substitute<S: Simd>(&self, tile: &mut Tile<S>) {
        for row in 0..BAND {
            for above in 0..row {
                tile[row] -= tile[above] * self.0[above][row];
            }
            tile[row] *= self.0[row][row];
        }
    }
}
