//! Code that is written once for vectors of any width.

use fearless_simd::{Simd, SimdBase, SimdFloat};

/// A vector of `f32`, of any width.
pub(super) trait Vector<S: Simd>: SimdFloat<S, Element = f32> {}

impl<S: Simd, V: SimdFloat<S, Element = f32>> Vector<S> for V {}

/// Whether this level is AVX-512, with its 32 registers of 16 lanes.
pub(super) const fn is_wide<S: Simd>() -> bool {
    S::f32s::LEN == 16
}

/// Covers a length that is padded to whole vectors with the widest ones that fit. In `body`, `V<S>`
/// is the vector's type and `span` its range.
macro_rules! for_each_vector {
    ($length:expr, $V:ident<$S:ident>, $span:ident => $body:block) => {
        let length = $length;
        let wide = if $crate::vector::is_wide::<$S>() { length / 16 } else { 0 };
        if const { $crate::vector::is_wide::<$S>() } {
            for at in 0..wide {
                type $V<T> = fearless_simd::f32x16<T>;
                let $span = 16 * at..16 * at + 16;
                $body
            }
        }
        for at in 2 * wide..length / 8 {
            type $V<T> = fearless_simd::f32x8<T>;
            let $span = 8 * at..8 * at + 8;
            $body
        }
    };
}

pub(super) use for_each_vector;
