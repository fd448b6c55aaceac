//! How often the searches choose each input and operation, and how often they collapse.

use super::architectures::{INPUTS, OPERATIONS};
use super::{Context, Figure, Series, thinned};
use crate::draw::{Anchor, INK, Panel, Scale};
use crate::question::Question;
use crate::study::{Cell, Feature};

const MOST_ROWS: usize = 24;
const ROW: f64 = 22.0;

/// A panel's label, its named columns, and its colour.
type Part<'a> = (&'a str, &'a [(&'a str, Feature)], &'a str);

pub fn frequencies(context: &Context) -> Option<Figure> {
    let (study, details) = (context.study, context.details);
    let inputs = INPUTS.map(|name| (name, Feature::Input(name)));
    let operations = OPERATIONS.map(|name| (name, Feature::Operation(name)));
    let parts: [Part; 3] = [
        ("searches whose graph reads the input", &inputs, "#0072b2"),
        ("searches whose graph has the operation", &operations, "#009e73"),
        (
            "searches by their outcome",
            &[("kept a hidden node", Feature::HiddenNode), ("collapsed", Feature::Collapse)],
            "#d55e00",
        ),
    ];
    let (grid, axes) = (study.grid(), study.conditions());
    let by: Vec<_> = axes.iter().map(|&axis| grid.name(axis)).collect();
    let by = if by.is_empty() { String::new() } else { format!(", by {}", by.join(", ")) };
    let draw = |cells: &[&Cell], (label, features, colour): Part, width| {
        let cells = thinned(cells, MOST_ROWS);
        let name =
            |cell: &&&Cell| axes.iter().map(|&it| grid.value(cell.place, it)).collect::<Vec<_>>().join(", ");
        let x = Scale::of_names(label, features.iter().map(|feature| feature.0.into()));
        let y = Scale::of_names("", cells.iter().map(name)).reversed();
        let title = format!("{}{by}", study.label(cells[0]));
        let mut panel = Panel::new(&title, &x, &y, (width, ROW * cells.len() as f64));
        for (row, cell) in cells.iter().enumerate() {
            for (column, &(name, feature)) in features.iter().enumerate() {
                let (count, searches) = details.frequency(cell, feature)?;
                let at = (column as f64, row as f64);
                let (corner, size) = panel.between((at.0 - 0.49, at.1 - 0.47), (at.0 + 0.49, at.1 + 0.47));
                panel
                    .drawing
                    .open_tip(&format!("{}\n{name}: {count} of {searches} searches", context.heading(cell)));
                panel.drawing.block(corner, size, colour, 0.03 + 0.6 * count as f64 / searches as f64);
                panel.drawing.text(panel.at(at), &format!("{count}/{searches}"), Anchor::Middle, INK);
                panel.drawing.close();
            }
        }
        Some(panel.finish().of_method(study.method(cells[0])))
    };
    let searched = context.cells(|cell| details.searched(cell).next().is_some());
    Series {
        name: "search-choices",
        title: "What the searches choose",
        caption: "Each seed runs one search, and 3/8 means three of a setting's eight searches. Only what reaches \
                  the output counts. A search has collapsed if no hidden node does.",
        keys: &[],
        question: Question::Details,
        narrowest: 300.0,
        most: 12,
    }
    .draw(context, &study.group(searched, &[study.methods]), parts.len(), |cells, width| {
        parts.map(|part| draw(cells, part, width)).into_iter().flatten().collect::<Vec<_>>()
    })
}
