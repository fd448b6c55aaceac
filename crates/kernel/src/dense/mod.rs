//! A fully connected layer's forward pass, and its gradient with respect to its input.
//!
//! Both broadcast weights against a vector of rows, so neither transposes the weights. Columns
//! that are zero in all those rows are left out, which changes no sum: behind a ReLU they are
//! often most of the work. Loads bound the speed, so the tiles are shaped to need few.

mod backward;
mod forward;

use fearless_simd::{Simd, SimdMask};

pub use self::backward::{Destination, backward};
pub use self::forward::forward;
use super::block::{Aligned, zeros};
use super::vector::Vector;

/// Rows are multiplied this many at a time.
const GROUP: usize = 16;

/// Room for the products of layers up to some width.
pub struct Scratch {
    terms: Terms,
    /// The columns at which to compute a gradient, and for each column whether it needs one.
    wanted: Vec<u32>,
    is_wanted: Vec<bool>,
}

impl Scratch {
    pub fn new(widest: usize) -> Self {
        let room = widest + 1;
        let terms = Terms { values: zeros(2 * GROUP * room), offsets: vec![0; room] };
        Self { terms, wanted: vec![0; room], is_wanted: vec![false; room] }
    }
}

/// The columns of a group of rows that are not zero, and for each where its weights lie.
struct Terms {
    values: Aligned,
    offsets: Vec<u32>,
}

impl Terms {
    /// Keeps what `spread` makes of each vector that is not zero. Their weights lie `step` apart.
    #[inline(always)]
    fn gather<S: Simd, V: Vector<S>, W: Vector<S>, const PARTS: usize>(
        &mut self,
        vectors: impl Iterator<Item = V>,
        step: usize,
        spread: impl Fn(V) -> [W; PARTS],
    ) -> usize {
        let offsets = &mut *self.offsets;
        let slots = &mut self.values.as_chunks_mut::<GROUP>().0.as_chunks_mut::<PARTS>().0[..offsets.len()];
        let mut count = 0;
        for (column, vector) in vectors.enumerate() {
            offsets[count] = (column * step) as u32;
            for (slot, part) in slots[count].iter_mut().zip(spread(vector)) {
                part.store_slice(&mut slot[..W::LEN]);
            }
            count += usize::from(vector.simd_eq(0.0).any_false());
        }
        count
    }

    /// Sums the first `count` terms, each times the weights that `weights` finds at its offset.
    #[inline(always)]
    fn sum<S: Simd, V: Vector<S>, const PARTS: usize, const TILE: usize>(
        &self,
        simd: S,
        count: usize,
        weights: impl Fn(usize, usize) -> V,
    ) -> [[V; PARTS]; TILE] {
        let slots = self.values.as_chunks::<GROUP>().0.as_chunks::<PARTS>().0;
        let mut sums = [[V::splat(simd, 0.0); PARTS]; TILE];
        for (slot, &offset) in slots[..count].iter().zip(&self.offsets[..count]) {
            for (at, sums) in sums.iter_mut().enumerate() {
                let weights = weights(at, offset as usize);
                for part in 0..PARTS {
                    let term = V::from_slice(simd, &slot[part][..V::LEN]);
                    sums[part] = term.mul_add_precise(weights, sums[part]);
                }
            }
        }
        sums
    }
}

/// The `length` weights from each start. A short last tile repeats one, and its copies are dropped.
#[inline(always)]
fn lines<const TILE: usize>(
    weights: &[f32],
    length: usize,
    count: usize,
    start: impl Fn(usize) -> usize,
) -> [&[f32]; TILE] {
    let mut lines = [&weights[..length]; TILE];
    for (at, line) in lines.iter_mut().enumerate() {
        *line = &weights[start(at.min(count - 1))..][..length];
    }
    lines
}
