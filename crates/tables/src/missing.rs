//! Cells that mean "no value": those that the user declares, and placeholders that give themselves away.

use std::sync::LazyLock;

/// Placeholders that are not all nines: the ends of integer types, and those of well logs and weather services.
const CODES: [f64; 11] = [
    -999.25,
    -6999.0,
    -7777.0,
    -7999.0,
    -8888.0,
    32767.0,
    -32767.0,
    -32768.0,
    65535.0,
    2147483647.0,
    -2147483648.0,
];
/// SCPI's overflow and its "not a number", and netCDF's fill value.
const OVERFLOWS: [f64; 5] = [9.9e37, -9.9e37, 9.91e37, 9.96921e36, 9.969209968386869e36];
/// From this magnitude on, any isolated value can be a placeholder.
const HUGE: f64 = 1e15;
/// A code as short as 99 or 999 is judged only against so many other values.
const ENOUGH_ROWS: usize = 10;

/// Whether a value is a well-known placeholder, or a run of nines such as 99, -999.9 and 9999.
static USUAL: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let nines = |whole, decimals| format!("{}.{}", "9".repeat(whole), "9".repeat(decimals));
    let texts = (2..=10).flat_map(|whole| (0..=4).map(move |decimals| nines(whole, decimals)));
    let numbers = texts.filter_map(|text| text.parse::<f64>().ok());
    numbers.flat_map(|number| [number, -number]).chain(CODES).chain(OVERFLOWS).collect()
});

/// The cells that count as empty.
#[derive(Clone, Debug, Default)]
pub struct Missing {
    numbers: Vec<f64>,
    texts: Vec<String>,
    /// Whether what looks like a placeholder is a real value.
    all_real: bool,
}

impl Missing {
    /// Each cell is a number or a text. To declare none is to say that every value is real.
    pub fn declared(cells: &[String]) -> Self {
        let cells = cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty());
        let texts: Vec<String> = cells.map(String::from).collect();
        let numbers = texts.iter().filter_map(|text| text.parse().ok()).collect();
        Self { all_real: texts.is_empty(), numbers, texts }
    }

    /// A label as it is, or else empty if it is declared missing.
    pub fn cleared<'a>(&self, label: &'a str) -> &'a str {
        let is_declared = !self.texts.is_empty()
            && (self.has_text(label) || label.parse().is_ok_and(|it| self.has_number(it)));
        if is_declared { "" } else { label }
    }

    #[inline]
    pub(super) fn has_text(&self, cell: &str) -> bool {
        self.texts.iter().any(|text| text == cell)
    }

    #[inline]
    pub(super) fn has_number(&self, value: f64) -> bool {
        self.numbers.iter().any(|&code| is_code(value, code))
    }

    /// The row and the column of a placeholder that has not been declared.
    pub(super) fn undeclared(&self, values: &[f64], width: usize) -> Option<(usize, usize)> {
        if self.all_real || width == 0 {
            return None;
        }
        let (mut least, mut most) = (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width]);
        for row in values.chunks(width) {
            // These pass over NaN as `min` and `max` do, in one instruction each.
            for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(row) {
                *least = if value < *least { value } else { *least };
                *most = if value > *most { value } else { *most };
            }
        }
        let is_suspect =
            |&at: &usize| [least[at], most[at]].iter().any(|&end| is_usual(end) || end.abs() >= HUGE);
        (0..width).filter(is_suspect).find_map(|at| {
            let column: Vec<f64> = values.chunks(width).map(|row| row[at]).collect();
            Some((usual_placeholder(&column).or_else(|| huge_placeholder(&column))?, at))
        })
    }
}

/// A file in single precision holds -999.9 only roughly. Whole numbers must agree, or 1e8 would pass for nines.
fn is_code(value: f64, code: f64) -> bool {
    value == code || value == f64::from(code as f32) && (code.abs() >= HUGE || code.abs() < 1e5)
}

fn is_usual(value: f64) -> bool {
    value.abs() >= 99.0 && USUAL.iter().any(|&code| is_code(value, code))
}

/// The first usual code that lies far beyond the other values of its sign. The heavier their
/// tail, the further it must lie.
fn usual_placeholder(column: &[f64]) -> Option<usize> {
    let rest: Vec<f64> =
        column.iter().copied().filter(|&value| !(value.is_nan() || is_usual(value))).collect();
    let reach = [1.0, -1.0].map(|sign| {
        let sizes = rest.iter().map(|value| sign * value).filter(|&size| size > 0.0);
        let (count, sum, most) =
            sizes.fold((0.0, 0.0, 0.0), |(count, sum, most), size| (count + 1.0, sum + size, size.max(most)));
        if count == 0.0 { 0.0 } else { most * (most * count / sum / 4.0).max(4.0) }
    });
    column.iter().position(|&value| {
        let is_blatant = value <= -999.0 || value >= HUGE;
        let can_judge = reach != [0.0; 2] && (rest.len() >= ENOUGH_ROWS || value >= 9999.0);
        value.abs() > reach[usize::from(value < 0.0)] && (is_blatant || can_judge) && is_usual(value)
    })
}

/// The first huge value, if all are of one size, and lie nine decades further from the other
/// values than those span.
fn huge_placeholder(column: &[f64]) -> Option<usize> {
    let first = column.iter().position(|value| value.abs() >= HUGE)?;
    let size = column[first].abs();
    let rest = column.iter().map(|value| value.abs()).filter(|&other| other != size && other > 0.0);
    let (least, most) =
        rest.fold((f64::INFINITY, 0.0), |(least, most), size| (size.min(least), size.max(most)));
    (most > 0.0 && size / most > 1e9 * most / least).then_some(first)
}
