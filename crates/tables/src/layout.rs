//! Finds a table among the first rows of a file: its header, and the row where its numbers start.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Request;
use super::header::Header;
use super::line::{FirstColumn, Kind, Line};

/// How far down a header is looked for: first near the top, where most are, and then further.
pub(super) const SEARCHED_ROWS: [usize; 2] = [128, 10_000];
/// The rows of numbers by which a table's shape is judged.
const SAMPLED_ROWS: usize = 32;
/// Fewer rows of numbers than this may be a block of settings.
const CONVINCING_ROWS: usize = 8;
const MOST_UNIT_ROWS: usize = 4;

/// What separates the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Delimiter(u8),
    /// At least so many spaces or tabs.
    Spaces(usize),
    /// A spreadsheet's own grid, in which a cell cannot shift into another column.
    Grid,
}

/// How much a row looks like the header. Scores are compared field by field, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HeaderScore {
    /// How many of the wanted columns it names.
    found: usize,
    /// Whether rows of numbers, as wide as it is, follow it.
    fits: bool,
    /// How many rows of numbers follow. It counts only where the row names none of the wanted columns.
    rows: usize,
    /// Failing a header, it is worth knowing that the file has numbers without one.
    has_numbers: bool,
    is_delimited: bool,
    /// Its distinct words, which must stand over numbers if it fits.
    names: usize,
    numbers_start: Reverse<usize>,
    is_not_units: bool,
    /// Whether it is no comment, and the first of its width. Units and the like follow the names.
    opens_block: bool,
    line: usize,
}

impl HeaderScore {
    /// Whether no row further down could be better.
    pub fn is_final(&self, request: &Request) -> bool {
        self.fits && self.found > 0 && self.found == request.wanted().count()
    }
}

/// The row that is most like the header.
pub(super) fn find(lines: &[Line], separator: Separator, request: &Request) -> Option<(HeaderScore, Header)> {
    let first_column = FirstColumn::of(lines.iter().rev().filter(|line| line.is_data()).take(SAMPLED_ROWS));
    let plain: Vec<&Line> = lines.iter().filter(|line| !line.is_comment(first_column)).collect();
    let data: Vec<usize> = (0..plain.len()).filter(|&at| plain[at].is_data()).collect();
    let is_candidate = |&(at, line): &(usize, &Line)| at < SEARCHED_ROWS[0] || line.count(Kind::Word) > 0;
    let candidates = lines.iter().enumerate().filter(is_candidate).map(|(at, line)| {
        let below = plain.partition_point(|other| other.number <= line.number);
        let start = data.get(data.partition_point(|&row| row < below)).copied().unwrap_or(plain.len());
        let rows = plain[start..].iter().take(SAMPLED_ROWS).take_while(|row| row.is_data()).count();
        let (mut rank, header) =
            judge(line, &plain[below..start], &plain[start..start + rows], separator, request);
        let continues = |above: &Line| {
            above.number + 1 == line.number && above.filled() == line.filled() && !above.is_data()
        };
        rank.opens_block = !line.is_comment(first_column) && !lines[..at].last().is_some_and(continues);
        (rank, header)
    });
    let (rank, mut header) = candidates.max_by_key(|(rank, _)| *rank)?;
    header.first_column = first_column;
    header.is_absent = rank.found == 0 && !rank.fits && !data.is_empty();
    Some((rank, header))
}

/// Takes `line` for the header of `rows`, with `between` standing between them.
fn judge(
    line: &Line,
    between: &[&Line],
    rows: &[&Line],
    separator: Separator,
    request: &Request,
) -> (HeaderScore, Header) {
    let mut widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let is_spaced = matches!(separator, Separator::Spaces(_));
    let names = if is_spaced { spaced_names(&line.cells, width) } else { line.cells.clone() };
    let mut header = Header::new(names, if separator == Separator::Grid { "row" } else { "line" });
    header.semicolons = separator == Separator::Delimiter(b';');

    let holds_numbers = |at| rows.iter().any(|row| row.has(at, Kind::Number));
    let numeric: Vec<bool> = (0..header.names.len()).map(holds_numbers).collect();
    // Programs leave off a last column of remarks in the rows that have none.
    if !is_spaced && width > 0 && width < header.least_width && !numeric[width..].contains(&true) {
        header.least_width = width;
    }
    let units = between.iter().take(MOST_UNIT_ROWS).take_while(|row| row.could_be_units(&numeric)).count();
    header.start = match between.get(units).or(rows.first()) {
        Some(first) if !rows.is_empty() => first.number,
        _ => line.number + 1,
    };

    let is_word =
        |name: &str| !name.is_empty() && !super::number::is_number(name) && !name.ends_with([':', '=']);
    let words = |over_numbers: bool| {
        let names = header.names.iter().zip(&numeric);
        let words = names.filter(|&(name, &numeric)| (numeric || !over_numbers) && is_word(name));
        words.map(|(name, _)| name).collect::<HashSet<_>>().len()
    };
    let is_as_wide = |row: &&&Line| {
        separator == Separator::Grid
            || row.cells.len() >= header.least_width && row.filled() <= header.names.len()
    };
    let (found, named) = (header.found(request), words(true));
    let is_plausible =
        found > 0 || named >= line.count(Kind::Number).max(1) && between.len() <= MOST_UNIT_ROWS;
    let fits = is_plausible && 2 * rows.iter().filter(is_as_wide).count() > rows.len();
    let rank = HeaderScore {
        found,
        fits,
        rows: if found == 0 && fits { rows.len().min(CONVINCING_ROWS) } else { 0 },
        has_numbers: found == 0 && (!rows.is_empty() || line.is_data()),
        is_delimited: !is_spaced,
        names: if fits { named } else { words(false) },
        numbers_start: Reverse(if fits { rows[0].number } else { line.number }),
        is_not_units: !line.has_known_units(),
        opens_block: false,
        line: line.number,
    };
    (rank, header)
}

/// Where there are more words than the `width` of the rows, some are no names: a comment's mark,
/// a unit in brackets, which belongs to the name before it, and a lead-in such as "Columns:".
fn spaced_names(words: &[String], width: usize) -> Vec<String> {
    if words.len() <= width {
        return words.into();
    }
    let mut names: Vec<String> = Vec::new();
    for word in words.iter().skip(usize::from(["#", "##", "%", "!", "//", ";"].contains(&&*words[0]))) {
        match names.last_mut() {
            Some(name) if word.starts_with(['(', '[']) => *name = format!("{name} {word}"),
            _ => names.push(word.clone()),
        }
    }
    let surplus = names.len().saturating_sub(width);
    if surplus > 0 && names[surplus - 1].ends_with([':', '=']) {
        names.drain(..surplus);
    }
    names
}
