//! The leading method of each setting, and its margins.

use super::builder::Line;
use super::{Entry, Table, TableSeries};
use crate::answer::change;
use crate::error::Cause;
use crate::question::Question;
use crate::study::{Cell, Ranking, Reference, Study, Verdict};

const TITLE: &str = "the leading method in each setting, and how its error compares";
const COLUMNS: [&str; 5] =
    ["leader", "error", "against physics alone", "against no physics", "not clearly ahead of"];
const NOTE: &str = "A gap without a remark is significant (paired by seed, 5%, Holm's correction).";
const MOST_NAMED: usize = 4;

/// `None` for a sweep of one method or one setting, of which the first answer says it all.
pub fn of(study: &Study) -> Option<Result<TableSeries<'_>, Cause>> {
    let (grid, axes) = (study.grid(), study.conditions());
    let settings = study.settings();
    let winners = settings.iter().filter_map(|setting| Ranking::of(setting).winner());
    let winners: Vec<&Cell> = winners.filter(|cell| study.offers_physics(cell)).collect();
    if study.kinds.len() < 2 || winners.len() < 2 {
        return None;
    }
    let line = |winner: &&Cell| Line {
        heads: axes.iter().map(|&axis| grid.value(winner.place, axis)).collect(),
        method: None,
        entries: entries(study, winner).into(),
    };
    let table = Table {
        row_axes: axes.iter().map(|&axis| grid.name(axis)).collect(),
        column_axes: vec![""],
        columns: COLUMNS.map(|name| vec![name.into()]).into(),
        rows: winners.iter().map(line).collect(),
        note: Some(NOTE),
        ..Table::empty(study, TITLE)
    };
    Some(TableSeries::of_table("leaders".into(), TITLE.into(), Question::Choice, table))
}

fn entries<'a>(study: &Study, winner: &Cell) -> [Option<Entry<'a>>; 5] {
    let against = |reference: Option<Reference>| {
        let Some(margin) = reference.and_then(|it| study.margin(winner, it)) else {
            return Entry::words("–".into());
        };
        let size =
            if margin.other.error().is_finite() { change(margin.ratio) } else { "that diverged".into() };
        let remark = match margin.verdict {
            Verdict::Better | Verdict::Worse => "",
            Verdict::Unclear => " (could be chance)",
            Verdict::Untested => " (untested)",
        };
        Entry::number(margin.ratio, size + remark)
    };
    let mut close = study.margins(winner);
    close.retain(|it| it.verdict != Verdict::Better && study.offers_physics(it.other));
    let close = match close.len() {
        0 => "–".into(),
        1..=MOST_NAMED => close.iter().map(|it| study.label(it.other)).collect::<Vec<_>>().join(", "),
        count => format!("{count} others"),
    };
    [
        Entry::words(study.label(winner)),
        Entry::number(winner.error(), winner.shown()),
        against(study.physics_alone(&[winner])),
        against(study.no_physics(&[winner]).filter(|_| winner.role.has_physics())),
        Entry::words(close),
    ]
    .map(Some)
}
