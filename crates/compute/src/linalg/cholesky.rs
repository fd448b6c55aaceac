//! The factor `U` of a positive definite matrix `A = UᵀU`, and what follows from it.

use fearless_simd::{Simd, SimdBase, dispatch, f64x8};
use fearless_simd_macros::simd;

use super::panel::{LANES, Lanes, Panel};
use super::strips::{BAND, Strips, Tile, Tiles};
use super::{add_scaled, dot};
use crate::kernel::level;

/// `U` is held twice: by rows for vectors, and by strips for matrices. Only its upper triangle means anything.
#[derive(Clone, Debug)]
pub struct Cholesky {
    rows: Panel,
    strips: Strips,
}

impl Cholesky {
    /// Reads the upper triangle. `None` if the matrix is not positive definite.
    pub fn new(mut matrix: Panel) -> Option<Self> {
        let strips = dispatch!(level(), simd => factorise(simd, &mut matrix))?;
        Some(Self { rows: matrix, strips })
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
        2.0 * (0..self.rows.height()).map(|row| libm::log(self.rows.row(row)[row])).sum::<f64>()
    }

    /// `A⁻¹ · values`.
    pub fn solve(&self, values: &[f64]) -> Vec<f64> {
        let mut solution = values.to_vec();
        for row in 0..solution.len() {
            let (factors, rest) = (self.rows.row(row), &mut solution[row..]);
            rest[0] /= factors[row];
            let known = rest[0];
            add_scaled(&mut rest[1..], -known, &factors[row + 1..]);
        }
        self.solve_upper(solution)
    }

    /// `U⁻¹ · values`.
    pub fn solve_upper(&self, mut values: Vec<f64>) -> Vec<f64> {
        for row in (0..values.len()).rev() {
            let factors = self.rows.row(row);
            values[row] = (values[row] - dot(&factors[row + 1..], &values[row + 1..])) / factors[row];
        }
        values
    }

    /// `U⁻ᵀ · columns`. A column `c` of the result has the squared length `cᵀA⁻¹c`.
    pub fn whiten(&self, columns: Panel) -> Panel {
        let mut strips = Strips::of(&columns);
        dispatch!(level(), simd => substitute(simd, self, &mut strips, columns.width(), false));
        strips.copied_into(columns)
    }

    /// The lower triangle `U⁻ᵀ`, whose columns' dot products are the entries of `A⁻¹`.
    pub fn inverse_root(&self) -> Panel {
        self.root().copied_into(Panel::zeros(self.rows.height(), self.rows.height()))
    }

    pub fn inverse(&self) -> Panel {
        let mut inverse = self.upper_inverse();
        inverse.mirror();
        inverse
    }

    /// The upper triangle of `A⁻¹`. The lower is left meaningless.
    fn upper_inverse(&self) -> Panel {
        let (root, mut inverse) = (self.root(), Panel::zeros(self.rows.height(), self.rows.height()));
        root.add_product(&root, Tiles::UpperOfTriangles, &mut inverse);
        inverse
    }

    fn root(&self) -> Strips {
        let size = self.rows.height();
        let mut root = Strips::zeros(size, size);
        (0..size).for_each(|row| root.strip_mut(row / LANES)[row][row % LANES] = 1.0);
        dispatch!(level(), simd => substitute(simd, self, &mut root, size, true));
        root
    }
}

#[simd]
fn factorise<S: Simd>(simd: S, matrix: &mut Panel) -> Option<Strips> {
    let size = matrix.height();
    let mut done = Strips::zeros(size, size);
    for top in (0..size).step_by(BAND) {
        let mut corner = Corner::default();
        for vector in top / LANES..size.div_ceil(LANES) {
            let known = done.tile(simd, top, 0, &done.strip(vector)[..top]);
            let mut tile = remainder(simd, known, |at| &matrix.lanes(top + at)[vector]);
            if vector == top / LANES {
                corner = Corner::factorise(&tile, top % LANES, BAND.min(size - top))?;
            }
            corner.substitute(&mut tile);
            for (at, values) in tile.iter().enumerate() {
                values.store_array(&mut matrix.lanes_mut(top + at)[vector]);
                values.store_array(&mut done.strip_mut(vector)[top + at]);
            }
        }
    }
    (0..size).all(|row| matrix.row(row)[row] > 0.0).then_some(done)
}

/// Forward substitution. Where `columns` is a lower triangle, its zeros are skipped.
#[simd]
fn substitute<S: Simd>(simd: S, factor: &Cholesky, columns: &mut Strips, width: usize, triangle: bool) {
    let size = factor.rows.height();
    for top in (0..size).step_by(BAND) {
        let corner = Corner::of(&factor.rows, top, BAND.min(size - top));
        for vector in 0..if triangle { top / LANES + 1 } else { width.div_ceil(LANES) } {
            let (first, strip) = (if triangle { vector * LANES } else { 0 }, columns.strip_mut(vector));
            let known = factor.strips.tile(simd, top, first, &strip[first..top]);
            let mut tile = remainder(simd, known, |at| &strip[top + at]);
            corner.substitute(&mut tile);
            for (values, place) in tile.iter().zip(&mut strip[top..top + BAND]) {
                values.store_array(place);
            }
        }
    }
}

#[inline(always)]
fn remainder<'a, S: Simd>(simd: S, mut known: Tile<S>, given: impl Fn(usize) -> &'a Lanes) -> Tile<S> {
    for (at, known) in known.iter_mut().enumerate() {
        *known = f64x8::load_array_ref(simd, given(at)) - *known;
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
