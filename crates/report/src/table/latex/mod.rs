//! Tables as LaTeX floats, with booktabs rules. All their text is 8 pt. Long text is wrapped here, and a
//! table that is still too wide or too high for a page continues in further floats, so that none need shrink.

mod escape;

use std::ops::Range;

use escape::{escaped, printable};

use super::builder::Line;
use super::{Entry, Table};
use crate::draw::{clipped, widest};

/// The width of 8 pt Computer Modern over that of the figures' text, with a little to spare.
const POINTS_PER_UNIT: f64 = 0.66;
/// These widths are in points.
const ONE_COLUMN: f64 = 220.0;
const TWO_COLUMNS: f64 = 450.0;
const WIDEST_TEXT: f64 = 170.0;
/// The widths at which entries may wrap. The first with which the table fits a page is taken.
const ENTRY_WIDTHS: [f64; 3] = [WIDEST_TEXT, 125.0, 90.0];
const WIDEST_HEADING: f64 = 70.0;
const WIDEST_HEADS: f64 = 220.0;
const PADDING: f64 = 8.0;
/// The most lines of text in one entry, and in the rows of one float.
const MOST_LINES: usize = 44;
/// LaTeX can hold only so many floats back.
const FLOATS_IN_A_ROW: usize = 16;

pub fn latex(table: &Table, stem: &str) -> String {
    let mut text = String::from("% Needs \\usepackage{booktabs,graphicx} and \\usepackage[T1]{fontenc}.\n");
    let notes = escaped(&table.notes_with_intervals().join(" "));
    let heads = heads_width(table);
    let widths =
        |room| (0..table.columns.len()).map(|column| column_width(table, column, room)).collect::<Vec<_>>();
    let fits = |&room: &f64| heads + widths(room).iter().sum::<f64>() <= TWO_COLUMNS;
    let room = ENTRY_WIDTHS.into_iter().find(fits).unwrap_or(ENTRY_WIDTHS[1]);
    let widths = widths(room);
    let height = |row: &Line| {
        let entries = row
            .entries
            .iter()
            .flatten()
            .map(|it| entry_lines(it, room).len() + usize::from(it.interval.is_some()));
        entries.chain(row.heads.iter().map(|head| head_lines(table, head).len())).max().unwrap_or(1) as f64
    };
    let rows = runs(&table.rows.iter().map(height).collect::<Vec<_>>(), MOST_LINES as f64);
    let parts = runs(&widths, TWO_COLUMNS - heads)
        .into_iter()
        .flat_map(|columns| rows.iter().map(move |rows| (columns.clone(), rows)));
    for (index, (columns, rows)) in parts.enumerate() {
        if index % FLOATS_IN_A_ROW == FLOATS_IN_A_ROW - 1 {
            text += "\\clearpage\n";
        }
        let (float, places) = match heads + widths.iter().sum::<f64>() <= ONE_COLUMN {
            true => ("table", "htbp"),
            false => ("table*", "tp"),
        };
        let (continued, label) =
            if index > 0 { (" (continued)", String::new()) } else { ("", format!("\\label{{tab:{stem}}}")) };
        // The box shrinks only in a document whose lines are shorter than the usual ones.
        text += &format!(
            "\\begin{{{float}}}[{places}]\n\\centering\n\\caption{{{}{continued}. {notes}}}{label}\n\\smallskip\n\
             \\fontsize{{8}}{{10}}\\selectfont\\setlength{{\\tabcolsep}}{{4pt}}\n\
             \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{}}}\n\\end{{{float}}}\n",
            caption(&table.caption),
            tabular(table, columns, &table.rows[rows.clone()], room),
        );
    }
    text
}

