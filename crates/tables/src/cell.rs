//! Whether a cell in a column of numbers is usable, a gap, or bad.

use super::number::shown;
use super::table::EMPTY;
use super::{BadRow, Cell, Missing, NOT_UTF8};

/// The largest magnitude that a cell may have, since networks train in single precision.
const LARGEST: f64 = f32::MAX as f64;
/// How R, pandas and spreadsheets write a number that is missing.
const GAPS: [&str; 4] = ["", "NA", "NaN", "#N/A"];

#[inline]
pub(super) fn is_usable(missing: &Missing, number: f64) -> bool {
    number.abs() <= LARGEST && !missing.has_number(number)
}

pub(super) fn is_gap(missing: &Missing, cell: Cell, number: Option<f64>) -> bool {
    match (number, cell) {
        (Some(number), _) => number.is_nan() || missing.has_number(number),
        (None, Cell::Text(text)) => {
            missing.has_text(text) || GAPS.iter().any(|gap| text.eq_ignore_ascii_case(gap))
        }
        (None, _) => false,
    }
}

/// Why a cell is no usable number. `number` is what it was read as.
#[cold]
pub(super) fn bad_cell(missing: &Missing, cell: Cell, number: Option<f64>) -> (BadRow, String) {
    let text = cell.to_text();
    let is_declared = number.is_some_and(|it| missing.has_number(it)) || missing.has_text(&text);
    match number {
        _ if is_declared => {
            (BadRow::EmptyCell, format!("{EMPTY}, since {} is declared missing", shown(&text)))
        }
        Some(number) if number.is_finite() => {
            (BadRow::Other, format!("{number:e} is beyond ±{LARGEST:.1e}; use larger units"))
        }
        _ if cell.is_empty() => (BadRow::EmptyCell, EMPTY.into()),
        _ if text.contains('\u{fffd}') => {
            (BadRow::Other, format!("{} is no number. {NOT_UTF8}", shown(&text)))
        }
        _ => (BadRow::NotANumber, format!("{} is not a finite number", shown(&text))),
    }
}
