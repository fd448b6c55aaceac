//! Architectures as graphs. Each state has a row and each node a column, so no edge crosses a node.

use physweep_records::Candidate;

use super::{Context, Figure, Series};
use crate::draw::{Anchor, Drawing, INK, LegendEntry, Pen, SOFT, clipped, nth_pen};
use crate::question::Question;
use crate::study::{Cell, Trial, tally};

pub const INPUTS: [&str; 4] = ["x", "x2", "prior", "both"];
pub const OPERATIONS: [&str; 4] = ["fc_relu", "fc", "skip", "physics"];
const STEP: (f64, f64) = (80.0, 28.0);
const NODE: (f64, f64) = (40.0, 19.0);
/// Columns closer than the first of these leave no room to name the operations, and than the second for nodes.
const LEAST_STEPS: (f64, f64) = (68.0, 26.0);

pub fn graphs(context: &Context) -> Option<Figure> {
    let details = context.details;
    // Collapsed graphs are few, so one of them is nearly always the commonest. They are counted apart.
    let commonest = |cell: &Cell, collapsed: bool| {
        let firsts = details.seeds(cell).map(|trials| &trials[0]);
        let kind =
            firsts.filter(|it| !details.edges(it).is_empty() && it.collapsed.unwrap_or(false) == collapsed);
        let (text, count) = *tally(kind.filter_map(|trial| trial.architecture.as_deref())).first()?;
        let trial = details.trials(cell).iter().find(|trial| trial.architecture.as_deref() == Some(text))?;
        Some((text, count, trial))
    };
    let cells = context.cells(|_| true);
    let kinds = cells
        .iter()
        .flat_map(|&cell| [false, true].map(|collapsed| Some((cell, commonest(cell, collapsed)?))));
    let kinds: Vec<_> = kinds.flatten().collect();
    let draw = |&(cell, (text, count, trial)): &(&Cell, (&str, usize, &Trial)), width| {
        let mut title = context.heading(cell).trim_end().to_owned();
        if let Some(collapsed) = trial.collapsed {
            let alike = details.searched(cell).filter(|it| it.collapsed == trial.collapsed).count();
            let outcome = if collapsed { "collapsed" } else { "kept a hidden node" };
            let searches = crate::number::counted(details.searched(cell).count(), "search");
            title += &format!("\n{alike} of {searches} {outcome};\n{count} of those found this graph");
        }
        [graph(&title, text, details.edges(trial), width).of_method(context.study.method(cell))]
    };
    let nodes = kinds.iter().map(|(_, kind)| details.edges(kind.2).chunk_by(|a, b| a.node == b.node).count());
    Series {
        name: "architectures",
        title: "Architectures",
        caption: "The commonest architecture in each setting, with hidden nodes and without; among equals, the \
                  first seed's. Each seed runs one search, which has collapsed if no hidden node reaches the \
                  output. x2 is x again, and both is x joined to the prior. A node sums its arrows.",
        keys: &OPERATIONS.map(|name| LegendEntry::new(name, operation_pen(name))),
        question: Question::Details,
        narrowest: (nodes.max()? as f64 * STEP.0 / 2.0 + NODE.0).max(300.0),
        most: 48,
    }
    .draw(context, &kinds, 1, draw)
}

fn operation_pen(operation: &str) -> Pen {
    nth_pen(OPERATIONS.iter().position(|it| *it == operation).unwrap_or(OPERATIONS.len()))
}

fn graph(title: &str, text: &str, edges: &[Candidate], width: f64) -> Drawing {
    let inputs: Vec<&str> =
        INPUTS.into_iter().filter(|it| edges.iter().any(|edge| edge.source == *it)).collect();
    let nodes: Vec<&[Candidate]> = edges.chunk_by(|a, b| a.node == b.node).collect();
    let states: Vec<&str> = inputs.iter().copied().chain(nodes.iter().map(|edges| &*edges[0].node)).collect();
    let step = ((width - NODE.0 - 12.0) / nodes.len() as f64).min(STEP.0);
    if step < LEAST_STEPS.1 {
        return Drawing::titled(&clipped(&format!("{title}\n{text}"), width - 10.0, 40), width, 0.0).0;
    }
    let (extent, node_width) = (nodes.len() as f64 * step + NODE.0, NODE.0.min(step - 2.0));
    let (mut drawing, top) =
        Drawing::titled(&clipped(title, width - 10.0, 8), width, states.len() as f64 * STEP.1 + 8.0);
    let centre = |row: usize| {
        let column = (row + 1).saturating_sub(inputs.len());
        ((width - extent + NODE.0) / 2.0 + column as f64 * step, top + (row as f64 + 0.5) * STEP.1)
    };
    drawing.open_tip(text);
    let mut arrows = Vec::new();
    for (index, edges) in nodes.iter().enumerate() {
        let target = centre(inputs.len() + index);
        let row = |edge: &Candidate| states.iter().position(|state| *state == edge.source);
        let mut edges: Vec<_> = edges.iter().filter_map(|edge| Some((row(edge)?, edge))).collect();
        // The lowest source enters leftmost, so that its line meets no other arrow.
        edges.sort_by_key(|it| std::cmp::Reverse(it.0));
        let pitch = (node_width - 8.0) / edges.len().max(3) as f64;
        for (slot, &(row, edge)) in edges.iter().enumerate() {
            let (source, x) =
                (centre(row), target.0 + pitch * (slot as f64 - (edges.len() - 1) as f64 / 2.0));
            drawing.line([source, (x, source.1)], Pen::plain("#aab0b6", 1.2));
            arrows.push(((x, source.1), target, &edge.operation));
        }
    }
    for ((x, y), target, operation) in arrows {
        let pen = operation_pen(operation);
        let tip = target.1 - NODE.1 / 2.0;
        drawing.line([(x, y), (x, tip - 5.0)], pen);
        drawing.dot((x, y), 2.6, pen.colour, 1.0);
        drawing.areas([[(x, tip), (x - 3.5, tip - 7.0), (x + 3.5, tip - 7.0)]], pen.colour, 1.0);
        if step >= LEAST_STEPS.0 {
            drawing.text((target.0 - 11.0, y - 7.0), operation, Anchor::End, INK);
        }
    }
    for (row, state) in states.iter().enumerate() {
        let (x, y) = centre(row);
        let size = if row < inputs.len() { NODE } else { (node_width, NODE.1) };
        let corner = (x - size.0 / 2.0, y - size.1 / 2.0);
        drawing.block(corner, size, if row < inputs.len() { "#eef0f2" } else { "#ffffff" }, 1.0);
        drawing.outline(corner, size, Pen::plain(SOFT, if row + 1 == states.len() { 1.8 } else { 0.8 }));
        drawing.text((x, y), state, Anchor::Middle, INK);
    }
    drawing.close();
    drawing
}
