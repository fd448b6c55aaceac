//! The step of a layer with few inputs. Several units are summed at once, to hide the latency.

use fearless_simd::{Simd, SimdBase, SimdFloat};

use super::{Gradient, Parameters, any_not_zero, pitch};
use crate::adam::{FLOOR, Pace};
use crate::rest::Rest;
use crate::shape::Shape;
use crate::vector::for_each_vector;

const TILE: usize = 8;

#[inline(always)]
pub(super) fn update<S: Simd>(
    simd: S,
    mut all: Parameters,
    rests: &mut [Rest],
    Gradient { shape: Shape { stride, rows }, inputs, deltas }: Gradient,
    pace: &Pace,
) {
    let mut next = 0;
    while next < rests.len() {
        // A tile holds only units that move. A short one is filled up, and the further sums are dropped.
        let (mut units, mut count) = ([0; TILE], 0);
        while count < TILE && next < rests.len() {
            let pushed = any_not_zero(simd, &deltas[next * rows..][..rows]);
            units[count] = next;
            count +=
                usize::from(rests[next].is_moving(pushed, pace, &mut all.squares[next * stride..][..stride]));
            next += 1;
        }
        let mut columns = [&deltas[..rows]; TILE];
        for (column, unit) in columns.iter_mut().zip(units) {
            *column = &deltas[unit * rows..][..rows];
        }
        for_each_vector!(stride, V<S>, span => {
            let mut sums = [V::splat(simd, FLOOR); TILE];
            for row in 0..rows {
                let inputs = V::from_slice(simd, &inputs[row * pitch(stride)..][span.clone()]);
                for at in 0..TILE {
                    sums[at] = inputs.mul_add_precise(columns[at][row], sums[at]);
                }
            }
            for at in 0..TILE {
                if at < count {
                    all.step(sums[at], units[at] * stride + span.start, pace);
                }
            }
        });
    }
}
