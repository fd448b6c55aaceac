//! A small SVG plotting kit, and the export to PNG and PDF.
//!
//! The SVG is written here because the page needs every mark tagged with its method and its value,
//! and the figures need graphs, decision regions and marks pinned to the edge of an axis. plotters'
//! SVG has no such tags, and kuva has them only for its own plots and script.

mod drawing;
mod export;
mod font;
mod panel;
mod pen;
mod scale;
mod sheet;
mod ticks;

pub use drawing::{Anchor, Drawing, Point, UNITS_PER_MM};
pub use export::{Exporter, Format};
pub use font::{LINE, clipped, font_face, widest};
pub use panel::Panel;
pub use pen::{INK, Marker, Pen, SOFT, method_pens, nth_pen};
pub use scale::Scale;
pub use sheet::{LegendEntry, legend, sheets};
