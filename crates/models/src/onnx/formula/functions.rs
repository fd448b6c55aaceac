//! The functions that onnxruntime lacks in double precision, to within a few units in the last place.
//! Those that take a `size` are for arguments that are not negative.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::{Builder, DOUBLE};

/// The true π less the nearest double.
const PI_REST: f64 = 1.224_646_799_147_353_2e-16;

impl Builder {
    /// ONNX's own Round takes halves to the even neighbour.
    pub(super) fn round(&mut self, size: &str) -> String {
        let whole = self.apply("Floor", &[size]);
        let fraction = self.apply("Sub", &[size, &whole]);
        let goes_up = self.number_with("LessOrEqual", 0.5, &fraction);
        let step = self.cast(&goes_up, DOUBLE);
        self.apply("Add", &[&whole, &step])
    }

    /// A root of 17 bits (Veltkamp's split) has an exact cube, and a binomial series corrects it.
    pub(super) fn cbrt(&mut self, size: &str) -> String {
        let rough = self.with("Pow", size, 1.0 / 3.0);
        let spread = self.with("Mul", &rough, ((1u64 << 36) + 1) as f64);
        let excess = self.apply("Sub", &[&spread, &rough]);
        let short = self.apply("Sub", &[&spread, &excess]);
        let square = self.square(&short);
        let cube = self.apply("Mul", &[&square, &short]);
        let missing = self.apply("Sub", &[size, &cube]);
        let share = self.apply("Div", &[&missing, &cube]);
        let growth = self.polynomial(&share, &[0.0, 1.0 / 3.0, -1.0 / 9.0, 5.0 / 81.0]);
        let correction = self.apply("Mul", &[&short, &growth]);
        let (root, is_extreme) = (self.apply("Add", &[&short, &correction]), self.is_nan(&share));
        self.apply("Where", &[&is_extreme, &rough, &root])
    }

    /// The nearest whole power is taken out first, so that its logarithm is exact.
    pub(super) fn logarithm(&mut self, a: &str, base: f64) -> String {
        let plain = |builder: &mut Self, a: &str| {
            let natural = builder.apply("Log", &[a]);
            builder.with("Div", &natural, libm::log(base))
        };
        let rough = plain(self, a);
        let raised = self.with("Add", &rough, 0.5);
        let whole = self.apply("Floor", &[&raised]);
        let power = self.number_with("Pow", base, &whole);
        let ratio = self.apply("Div", &[a, &power]);
        let rest = plain(self, &ratio);
        // The rest is at most a half, unless the power is zero or infinite.
        let (sum, size) = (self.apply("Add", &[&whole, &rest]), self.apply("Abs", &[&rest]));
        self.where_below(&size, 1.0, &sum, &rough)
    }

    /// onnxruntime's Sin loses digits near multiples of π, so those are taken out first, in parts whose
    /// products are exact (Cody and Waite's method). That holds for up to 2²² half turns.
    pub(super) fn sin(&mut self, a: &str) -> String {
        let ratio = self.with("Div", a, PI);
        let raised = self.with("Add", &ratio, 0.5);
        let (nearest, size, none) =
            (self.apply("Floor", &[&raised]), self.apply("Abs", &[a]), self.number(0.0));
        let half_turns = self.where_below(&size, 1e7, &nearest, &none);
        let head = f64::from_bits(PI.to_bits() >> 23 << 23);
        let rest = [head, PI - head, PI_REST].into_iter().fold(a.to_string(), |rest, part| {
            let taken = self.with("Mul", &half_turns, part);
            self.apply("Sub", &[&rest, &taken])
        });
        let (sine, sign) = (self.apply("Sin", &[&rest]), self.number_with("Pow", -1.0, &half_turns));
        self.apply("Mul", &[&sign, &sine])
    }

    /// 1 - 2 sin²(a / 2), or sin(2a) / (2 sin a) where that would cancel. Older runtimes have no Cos
    /// for doubles.
    pub(super) fn cos(&mut self, a: &str) -> String {
        let [of_half, of_whole, of_twice] = [0.5, 1.0, 2.0].map(|factor| {
            let angle = self.with("Mul", a, factor);
            self.sin(&angle)
        });
        let square = self.square(&of_half);
        let large = self.polynomial(&square, &[1.0, -2.0]);
        let ratio = self.apply("Div", &[&of_twice, &of_whole]);
        let (small, size) = (self.with("Mul", &ratio, 0.5), self.apply("Abs", &[&large]));
        self.where_below(&size, 0.5, &small, &large)
    }