/// A word that is longer than a line is broken.
fn caption(text: &str) -> String {
    let word = |word: &str| {
        lines(word, WIDEST_TEXT).iter().map(|part| escaped(part)).collect::<Vec<_>>().join("\\hspace{0pt}")
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// Consecutive runs of the sizes, each as long as fits the room, and never empty.
fn runs(sizes: &[f64], room: f64) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in 0..sizes.len() {
        let open = runs.pop_if(|run| sizes[run.start..=index].iter().sum::<f64>() <= room);
        runs.push(open.map_or(index, |run| run.start)..index + 1);
    }
    runs
}

fn lines(text: &str, points: f64) -> Vec<String> {
    clipped(&printable(text), points / POINTS_PER_UNIT, MOST_LINES)
}

fn head_lines(table: &Table, head: &str) -> Vec<String> {
    lines(head, (WIDEST_HEADS / table.row_axes.len().max(1) as f64).min(WIDEST_TEXT))
}

fn heading_lines(heading: &str) -> Vec<String> {
    let longest_word = widest(heading.split(' ')) * POINTS_PER_UNIT + 1.0;
    lines(
        heading,
        longest_word.max(widest([heading]) * POINTS_PER_UNIT / 4.0).clamp(WIDEST_HEADING, WIDEST_TEXT),
    )
}

fn entry_lines(entry: &Entry, room: f64) -> Vec<String> {
    let counts = entry.status_counts();
    lines(&if counts.is_empty() { entry.shown() } else { format!("{} ({counts})", entry.shown()) }, room)
}

fn heads_width(table: &Table) -> f64 {
    let width = |at: usize| {
        let corners = (0..table.column_axes.len()).map(|level| table.corner(level)[at]);
        let heads = table.rows.iter().filter_map(|row| row.heads.get(at)).map(String::as_str);
        widest(corners.chain(heads).flat_map(|head| head_lines(table, head))) * POINTS_PER_UNIT + PADDING
    };
    (0..table.row_axes.len().max(1)).map(width).sum()
}

fn column_width(table: &Table, column: usize, room: f64) -> f64 {
    let entries = table.rows.iter().filter_map(|row| row.entries[column].as_ref());
    let texts =
        entries.flat_map(|entry| entry_lines(entry, room).into_iter().chain([entry.shown_interval()]));
    widest(texts.chain(table.columns[column].iter().flat_map(|heading| heading_lines(heading))))
        * POINTS_PER_UNIT
        + PADDING
}

/// Several lines in one cell. `position` says which of them, top or bottom, is level with the row.
fn stacked(lines: Vec<String>, position: char, alignment: char) -> String {
    let text = lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("\\\\");
    match lines.len() {
        0 | 1 => text,
        _ => format!("\\begin{{tabular}}[{position}]{{@{{}}{alignment}@{{}}}}{text}\\end{{tabular}}"),
    }
}

fn tabular(table: &Table, range: Range<usize>, rows: &[Line], room: f64) -> String {
    let heads = table.row_axes.len().max(1);
    let line = |names: Vec<&str>, position, entries: Vec<String>| {
        let mut cells: Vec<String> =
            names.iter().map(|name| stacked(head_lines(table, name), position, 'l')).collect();
        cells.resize(heads, String::new());
        format!("{} \\\\\n", [cells, entries].concat().join(" & "))
    };
    let mut text =
        format!("\\begin{{tabular}}{{{}{}}}\n\\toprule\n", "l".repeat(heads), "c".repeat(range.len()));
    for level in 0..table.column_axes.len() {
        let spans = Table::spans(&table.columns[range.clone()], level);
        let heading = |&(value, span): &(&str, usize)| {
            format!("\\multicolumn{{{span}}}{{c}}{{{}}}", stacked(heading_lines(value), 'b', 'c'))
        };
        text += &line(table.corner(level), 'b', spans.iter().map(heading).collect());
        let mut last = heads;
        for (_, span) in spans.iter().filter(|_| level + 1 < table.column_axes.len()) {
            text += &format!("\\cmidrule(lr){{{}-{}}}\n", last + 1, last + span);
            last += span;
        }
    }
    if !table.column_axes.is_empty() {
        text += "\\midrule\n";
    }
    for row in rows {
        let entries = &row.entries[range.clone()];
        let each = |part: &dyn Fn(&Entry) -> String| {
            entries.iter().map(|it| it.as_ref().map_or(String::new(), part)).collect()
        };
        text += &line(row.heads.iter().map(String::as_str).collect(), 't', each(&|it| value(it, room)));
        if entries.iter().flatten().any(|entry| entry.interval.is_some()) {
            text += &line(Vec::new(), 't', each(&|it| escaped(&it.shown_interval())));
            text.insert_str(text.len() - 1, "[2pt]");
        }
    }
    text + "\\bottomrule\n\\end{tabular}"
}

fn value(entry: &Entry, room: f64) -> String {
    let text = stacked(entry_lines(entry, room), 't', 'l');
    match entry.standing.best {
        true => text.replacen(&escaped(&entry.text), &format!("\\textbf{{{}}}", escaped(&entry.text)), 1),
        false => text,
    }
}
