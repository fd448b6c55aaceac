//! What more training rows have bought, and how many the leading method needs to match the baseline.

use super::lead::Leader;
use super::wording::{changes, span};
use crate::number::exact;
use crate::study::{Cell, RowsNeeded, Study};

pub fn paragraphs(study: &Study) -> Vec<String> {
    let Some(sizes) = study.axis("train_size").filter(|&axis| study.grid().len(axis) > 1) else {
        return vec![
            "This sweep has one training size. To find out, give train_size a list of sizes.".into(),
        ];
    };
    let paragraphs =
        Leader::of(study).map(|leader| [growth(study, &leader.cells, sizes), need(study, &leader.cells)]);
    let paragraphs: Vec<String> = paragraphs.into_iter().flatten().flatten().collect();
    if paragraphs.is_empty() { vec!["Too few sizes have results to say.".into()] } else { paragraphs }
}

/// The change of the error over the last step in size, which is the best guide to what more rows would buy.
fn growth(study: &Study, cells: &[&Cell], sizes: usize) -> Option<String> {
    let before = |cell: &Cell| {
        let line = (0..study.grid().len(sizes))
            .filter_map(|at| study.find(study.grid().moved(cell.place, sizes, at)));
        let smaller = line.filter(|it| it.error().is_finite() && study.size(it) < study.size(cell));
        smaller.reduce(|a, b| if study.size(b) > study.size(a) { b } else { a })
    };
    let step = |cell: &Cell| Some([study.size(before(cell)?)?, study.size(cell)?]);
    let [few, many] = step(cells[0])?;
    let alike = cells.iter().filter(|cell| step(cell) == Some([few, many]));
    let ratio = |cell: &&Cell| {
        before(cell).map(|it| if it.error() == cell.error() { 1.0 } else { cell.error() / it.error() })
    };
    Some(format!(
        "With {} training rows in place of {}, the {} error of {} is {}.",
        exact(many),
        exact(few),
        study.estimator(),
        study.name(cells[0]),
        changes(alike.filter_map(ratio))
    ))
}

fn need(study: &Study, cells: &[&Cell]) -> Option<String> {
    let (method, baseline) = (study.method(cells[0]), study.baseline());
    let mut groups = study.efficiency(baseline);
    groups.retain(|group| study.offers_physics(group.target) && method != baseline);
    let own = groups.iter().flat_map(|group| &group.needs).filter(|it| study.method(it.0) == method);
    let mut needs: Vec<RowsNeeded> = own.map(|it| it.1).collect();
    needs.sort_by(|a, b| a.rows().total_cmp(&b.rows()));
    let words = |need: &RowsNeeded| match need {
        RowsNeeded::AtMost(rows) => format!("at most {rows}"),
        RowsNeeded::About(rows) => format!("about {rows:.0}"),
        RowsNeeded::MoreThan(rows) => format!("more than {rows}"),
    };
    needs.first()?;
    Some(format!(
        "To match what {} reaches at its largest size, {} needs {} rows. These figures follow the {}s, and are not tested.",
        study.name(groups[0].target),
        study.name(cells[0]),
        span(needs.iter().map(words)),
        study.estimator()
    ))
}
