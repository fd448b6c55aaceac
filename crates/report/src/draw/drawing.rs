//! A piece of SVG of known size. All text enters through here, and is escaped.

use std::fmt::{Arguments, Write};

use askama::filters::{Html, escape};

use super::font::{FAMILY, LINE, SIZE};
use super::pen::{INK, Marker, Pen};

/// A drawing has a size on paper, at which its text is 7.8 pt.
pub const UNITS_PER_MM: f64 = 4.0;

pub type Point = (f64, f64);

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Default)]
pub struct Drawing {
    pub width: f64,
    pub height: f64,
    /// How much of the height lies below the line on which it stands beside other drawings.
    pub depth: f64,
    /// Some mark stands for a value beyond its axis.
    pub pinned: bool,
    body: String,
}

impl Drawing {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, ..Self::default() }
    }

    /// A drawing that starts with a centred title of these lines, and has `height` below it.
    pub fn titled(lines: &[String], width: f64, height: f64) -> (Self, f64) {
        let top = lines.len() as f64 * LINE + 6.0;
        let mut drawing = Self::new(width, top + height);
        drawing.lines((width / 2.0, top / 2.0 - 3.0), lines, INK);
        (drawing, top)
    }

    /// A whole `<svg>` element.
    pub fn svg(&self, description: &str, style: &str) -> String {
        let (width, height, description) = (self.width.ceil(), self.height.ceil(), escaped(description));
        let [across, down] = [width, height].map(|side| side / UNITS_PER_MM);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{across}mm\" height=\"{down}mm\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{description}\" \
             font-family=\"{FAMILY}, Verdana, sans-serif\" font-size=\"{SIZE}\" stroke-linejoin=\"round\">\
             <style>{style}</style><rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
            self.body
        )
    }

    pub fn place(&mut self, (x, y): Point, part: &Self) {
        self.put(format_args!("<g transform=\"translate({x:.0} {y:.0})\">{}</g>", part.body));
        self.pinned |= part.pinned;
    }

    /// The same drawing, all of which the page hides with the method.
    pub fn of_method(self, method: usize) -> Self {
        let mut whole = Self { depth: self.depth, ..Self::new(self.width, self.height) };
        whole.open_method(method);
        whole.place((0.0, 0.0), &self);
        whole.close();
        whole
    }

    /// Opens a group that the page can hide with its method.
    pub fn open_method(&mut self, method: usize) {
        self.put(format_args!("<g data-method=\"{method}\">"));
    }

    /// Opens a group that the page's slider shows from this step of a training on.
    pub fn open_step(&mut self, step: u64) {
        self.put(format_args!("<g data-step=\"{step}\">"));
    }

    /// Opens a group that shows `tip` on hover.
    pub fn open_tip(&mut self, tip: &str) {
        self.put(format_args!("<g><title>{}</title>", escaped(tip)));
    }

    pub fn close(&mut self) {
        self.put(format_args!("</g>"));
    }

    /// `at` is at half the text's height.
    pub fn text(&mut self, at: Point, text: &str, anchor: Anchor, colour: &str) {
        self.turned_text(at, text, anchor, colour, 0.0);
    }

    fn turned_text(&mut self, (x, y): Point, text: &str, anchor: Anchor, colour: &str, degrees: f64) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let turn = match degrees {
            0.0 => String::new(),
            _ => format!(" transform=\"rotate({degrees} {x:.1} {y:.1})\""),
        };
        self.put(format_args!(
            "<text x=\"{x:.1}\" y=\"{:.1}\" text-anchor=\"{anchor}\" fill=\"{colour}\"{turn}>{}</text>",
            y + 0.35 * SIZE,
            escaped(text)
        ));
    }

    /// Several lines around a centre.
    pub fn lines(&mut self, at: Point, lines: &[String], colour: &str) {
        self.paragraph(at, lines, Anchor::Middle, colour, false);
    }

    /// `at` is at half the height of all the lines. Upright lines read from the bottom up.
    pub fn paragraph(
        &mut self,
        (x, y): Point,
        lines: &[String],
        anchor: Anchor,
        colour: &str,
        upright: bool,
    ) {
        for (index, line) in lines.iter().enumerate() {
            let offset = (index as f64 - (lines.len() - 1) as f64 / 2.0) * LINE;
            match upright {
                true => self.turned_text((x + offset, y), line, anchor, colour, -90.0),
                false => self.text((x, y + offset), line, anchor, colour),
            }
        }
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        self.strokes([points], pen);
    }

    /// Several lines as one element.
    pub fn strokes(&mut self, lines: impl IntoIterator<Item = impl IntoIterator<Item = Point>>, pen: Pen) {
        let (Pen { colour, width, dash, .. }, path) = (pen, path(lines, ""));
        let dash = if dash.is_empty() { String::new() } else { format!(" stroke-dasharray=\"{dash}\"") };
        self.put(format_args!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"{dash}/>"
        ));
    }

    /// Several polygons as one element, so that no seams show between them.
    pub fn areas(
        &mut self,
        outlines: impl IntoIterator<Item = impl IntoIterator<Item = Point>>,
        colour: &str,
        opacity: f64,
    ) {
        let path = path(outlines, "z");
        self.put(format_args!("<path d=\"{path}\" fill=\"{colour}\" fill-opacity=\"{opacity:.2}\"/>"));
    }

    pub fn block(&mut self, corner: Point, size: Point, colour: &str, opacity: f64) {
        self.areas([Self::corners(corner, size)], colour, opacity);
    }

    pub fn outline(&mut self, corner: Point, size: Point, pen: Pen) {
        self.line(Self::corners(corner, size).into_iter().chain([corner]), pen);
    }

    pub fn corners((x, y): Point, (width, height): Point) -> [Point; 4] {
        [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    }

    pub fn dot(&mut self, (x, y): Point, radius: f64, colour: &str, opacity: f64) {
        self.put(format_args!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{colour}\" fill-opacity=\"{opacity}\"/>"
        ));
    }

    pub fn marker(&mut self, (x, y): Point, pen: Pen) {
        let corners: &[Point] = match pen.marker {
            Marker::None => return,
            Marker::Circle => return self.dot((x, y), 3.2, pen.colour, 1.0),
            Marker::Square => &Self::corners((-2.8, -2.8), (5.6, 5.6)),
            Marker::Diamond => &[(0.0, -4.0), (4.0, 0.0), (0.0, 4.0), (-4.0, 0.0)],
            Marker::Up => &[(0.0, -4.2), (3.8, 2.8), (-3.8, 2.8)],
            Marker::Down => &[(0.0, 4.2), (3.8, -2.8), (-3.8, -2.8)],
            Marker::Cross => {
                let arms = [-4.0, 4.0].map(|lean| [(x - 4.0, y - lean), (x + 4.0, y + lean)]);
                return self.strokes(arms, Pen::plain(pen.colour, 1.8));
            }
        };
        self.areas([corners.iter().map(|(dx, dy)| (x + dx, y + dy))], pen.colour, 1.0);
    }

    fn put(&mut self, element: Arguments) {
        writeln!(self.body, "{element}").expect("a String takes all");
    }
}

fn path(parts: impl IntoIterator<Item = impl IntoIterator<Item = Point>>, end: &str) -> String {
    let mut path = String::new();
    for part in parts {
        for (index, (x, y)) in part.into_iter().enumerate() {
            write!(path, "{}{x:.1} {y:.1}", if index == 0 { 'M' } else { 'L' }).expect("a String takes all");
        }
        if !path.is_empty() {
            path += end;
        }
    }
    path
}

fn escaped(text: &str) -> String {
    let not_xml =
        |letter: char| letter.is_control() && letter != '\n' || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let Ok(text) = escape(text.replace(not_xml, " "), Html);
    text.to_string()
}
