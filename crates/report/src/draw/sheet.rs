//! Panels in rows, under a legend.

use super::drawing::{Anchor, Drawing};
use super::font::{shortened, text_width};
use super::pen::{INK, Marker, Pen, SOFT};

const MARGIN: f64 = 10.0;
const KEY_HEIGHT: f64 = 18.0;
const SWATCH: f64 = 26.0;
const NARROWEST: f64 = 420.0;

/// An entry of a legend.
#[derive(Clone)]
pub struct LegendEntry {
    pub text: String,
    pub pen: Pen,
    pub method: Option<usize>,
}

impl LegendEntry {
    pub fn new(text: impl Into<String>, pen: Pen) -> Self {
        Self { text: text.into(), pen, method: None }
    }
}

/// Panels stand on a common bottom line and end at a common right one, so that their frames align.
pub fn sheet(keys: &[LegendEntry], panels: &[Drawing], columns: usize) -> Drawing {
    let pitch = panels.iter().map(|panel| panel.width).fold(0.0, f64::max);
    let filled = pitch * columns.min(panels.len()) as f64;
    let width = filled.max(NARROWEST);
    let mut sheet = Drawing::new(width + 2.0 * MARGIN, MARGIN);
    let beyond = LegendEntry::new("beyond the axis", Pen::plain(SOFT, 0.0).marked(Marker::Cross));
    let beyond = panels.iter().any(|panel| panel.pinned).then_some(&beyond);
    for row in legend(keys.iter().chain(beyond), width) {
        sheet.place((MARGIN + (width - row.width) / 2.0, sheet.height), &row);
        sheet.height += KEY_HEIGHT;
    }
    for row in panels.chunks(columns) {
        sheet.height += MARGIN + row.iter().map(|panel| panel.height).fold(0.0, f64::max);
        for (column, panel) in row.iter().enumerate() {
            let right = MARGIN + (width - filled) / 2.0 + (column + 1) as f64 * pitch;
            sheet.place((right - panel.width, sheet.height - panel.height), panel);
        }
    }
    sheet.height += MARGIN;
    sheet
}

fn legend<'a>(keys: impl Iterator<Item = &'a LegendEntry>, width: f64) -> Vec<Drawing> {
    let mut rows: Vec<Drawing> = Vec::new();
    for key in keys {
        let text = shortened(&key.text, NARROWEST - 2.0 * SWATCH);
        let needed = SWATCH + 5.0 + text_width(&text) + 14.0;
        let mut row = rows.pop_if(|row| row.width + needed <= width).unwrap_or_default();
        let (x, y) = (row.width, KEY_HEIGHT / 2.0);
        if let Some(method) = key.method {
            row.open_method(method);
        }
        row.line([(x, y), (x + SWATCH, y)], key.pen);
        row.marker((x + SWATCH / 2.0, y), key.pen);
        row.text((x + SWATCH + 5.0, y), &text, Anchor::Start, INK);
        if key.method.is_some() {
            row.close();
        }
        row.width += needed;
        rows.push(row);
    }
    rows
}
