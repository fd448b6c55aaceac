//! SVG to PNG and PDF, with the bundled font and no other.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use super::Drawing;
use super::font::{FAMILY, FONT, font_face};
use crate::error::Cause;

/// SVG counts this many pixels to the inch, and a PNG file has 300.
const SVG_DPI: f32 = 96.0;
const ZOOM: f32 = 300.0 / SVG_DPI;
const LONGEST_SIDE: f32 = 6000.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Svg,
    Png,
    Pdf,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Svg, Self::Png, Self::Pdf];

    pub fn extension(self) -> &'static str {
        ["svg", "png", "pdf"][self as usize]
    }
}

pub struct Exporter {
    options: Options<'static>,
    font_face: String,
}

impl Exporter {
    pub fn new() -> Self {
        let mut options = Options { font_family: FAMILY.into(), ..Options::default() };
        options.fontdb_mut().load_font_data(FONT.into());
        Self { options, font_face: font_face() }
    }

    pub fn files(
        &self,
        drawing: &Drawing,
        title: &str,
        formats: &[Format],
    ) -> Result<Vec<(Format, Vec<u8>)>, Cause> {
        let tree = Tree::from_str(&drawing.svg(title, ""), &self.options)?;
        let bytes = |format| match format {
            Format::Svg => Ok(drawing.svg(title, &self.font_face).into()),
            Format::Png => png(&tree),
            Format::Pdf => pdf(&tree),
        };
        formats.iter().map(|&format| Ok((format, bytes(format)?))).collect()
    }
}

fn png(tree: &Tree) -> Result<Vec<u8>, Cause> {
    let zoom = ZOOM.min(LONGEST_SIDE / tree.size().width().max(tree.size().height()));
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * zoom) as u32);
    let mut pixels = Pixmap::new(width, height).ok_or("the figure is too large")?;
    resvg::render(tree, Transform::from_scale(zoom, zoom), &mut pixels.as_mut());
    Ok(pixels.encode_png()?)
}

fn pdf(tree: &Tree) -> Result<Vec<u8>, Cause> {
    let page = svg2pdf::PageOptions { dpi: SVG_DPI };
    let pdf = svg2pdf::to_pdf(tree, Default::default(), page).map_err(|it| it.to_string())?;
    Ok(in_order(&pdf))
}

/// svg2pdf lists resources in a hash map's order, one a line. Sorting those lines moves no object,
/// and makes the file the same each time.
fn in_order(pdf: &[u8]) -> Vec<u8> {
    let resource = |line: &[u8]| {
        let named = matches!(line.trim_ascii_start(), [b'/', b'a'..=b'z', b'a'..=b'z', b'0'..=b'9', ..]);
        named && line.ends_with(b" 0 R\n")
    };
    let mut lines: Vec<&[u8]> = pdf.split_inclusive(|&byte| byte == b'\n').collect();
    lines.chunk_by_mut(|a, b| resource(a) && resource(b)).for_each(<[_]>::sort);
    lines.concat()
}