    /// The Taylor series about the nearest of 0, π/4 and π/2.
    pub(super) fn atan(&mut self, size: &str) -> String {
        let (less, more) = (self.with("Sub", size, 1.0), self.with("Add", size, 1.0));
        let tangents = [size.into(), self.apply("Div", &[&less, &more]), self.number_with("Div", -1.0, size)];
        let centres = [0.0, FRAC_PI_4, FRAC_PI_2].map(|centre| self.number(centre));
        let [tangent, centre] = [tangents, centres].map(|[low, middle, high]| {
            let upper = self.where_below(size, SQRT_2 + 1.0, &middle, &high);
            self.where_below(size, SQRT_2 - 1.0, &low, &upper)
        });
        let terms: Vec<_> = (0..21).map(|n| f64::from(1 - n % 2 * 2) / f64::from(2 * n + 1)).collect();
        let square = self.square(&tangent);
        let series = self.polynomial(&square, &terms);
        let offset = self.apply("Mul", &[&tangent, &series]);
        self.apply("Add", &[&centre, &offset])
    }

    pub(super) fn atan2(&mut self, y: &str, x: &str) -> String {
        let [rise, run] = [y, x].map(|side| self.apply("Abs", &[side]));
        // Two zeros have the slope 0, and two infinities the slope 1.
        let (are_equal, sign) = (self.apply("Equal", &[&rise, &run]), self.apply("Sign", &[&rise]));
        let ratio = self.apply("Div", &[&rise, &run]);
        let slope = self.apply("Where", &[&are_equal, &sign, &ratio]);
        let right = self.atan(&slope);
        let lowered = self.with("Sub", &right, PI_REST);
        let mirrored = self.number_with("Sub", PI, &lowered);
        let left = self.where_below(&right, FRAC_PI_2, &mirrored, &right);
        let is_left = self.has_minus(x);
        let size = self.apply("Where", &[&is_left, &left, &right]);
        self.with_sign_of(y, &size)
    }

    /// √(1 - a²), without the cancellation.
    pub(super) fn other_leg(&mut self, a: &str) -> String {
        let [less, more] = ["Sub", "Add"].map(|operator| self.number_with(operator, 1.0, a));
        let product = self.apply("Mul", &[&less, &more]);
        self.apply("Sqrt", &[&product])
    }

    /// 1 + 2 sinh²(a / 2), which rounds well near 1 and does not overflow early.
    pub(super) fn cosh(&mut self, a: &str) -> String {
        let [up, down] = [0.5, -0.5].map(|factor| {
            let exponent = self.with("Mul", a, factor);
            self.apply("Exp", &[&exponent])
        });
        let difference = self.apply("Sub", &[&up, &down]);
        let sinh = self.with("Mul", &difference, 0.5);
        let square = self.square(&sinh);
        self.polynomial(&square, &[1.0, 2.0])
    }

    /// 1 - 2 / (exp(2 size) + 1) for large sizes, so that the distance from 1 is right.
    pub(super) fn tanh(&mut self, size: &str) -> String {
        let twice = self.with("Mul", size, 2.0);
        let growth = self.apply("Exp", &[&twice]);
        let more = self.with("Add", &growth, 1.0);
        let distance = self.number_with("Div", 2.0, &more);
        let (small, large) = (self.apply("Tanh", &[size]), self.number_with("Sub", 1.0, &distance));
        self.where_below(size, 0.55, &small, &large)
    }

    /// A series of positive terms below 2, and above it the even part of Laplace's continued fraction
    /// for 1 - erf.
    pub(super) fn erf(&mut self, size: &str) -> String {
        // From 6 on, the nearest double is 1.
        let (most, is_beyond) = (self.number(6.0), self.number_with("Less", 6.0, size));
        let size = self.apply("Where", &[&is_beyond, &most, size]);
        let square = self.square(&size);
        let exponent = self.apply("Neg", &[&square]);
        let bell = self.apply("Exp", &[&exponent]);
        let weight = self.apply("Mul", &[&size, &bell]);

        let mut terms = vec![FRAC_2_SQRT_PI];
        for n in 1..32 {
            terms.push(terms[n - 1] / (n as f64 + 0.5));
        }
        let series = self.polynomial(&square, &terms);
        let small = self.apply("Mul", &[&weight, &series]);

        let mut fraction = self.number(0.0);
        for n in (0..26).rev().map(f64::from) {
            let shifted = self.with("Add", &square, 2.0 * n + 0.5);
            let denominator = self.apply("Sub", &[&shifted, &fraction]);
            let numerator = if n == 0.0 { FRAC_2_SQRT_PI / 2.0 } else { n * (n - 0.5) };
            fraction = self.number_with("Div", numerator, &denominator);
        }
        let complement = self.apply("Mul", &[&weight, &fraction]);
        let large = self.number_with("Sub", 1.0, &complement);
        self.where_below(&size, 2.0, &small, &large)
    }

    fn square(&mut self, a: &str) -> String {
        self.apply("Mul", &[a, a])
    }

    /// By Horner's rule. The coefficients begin with the constant.
    fn polynomial(&mut self, a: &str, coefficients: &[f64]) -> String {
        let (&highest, lower) = coefficients.split_last().expect("a polynomial has a coefficient");
        let highest = self.number(highest);
        lower.iter().rev().fold(highest, |sum, &coefficient| {
            let product = self.apply("Mul", &[&sum, a]);
            self.with("Add", &product, coefficient)
        })
    }
}
