//! Tables as LaTeX floats, with booktabs rules.

use super::builder::Line;
use super::{Entry, Table};

/// The most columns in one LaTeX float. A larger table continues in further floats.
const COLUMNS: usize = 8;
const ROWS: usize = 18;
/// LaTeX can hold only so many floats back.
const FLOATS_IN_A_ROW: usize = 16;

/// From α to ω. Capitals that look like Latin ones have no macro, and stand as those.
#[rustfmt::skip]
const GREEK: [(&str, &str); 25] = [
    ("\\alpha", "A"), ("\\beta", "B"), ("\\gamma", "\\Gamma"), ("\\delta", "\\Delta"), ("\\varepsilon", "E"),
    ("\\zeta", "Z"), ("\\eta", "H"), ("\\theta", "\\Theta"), ("\\iota", "I"), ("\\kappa", "K"),
    ("\\lambda", "\\Lambda"), ("\\mu", "M"), ("\\nu", "N"), ("\\xi", "\\Xi"), ("o", "O"), ("\\pi", "\\Pi"),
    ("\\rho", "P"), ("\\varsigma", "\\Sigma"), ("\\sigma", "\\Sigma"), ("\\tau", "T"),
    ("\\upsilon", "\\Upsilon"), ("\\varphi", "\\Phi"), ("\\chi", "X"), ("\\psi", "\\Psi"), ("\\omega", "\\Omega"),
];

pub fn latex(table: &Table) -> String {
    let mut text = String::from("% Needs \\usepackage{booktabs,graphicx} and \\usepackage[T1]{fontenc}.\n");
    let notes = escaped(&table.notes_with_intervals().join(" "));
    let firsts = (0..table.columns.len()).step_by(COLUMNS);
    let parts = firsts.flat_map(|first| table.rows.chunks(ROWS).map(move |rows| (first, rows)));
    for (index, (first, rows)) in parts.enumerate() {
        if index % FLOATS_IN_A_ROW == FLOATS_IN_A_ROW - 1 {
            text += "\\clearpage\n";
        }
        text += &format!(
            "\\begin{{table}}[htbp]\n\\centering\n\\caption{{{}{}. {notes}}}\n\\smallskip\n\
             \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{}}}\n\\end{{table}}\n",
            escaped(&table.caption),
            if index > 0 { " (continued)" } else { "" },
            tabular(table, first..table.columns.len().min(first + COLUMNS), rows),
        );
    }
    text
}

fn tabular(table: &Table, range: std::ops::Range<usize>, rows: &[Line]) -> String {
    let heads = table.row_axes.len().max(1);
    let line = |head: String, entries: Vec<String>| format!("{head} & {} \\\\\n", entries.join(" & "));
    let blank = " &".repeat(heads - 1);
    let mut text =
        format!("\\begin{{tabular}}{{{}{}}}\n\\toprule\n", "l".repeat(heads), "c".repeat(range.len()));
    for (level, axis) in table.column_axes.iter().enumerate() {
        let spans = Table::spans(&table.columns[range.clone()], level);
        let heading =
            |&(value, span): &(&str, usize)| format!("\\multicolumn{{{span}}}{{c}}{{{}}}", escaped(value));
        text += &line(format!("{}{blank}", escaped(axis)), spans.iter().map(heading).collect());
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
        let each = |part: fn(&Entry) -> String| {
            entries.iter().map(|it| it.as_ref().map_or(String::new(), part)).collect()
        };
        text +=
            &line(row.heads.iter().map(|head| escaped(head)).collect::<Vec<_>>().join(" & "), each(value));
        if entries.iter().flatten().any(|entry| entry.interval.is_some()) {
            text.insert_str(text.len() - 1, "[-3pt]");
            text += &line(
                blank.clone(),
                each(|it| format!("{{\\scriptsize {}}}", escaped(&it.shown_interval()))),
            );
        }
    }
    text + "\\bottomrule\n\\end{tabular}"
}

fn value(entry: &Entry) -> String {
    let (text, status_counts) = (escaped(&entry.text), entry.status_counts());
    let text = if entry.standing.best { format!("\\textbf{{{text}}}") } else { text };
    if status_counts.is_empty() { text } else { format!("{text}\\textsuperscript{{{status_counts}}}") }
}

fn escaped(text: &str) -> String {
    let greek = |letter: char, first: char| GREEK[letter as usize - first as usize];
    let mut escaped = String::new();
    let mut previous = ' ';
    for letter in text.chars() {
        // Doubled dashes, commas and apostrophes would fuse into other signs.
        if letter == previous && "-,'".contains(letter) {
            escaped += "\\kern0pt";
        }
        previous = letter;
        escaped += &match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
            // At the start of a line these would be read as options of the `\\` before.
            '[' | ']' | '*' => format!("{{{letter}}}"),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' => "\\textless{}".into(),
            '>' => "\\textgreater{}".into(),
            '|' => "\\textbar{}".into(),
            '"' => "\\textquotedbl{}".into(),
            '`' => "\\textasciigrave{}".into(),
            '∞' => "$\\infty$".into(),
            '≤' => "$\\leq$".into(),
            '≥' => "$\\geq$".into(),
            '−' => "$-$".into(),
            'α'..='ω' => format!("${}$", greek(letter, 'α').0),
            'Α'..='Ω' => format!("$\\mathrm{{{}}}$", greek(letter, 'Α').1),
            _ if letter.is_control() => " ".into(),
            _ if letter < '\u{17f}' && !"ĦħĸĿŀŉŦŧ".contains(letter) || "–—‘’“”…€→ȘșȚț".contains(letter) => {
                letter.into()
            }
            // pdflatex stops at a letter that it has no glyph for.
            _ => format!("{{[U+{:04X}]}}", u32::from(letter)),
        };
    }
    escaped
}
