//! The protocols' own layer shapes are compiled apart, which frees their loops of bounds checks.

/// The padded lengths of a unit's weights and of a batch's columns.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub stride: usize,
    pub rows: usize,
}

impl Shape {
    /// The constants that `dispatch_shaped` chose for it. Zero stands for any length.
    #[inline(always)]
    pub fn or_constant<const STRIDE: usize, const ROWS: usize>(self) -> Self {
        Self {
            stride: if STRIDE == 0 { self.stride } else { STRIDE },
            rows: if ROWS == 0 { self.rows } else { ROWS },
        }
    }
}

/// Calls `kernel::<_, STRIDE, ROWS>(simd, shape, …)` on the best vector level. Before AVX2 a fused
/// multiply-add takes dozens of instructions, so there no shape is worth the time to compile it.
macro_rules! dispatch_shaped {
    ($kernel:ident($shape:expr, $($argument:expr),*)) => {
        match $crate::level() {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512(simd) => dispatch_shaped!($kernel, $shape, (simd, $shape, $($argument),*)),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2(simd) => dispatch_shaped!($kernel, $shape, (simd, $shape, $($argument),*)),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon(simd) => dispatch_shaped!($kernel, $shape, (simd, $shape, $($argument),*)),
            level => fearless_simd::dispatch!(level, simd => $kernel::<_, 0, 0>(simd, $shape, $($argument),*)),
        }
    };
    ($kernel:ident, $shape:expr, $arguments:tt) => {
        match ($shape.stride, $shape.rows) {
            (8, 16) => $kernel::<_, 8, 16> $arguments,
            (16, 16) => $kernel::<_, 16, 16> $arguments,
            (32, 16) => $kernel::<_, 32, 16> $arguments,
            (72, 16) => $kernel::<_, 72, 16> $arguments,
            (136, 16) => $kernel::<_, 136, 16> $arguments,
            (264, 16) => $kernel::<_, 264, 16> $arguments,
            (_, 16) => $kernel::<_, 0, 16> $arguments,
            (8, 8) => $kernel::<_, 8, 8> $arguments,
            (32, 8) => $kernel::<_, 32, 8> $arguments,
            (40, 8) => $kernel::<_, 40, 8> $arguments,
            (136, 8) => $kernel::<_, 136, 8> $arguments,
            (_, 8) => $kernel::<_, 0, 8> $arguments,
            (136, _) => $kernel::<_, 136, 0> $arguments,
            _ => $kernel::<_, 0, 0> $arguments,
        }
    };
}

pub(super) use dispatch_shaped;
