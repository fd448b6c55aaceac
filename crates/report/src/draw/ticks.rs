//! The labels of an axis's ticks. Names are wrapped or turned upright, so that they stay whole.

use super::drawing::{Anchor, Drawing, Point};
use super::font::{LINE, clipped, widest, wrapped};
use super::pen::{FAINT, INK, Pen, SOFT};
use super::scale::Scale;

pub const GAP: f64 = 6.0;
const MOST_LINES: usize = 4;
/// The lengths at which upright names may wrap. The shortest that lets them stand side by side is taken.
const UPRIGHT_LENGTHS: [f64; 4] = [80.0, 110.0, 150.0, 200.0];

pub struct TickLabels<'a> {
    scale: &'a Scale,
    /// Each tick's lines.
    labels: Vec<Vec<String>>,
    upright: bool,
    /// The room that they take across the axis, and the least that they need along it.
    pub depth: f64,
    pub length: f64,
}

impl<'a> TickLabels<'a> {
    /// For the left of a frame, where a name may take `room`.
    pub fn beside(scale: &'a Scale, room: f64) -> Self {
        let room = if scale.named { room } else { f64::INFINITY };
        let labels = each(scale, |text| clipped(text, room, MOST_LINES));
        let length =
            if scale.named { labels.len() as f64 * (most_lines(&labels) as f64 * LINE + 3.0) } else { 0.0 };
        Self { scale, depth: widest(labels.iter().flatten()), length, labels, upright: false }
    }

    /// For the bottom of a frame of this width.
    pub fn below(scale: &'a Scale, width: f64) -> Self {
        let slot = if scale.named { width / scale.ticks.len() as f64 - GAP } else { f64::INFINITY };
        let level = each(scale, |text| wrapped(text, slot));
        let words = scale.ticks.iter().flat_map(|tick| tick.1.split_inclusive([' ', '_']));
        if widest(words.map(str::trim_end)) <= slot && most_lines(&level) <= MOST_LINES {
            return Self {
                scale,
                depth: most_lines(&level) as f64 * LINE,
                length: width,
                labels: level,
                upright: false,
            };
        }
        let lines = (((slot + GAP) / LINE) as usize).clamp(1, MOST_LINES);
        let fits = |&length: &f64| most_lines(&each(scale, |text| wrapped(text, length))) <= lines;
        let length = UPRIGHT_LENGTHS.into_iter().find(fits).unwrap_or(UPRIGHT_LENGTHS[3]);
        let labels = each(scale, |text| clipped(text, length, lines));
        Self { scale, depth: widest(labels.iter().flatten()) + 2.0, length: width, labels, upright: true }
    }

    /// A tick whose text would touch the one before keeps only its grid line.
    pub fn draw_below(&self, drawing: &mut Drawing, (left, top): Point, (width, height): Point) {
        let (bottom, mut taken, mut grid) = (top + height, f64::NEG_INFINITY, Vec::new());
        for ((value, _), lines) in self.scale.ticks.iter().zip(&self.labels) {
            let (x, thickness) = (left + self.scale.share(*value) * width, lines.len() as f64 * LINE);
            let half = if self.upright { thickness / 2.0 - 3.0 } else { widest(lines) / 2.0 };
            grid.extend((!self.scale.named).then_some([(x, top), (x, bottom)]));
            if x - half >= taken && x + half <= drawing.width {
                let (y, anchor) =
                    if self.upright { (GAP, Anchor::End) } else { (4.0 + thickness / 2.0, Anchor::Middle) };
                drawing.paragraph((x, bottom + y), lines, anchor, self.colour(), self.upright);
                drawing.line([(x, bottom), (x, bottom + 3.0)], Pen::plain(SOFT, 0.6));
                taken = x + half + GAP - 1.0;
            }
        }
        drawing.strokes(grid, Pen::plain(FAINT, 0.8));
    }

    pub fn draw_beside(&self, drawing: &mut Drawing, (left, top): Point, (width, height): Point) {
        let (mut last, mut grid) = (f64::INFINITY, Vec::new());
        for (index, ((value, _), lines)) in self.scale.ticks.iter().zip(&self.labels).enumerate() {
            let y = top + (1.0 - self.scale.share(*value)) * height;
            grid.extend((!self.scale.named).then_some([(left, y), (left + width, y)]));
            if (y - last).abs() >= LINE - 1.0 {
                let method = self.scale.methods.get(index);
                method.inspect(|&&method| drawing.open_method(method));
                drawing.paragraph((left - GAP, y), lines, Anchor::End, self.colour(), false);
                method.inspect(|_| drawing.close());
                last = y;
            }
        }
        drawing.strokes(grid, Pen::plain(FAINT, 0.8));
    }

    fn colour(&self) -> &'static str {
        if self.scale.named { INK } else { SOFT }
    }
}

fn each(scale: &Scale, lines: impl Fn(&str) -> Vec<String>) -> Vec<Vec<String>> {
    scale.ticks.iter().map(|tick| lines(&tick.1)).collect()
}

fn most_lines(labels: &[Vec<String>]) -> usize {
    labels.iter().map(Vec::len).max().unwrap_or(0)
}
