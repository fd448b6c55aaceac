//! Tables as GitHub's Markdown.

use super::{Entry, Table};

pub fn markdown(table: &Table) -> String {
    let line =
        |heads: Vec<String>, entries: Vec<String>| format!("| {} |\n", [heads, entries].concat().join(" | "));
    let texts = |texts: &[String]| texts.iter().map(|text| escaped(text)).collect::<Vec<_>>();
    let heading = |values: &Vec<String>| match values.is_empty() {
        true => "value".into(),
        false => texts(values).join(", "),
    };
    let mut text = escaped(&table.caption) + ".";
    if table.column_axes.iter().any(|axis| !axis.is_empty()) {
        text += &format!(" Columns: {}.", escaped(&table.column_axes.join(", ")));
    }
    text += "\n\n";
    text += &line(
        table.row_axes.iter().map(|it| escaped(it)).collect(),
        table.columns.iter().map(heading).collect(),
    );
    text += &line(vec![":--".into(); table.row_axes.len()], vec!["--:".into(); table.columns.len()]);
    for row in &table.rows {
        text += &line(
            texts(&row.heads),
            row.entries.iter().map(|it| it.as_ref().map_or(String::new(), entry)).collect(),
        );
    }
    let notes = table.notes_with_intervals();
    if notes.is_empty() { text } else { format!("{text}\n{}\n", notes.join(" ")) }
}

fn entry(entry: &Entry) -> String {
    let text = escaped(&entry.shown());
    let parts = [
        if entry.standing.best { format!("**{text}**") } else { text },
        entry.shown_interval(),
        entry.status_counts(),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn escaped(text: &str) -> String {
    let letters: Vec<char> = text.chars().map(|it| if it.is_control() { ' ' } else { it }).collect();
    let wordy = |at: usize| letters.get(at).is_some_and(|letter| letter.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        // An underscore inside a word is no emphasis, and most labels have one.
        let markup = "\\`*[]<>|&~$#!@".contains(letter)
            || letter == '_' && !(wordy(at.wrapping_sub(1)) && wordy(at + 1));
        escaped.extend(markup.then_some('\\').into_iter().chain([letter]));
    }
    escaped
}
