//! A pair of axes, and marks placed by their values. Nothing is drawn outside the frame.

use super::drawing::{Anchor, Drawing, Point};
use super::font::{LINE, clipped, widest};
use super::pen::{INK, Marker, Pen, SOFT};
use super::scale::Scale;
use super::ticks::{GAP, TickLabels};

/// The room to the right of the frame, for half of the last tick's text.
const RIGHT: f64 = 14.0;
/// About what the axes take of a panel's width.
const MARGINS: f64 = 70.0;

pub struct Panel<'a> {
    pub drawing: Drawing,
    x: &'a Scale,
    y: &'a Scale,
    corner: Point,
    size: Point,
}

impl<'a> Panel<'a> {
    /// A panel of this whole width, whose frame is at least this high.
    pub fn new(title: &str, x: &'a Scale, y: &'a Scale, (width, height): Point) -> Self {
        Self::build(title, x, y, width, |_| height)
    }

    /// A panel of this whole width, whose frame has a height that suits a chart.
    pub fn chart(title: &str, x: &'a Scale, y: &'a Scale, width: f64) -> Self {
        Self::new(title, x, y, (width, (0.45 * width).clamp(125.0, 250.0)))
    }

    /// A panel of this whole width, whose frame is `aspect` times as high as it is wide.
    pub fn shaped(title: &str, x: &'a Scale, y: &'a Scale, width: f64, aspect: f64) -> Self {
        Self::build(title, x, y, width, |frame| aspect * frame)
    }

    fn build(title: &str, x: &'a Scale, y: &'a Scale, width: f64, height: impl Fn(f64) -> f64) -> Self {
        let beside = TickLabels::beside(y, 0.36 * width);
        let height = |frame: f64| height(frame).max(beside.length);
        let y_label = clipped(&y.label, height(width - MARGINS), 3);
        let left = (y_label.len() as f64 * LINE + 4.0 + beside.depth.max(24.0) + GAP).ceil();
        let size = (width - left - RIGHT, height(width - left - RIGHT));
        let below = TickLabels::below(x, size.0);
        let (title, x_label) = (clipped(title, width - 8.0, 8), clipped(&x.label, width - 8.0, 3));
        let top = title.len() as f64 * LINE + GAP;
        let (bottom, foot) = (top + size.1 + GAP + below.depth, x_label.len() as f64 * LINE);

        let mut drawing = Drawing::new(width, bottom + foot + GAP);
        drawing.depth = drawing.height - top - size.1;
        let centre = |lines: &[String]| (left + size.0 / 2.0).min(width - 4.0 - widest(lines) / 2.0);
        drawing.lines((centre(&title), (top - GAP) / 2.0), &title, INK);
        drawing.lines((centre(&x_label), bottom + 2.0 + foot / 2.0), &x_label, INK);
        let side = (y_label.len() as f64 * LINE / 2.0 + 1.0, top + size.1 / 2.0);
        drawing.paragraph(side, &y_label, Anchor::Middle, INK, true);
        below.draw_below(&mut drawing, (left, top), size);
        beside.draw_beside(&mut drawing, (left, top), size);
        Self { drawing, x, y, corner: (left, top), size }
    }

    /// Values beyond an axis fall on its edge.
    pub fn at(&self, (x, y): Point) -> Point {
        let (across, up) = (self.x.share(x).clamp(0.0, 1.0), self.y.share(y).clamp(0.0, 1.0));
        (self.corner.0 + across * self.size.0, self.corner.1 + (1.0 - up) * self.size.1)
    }

    pub fn holds(&self, (x, y): Point) -> bool {
        [self.x.share(x), self.y.share(y)].iter().all(|share| (-1e-9..=1.0 + 1e-9).contains(share))
    }

    /// The corner and size of the box between two points.
    pub fn between(&self, first: Point, second: Point) -> (Point, Point) {
        let (a, b) = (self.at(first), self.at(second));
        ((a.0.min(b.0), a.1.min(b.1)), ((a.0 - b.0).abs(), (a.1 - b.1).abs()))
    }

    /// Stretches that lie wholly beyond the axes are left out, lest they pass for values.
    pub fn line(&mut self, points: &[Point], pen: Pen) {
        let stretches = points.chunk_by(|&a, &b| self.holds(a) || self.holds(b)).filter(|it| it.len() > 1);
        let lines: Vec<Vec<Point>> =
            stretches.map(|it| it.iter().map(|&point| self.at(point)).collect()).collect();
        self.drawing.strokes(lines, pen);
    }

    /// A line from edge to edge, or between any two points.
    pub fn rule(&mut self, from: Point, to: Point, pen: Pen) {
        self.drawing.line([self.at(from), self.at(to)], pen);
    }

    /// The more `bands` a panel has, the paler each is.
    pub fn band(&mut self, spans: &[(f64, (f64, f64))], colour: &str, bands: usize) {
        let lower = spans.iter().map(|&(x, (low, _))| self.at((x, low)));
        let outline: Vec<_> =
            lower.chain(spans.iter().rev().map(|&(x, (_, high))| self.at((x, high)))).collect();
        self.drawing.areas([outline], colour, (0.8 / bands as f64).clamp(0.05, 0.16));
    }

    pub fn point(&mut self, point: Point, pen: Pen, tip: &str) {
        let (at, held) = (self.at(point), self.holds(point));
        self.drawing.pinned |= !held;
        self.drawing.open_tip(tip);
        match pen.marker {
            _ if !held => self.drawing.marker(at, pen.marked(Marker::Cross)),
            Marker::None => self.drawing.dot(at, 2.4, pen.colour, 0.7),
            _ => self.drawing.marker(at, pen),
        }
        self.drawing.close();
    }

    /// An upright stroke, on a level line that spans its interval.
    pub fn estimate(&mut self, point: Point, interval: Option<(f64, f64)>, tip: &str) {
        if let Some((low, high)) = interval {
            self.rule((low, point.1), (high, point.1), Pen::plain(INK, 1.2));
        }
        if self.holds(point) {
            let (x, y) = self.at(point);
            self.drawing.line([(x, y - 6.0), (x, y + 6.0)], Pen::plain(INK, 1.8));
        }
        self.hover(point, tip);
    }

    /// An unseen spot that shows `tip` on hover.
    pub fn hover(&mut self, point: Point, tip: &str) {
        self.drawing.open_tip(tip);
        self.drawing.dot(self.at(point), 5.0, INK, 0.0);
        self.drawing.close();
    }

    pub fn finish(mut self) -> Drawing {
        self.drawing.outline(self.corner, self.size, Pen::plain(SOFT, 0.6));
        self.drawing
    }
}
