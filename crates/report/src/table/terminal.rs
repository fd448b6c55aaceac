//! Tables as aligned plain text, wrapped to a terminal's width.

use unicode_width::UnicodeWidthStr;

use super::{Entry, Measure, Table};
use crate::answer::Lead;
use crate::study::Study;

const WIDTH: usize = 110;
const MOST_LINES: usize = 200;

pub fn terminal(study: &Study) -> String {
    let mut lines = Vec::new();
    let mut notes: Vec<String> = Vec::new();
    for table in Measure::errors(study).tables(study) {
        if lines.len() > MOST_LINES {
            break;
        }
        lines.push(table.caption.clone());
        lines.extend(blocks(&table));
        let new: Vec<_> = table.notes("*").into_iter().filter(|it| !notes.contains(it)).collect();
        notes.extend(new);
    }
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines.push(format!("… summary.parquet has all {} cells.", study.cells.len()));
    }
    lines.extend(notes.into_iter().chain(study.warnings.iter().chain(&study.about.notes).cloned()));
    // The answer comes last, where it stays in sight however long the tables are.
    let Lead { headline, support } = Lead::of(study);
    lines.extend(lines.last().is_some_and(|line| !line.is_empty()).then(String::new));
    lines.push(headline);
    lines.extend(support.iter().map(|sentence| format!("  {sentence}")));
    // A label must not steer the terminal.
    let text: String =
        lines.iter().map(|line| line.trim_end().replace(char::is_control, " ") + "\n").collect();
    text.trim_end().to_owned() + "\n"
}

/// As many columns as fit, then the next ones below, each block with the rows' heads.
fn blocks(table: &Table) -> Vec<String> {
    let heads = table.column_axes.iter().map(|axis| axis.to_string());
    let heads = aligned(heads.chain(table.rows.iter().map(|line| line.heads.join("  "))).collect(), false);
    let mut done = Vec::new();
    let mut block = heads.clone();
    for (index, values) in table.columns.iter().enumerate() {
        let entries = table.rows.iter().map(|line| line.entries[index].as_ref().map_or(String::new(), entry));
        let column = aligned(values.iter().map(|value| format!("{value} ")).chain(entries).collect(), true);
        if block != heads && block[0].width() + 2 + column[0].width() > WIDTH {
            done.extend(std::mem::replace(&mut block, heads.clone()));
            done.push(String::new());
        }
        block.iter_mut().zip(column).for_each(|(line, entry)| *line += &format!("  {entry}"));
    }
    done.into_iter().chain(block).chain([String::new()]).collect()
}

fn entry(entry: &Entry) -> String {
    let status_counts = entry.status_counts();
    let status_counts = if status_counts.is_empty() { status_counts } else { format!("({status_counts}) ") };
    format!("{status_counts}{}{}", entry.text, if entry.standing.best { '*' } else { ' ' })
}

fn aligned(entries: Vec<String>, right: bool) -> Vec<String> {
    let width = entries.iter().map(|entry| entry.width()).max().unwrap_or(0);
    let pad = |entry: String| {
        let padding = " ".repeat(width - entry.width());
        if right { padding + &entry } else { entry + &padding }
    };
    entries.into_iter().map(pad).collect()
}
