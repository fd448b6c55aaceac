//! Panels in rows, under a legend, on sheets of a given width.

use super::drawing::{Anchor, Drawing};
use super::font::{LINE, clipped, widest};
use super::pen::{INK, Marker, Pen, SOFT};

const GAP: f64 = 6.0;
const SWATCH: f64 = 24.0;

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

/// As many rows go on a sheet as keep it under `tallest`. Each sheet has the legend.
pub fn sheets(keys: &[LegendEntry], rows: &[&[Drawing]], width: f64, tallest: f64) -> Vec<Drawing> {
    let most = |row: &[Drawing], length: fn(&Drawing) -> f64| row.iter().map(length).fold(0.0, f64::max);
    let height = |row: &[Drawing]| GAP + most(row, |it| it.height - it.depth) + most(row, |it| it.depth);
    let beyond = LegendEntry::new("beyond the axis", Pen::plain(SOFT, 0.0).marked(Marker::Cross));
    let room = tallest - legend(keys.iter().chain([&beyond]), width).height;
    let (mut sheets, mut rest) = (Vec::new(), rows);
    while !rest.is_empty() {
        let mut filled = 0.0;
        let fitting = rest.iter().take_while(|row| {
            filled += height(row);
            filled <= room
        });
        let own;
        (own, rest) = rest.split_at(fitting.count().max(1));
        let is_pinned = own.iter().copied().flatten().any(|panel| panel.pinned);
        let mut sheet = legend(keys.iter().chain(is_pinned.then_some(&beyond)), width);
        for row in own {
            // Panels stand on a common line, so that their frames align.
            sheet.height += height(row);
            let (mut left, line) = (0.0, sheet.height - most(row, |it| it.depth));
            for panel in *row {
                sheet.place((left, line + panel.depth - panel.height), panel);
                left += panel.width;
            }
        }
        sheets.push(sheet);
    }
    sheets
}

pub fn legend<'a>(keys: impl IntoIterator<Item = &'a LegendEntry>, width: f64) -> Drawing {
    let mut rows: Vec<Drawing> = Vec::new();
    for key in keys {
        let lines = clipped(&key.text, width - SWATCH - 3.0 * GAP, 4);
        let mut entry = Drawing::new(SWATCH + widest(&lines) + 3.0 * GAP, lines.len() as f64 * LINE + 2.0);
        let y = entry.height / 2.0;
        entry.line([(GAP, y), (GAP + SWATCH, y)], key.pen);
        entry.marker((GAP + SWATCH / 2.0, y), key.pen);
        entry.paragraph((SWATCH + 2.0 * GAP - 1.0, y), &lines, Anchor::Start, INK, false);
        if let Some(method) = key.method {
            entry = entry.of_method(method);
        }
        let mut row = rows.pop_if(|row| row.width + entry.width <= width).unwrap_or_default();
        row.place((row.width, 0.0), &entry);
        (row.width, row.height) = (row.width + entry.width, row.height.max(entry.height));
        rows.push(row);
    }
    let mut legend = Drawing::new(width, 2.0);
    for row in rows {
        legend.place(((width - row.width) / 2.0, legend.height), &row);
        legend.height += row.height;
    }
    legend
}
