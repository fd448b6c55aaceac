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

/// Calls `kernel::<_, STRIDE, ROWS>(simd, shape, …)` on the best vector level.
macro_rules! dispatch_shaped {
    ($kernel:ident($shape:expr, $($argument:expr),*)) => {
        dispatch_shaped!((8, 16), (16, 16), (32, 16), (72, 16), (136, 16), (264, 16), (136, 8) => $kernel, $shape, ($($argument),*))
    };
    ($(($stride:literal, $rows:literal)),* => $kernel:ident, $shape:expr, $arguments:tt) => {
        match ($shape.stride, $shape.rows) {
            $(($stride, $rows) => dispatch_shaped!($stride, $rows, $kernel, $shape, $arguments),)*
            (_, 16) => dispatch_shaped!(0, 16, $kernel, $shape, $arguments),
            _ => dispatch_shaped!(0, 0, $kernel, $shape, $arguments),
        }
    };
    ($stride:literal, $rows:literal, $kernel:ident, $shape:expr, ($($argument:expr),*)) => {
        fearless_simd::dispatch!(super::level(), simd => $kernel::<_, $stride, $rows>(simd, $shape, $($argument),*))
    };
}

pub(super) use dispatch_shaped;
