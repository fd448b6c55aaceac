//! How often the searches choose each input and operation, and how often they collapse.

use super::architectures::{INPUTS, OPERATIONS};
use super::{Context, Figure, Series, thinned};
use crate::draw::{Anchor, INK, Panel, Scale};
use crate::number::percent;
use crate::study::{Cell, Feature};

const MOST_ROWS: usize = 40;
const TILE: (f64, f64) = (68.0, 22.0);

pub fn frequencies(context: &Context) -> Vec<Figure> {
    let (study, details) = (context.study, context.details);
    let mut features: Vec<_> = INPUTS.iter().map(|&name| (name, Feature::Input(name))).collect();
    features.extend(OPERATIONS.map(|name| (name, Feature::Operation(name))));
    features.push(("collapsed", Feature::Collapse));
    let label = "share of searches: inputs, operations, and collapse";
    let x = Scale::of_names(label, features.iter().map(|feature| feature.0.into()));
    let axes = study.conditions();
    let draw = |cells: &Vec<&Cell>| {
        let cells = thinned(cells, MOST_ROWS);
        let name = |cell: &&&Cell| {
            axes.iter().map(|&it| study.grid().value(cell.place, it)).collect::<Vec<_>>().join(", ")
        };
        let y = Scale::of_names("", cells.iter().map(name)).reversed();
        let by: Vec<_> = axes.iter().map(|&axis| study.grid().name(axis)).collect();
        let by = if by.is_empty() { String::new() } else { format!(", by {}", by.join(", ")) };
        let size = (TILE.0 * features.len() as f64, TILE.1 * cells.len() as f64);
        let mut panel = Panel::new(&format!("{}{by}", study.label(cells[0])), &x, &y, size);
        for (row, cell) in cells.iter().enumerate() {
            for (column, &(name, feature)) in features.iter().enumerate() {
                let (count, searches) = details.frequency(cell, feature)?;
                let (share, at) = (count as f64 / searches as f64, (column as f64, row as f64));
                let (corner, size) = panel.between((at.0 - 0.49, at.1 - 0.47), (at.0 + 0.49, at.1 + 0.47));
                let colour = match feature {
                    Feature::Operation(_) => "#009e73",
                    Feature::Collapse => "#d55e00",
                    _ => "#0072b2",
                };
                panel.drawing.open_tip(&format!("{}\n{name}: {count} of {searches}", context.heading(cell)));
                panel.drawing.block(corner, size, colour, 0.03 + 0.6 * share);
                panel.drawing.text(panel.at(at), &percent(share), Anchor::Middle, INK);
                panel.drawing.close();
            }
        }
        Some(panel.finish())
    };
    let searched = context.cells(|cell| details.searched(cell).next().is_some());
    Series {
        name: "search-choices",
        title: "What the searches choose",
        caption: "The share of searches in which an input or an operation reaches the output, and the share that \
                  collapse: no hidden node reaches the output.",
        keys: &[],
        columns: 1,
        rows: 4,
    }
    .draw(&study.group(searched, &[study.methods]), 1, draw)
}
