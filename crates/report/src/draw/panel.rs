//! A pair of axes, and marks placed by their values. Nothing is drawn outside the frame.

use super::drawing::{Anchor, Drawing, Point};
use super::font::{LINE, shortened, text_width, widest, wrapped};
use super::pen::{FAINT, INK, Marker, Pen, SOFT};
use super::scale::Scale;

const GAP: f64 = 6.0;

pub struct Panel<'a> {
    pub drawing: Drawing,
    x: &'a Scale,
    y: &'a Scale,
    corner: Point,
    size: Point,
}

impl<'a> Panel<'a> {
    /// `size` is that of the frame around the plot, without titles and ticks.
    pub fn new(title: &str, x: &'a Scale, y: &'a Scale, size: Point) -> Self {
        let names = |scale: &Scale| widest(scale.ticks.iter().map(|tick| &tick.1));
        let turned = x.named && names(x) + GAP > size.0 / x.ticks.len() as f64;
        let y_label = wrapped(&y.label, size.1 + 20.0);
        let beside = y_label.len() as f64 * LINE + 4.0;
        // Turned names lean to the left, by 45°.
        let slant = names(x) * 0.71;
        let lean = if turned { slant - size.0 / x.ticks.len() as f64 / 2.0 + GAP } else { 0.0 };
        let left = (beside + names(y).max(24.0) + GAP).max(lean).ceil();
        let below = GAP + LINE + if turned { slant } else { 0.0 };
        let title = wrapped(title, size.0 + 24.0);
        let top = title.len() as f64 * LINE + GAP;
        let drawing = Drawing::new(left + size.0 + 18.0, top + size.1 + below + LINE + GAP);
        let mut panel = Self { drawing, x, y, corner: (left, top), size };

        let centre = (left + size.0 / 2.0, top + size.1 / 2.0);
        panel.drawing.lines((centre.0, (top - GAP) / 2.0), &title, INK);
        let x_label = shortened(&x.label, size.0 + 24.0);
        panel.drawing.text((centre.0, top + size.1 + below + 9.0), &x_label, Anchor::Middle, INK);
        for (line, text) in y_label.iter().enumerate() {
            panel.drawing.turned_text(
                ((line as f64 + 0.5) * LINE, centre.1),
                text,
                Anchor::Middle,
                INK,
                -90.0,
            );
        }
        panel.ticks(turned);
        panel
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

    /// A tick whose text would touch the one before keeps only its grid line.
    fn ticks(&mut self, turned: bool) {
        let ((left, top), (width, height)) = (self.corner, self.size);
        let mut grid = Vec::new();
        let mut taken = f64::NEG_INFINITY;
        for (value, text) in &self.x.ticks {
            let x = left + self.x.share(*value) * width;
            let half = if turned { LINE / 2.0 } else { text_width(text) / 2.0 };
            grid.extend((!self.x.named).then_some([(x, top), (x, top + height)]));
            if x - half >= taken && x + half <= self.drawing.width {
                let (anchor, degrees) = if turned { (Anchor::End, -45.0) } else { (Anchor::Middle, 0.0) };
                self.drawing.turned_text((x, top + height + 11.0), text, anchor, SOFT, degrees);
                self.drawing.line([(x, top + height), (x, top + height + 3.0)], Pen::plain(SOFT, 0.6));
                taken = x + half + GAP - 1.0;
            }
        }
        let mut last = f64::INFINITY;
        for (value, text) in &self.y.ticks {
            let y = top + (1.0 - self.y.share(*value)) * height;
            grid.extend((!self.y.named).then_some([(left, y), (left + width, y)]));
            if (y - last).abs() >= LINE - 1.0 {
                self.drawing.text((left - GAP, y), text, Anchor::End, if self.y.named { INK } else { SOFT });
                last = y;
            }
        }
        self.drawing.strokes(grid, Pen::plain(FAINT, 0.8));
    }
}
