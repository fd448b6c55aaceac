//! The probability of each candidate over the course of a search.

use super::architectures::{INPUTS, OPERATIONS};
use super::{Context, Figure, Series, thinned};
use crate::draw::{LegendEntry, Panel, Pen, SOFT, Scale, nth_pen};
use crate::number::percent;
use crate::question::Question;
use crate::study::{Cell, SearchProbability, tally};

const MOST_NODES: usize = 10;

pub fn probabilities(context: &Context) -> Option<Figure> {
    let details = context.details;
    let cells = context.cells(|cell| !details.first_search(cell).is_empty());
    let nodes = |cell: &Cell| {
        let mut nodes: Vec<&str> = details.first_search(cell).iter().map(|it| &*it.candidate.node).collect();
        nodes.dedup();
        nodes.truncate(tally(nodes.iter().copied()).len());
        nodes
    };
    let longest = cells.iter().map(|cell| nodes(cell)).max_by_key(Vec::len).unwrap_or_default();
    let sources: Vec<&str> =
        INPUTS.into_iter().chain(longest.iter().copied()).filter(|it| *it != "y").collect();
    let source_pen =
        |source: &str| nth_pen(sources.iter().position(|it| *it == source).unwrap_or(sources.len()));
    // No edge offers both fc_relu and fc, so they share the solid line.
    let dash =
        |operation: &str| OPERATIONS.iter().position(|it| *it == operation).unwrap_or(0).saturating_sub(1);
    let mut keys: Vec<LegendEntry> =
        sources.iter().map(|source| LegendEntry::new(format!("from {source}"), source_pen(source))).collect();
    let styles = ["fc_relu or fc", "skip", "physics"].into_iter().enumerate();
    keys.extend(styles.map(|(style, name)| LegendEntry::new(name, Pen::plain(SOFT, 1.6).dashed(style))));

    let y = Scale::linear("probability", [0.0, 1.0]);
    let draw = |cell: &Cell, node: &str, width| {
        let mut chances: Vec<&SearchProbability> =
            details.first_search(cell).iter().filter(|it| it.candidate.node == node).collect();
        chances.sort_by_key(|it| (&it.candidate.source, &it.candidate.operation));
        let x = Scale::tight(
            "search epoch",
            0.0,
            chances.iter().map(|it| it.epoch).max().unwrap_or(0).max(1) as f64,
        );
        let mut panel =
            Panel::new(&format!("node {node} of {}", context.heading(cell)), &x, &y, (width, 100.0));
        for line in chances.chunk_by(|a, b| a.candidate == b.candidate) {
            let (candidate, end) = (&line[0].candidate, percent(line[line.len() - 1].probability));
            let points: Vec<_> = line.iter().map(|it| (it.epoch as f64, it.probability)).collect();
            panel
                .drawing
                .open_tip(&format!("{}({}): {end} at the end", candidate.operation, candidate.source));
            panel.line(&points, source_pen(&candidate.source).dashed(dash(&candidate.operation)));
            panel.drawing.close();
        }
        panel.finish().of_method(context.study.method(cell))
    };
    let each = longest.len().min(MOST_NODES);
    Series {
        name: "search-probabilities",
        title: "The course of a search",
        caption: "The first seed's search in each setting: an edge's probability times that of its operation.",
        keys: &keys,
        question: Question::Details,
        narrowest: 160.0,
        most: 12,
    }
    .draw(context, &cells, each, |cell, width| {
        thinned(&nodes(cell), MOST_NODES).into_iter().map(|node| draw(cell, node, width)).collect::<Vec<_>>()
    })
}
