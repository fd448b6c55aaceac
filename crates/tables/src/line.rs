//! What a row near the top of a file holds: names, units, numbers or a comment.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{Request, number};

/// Texts that stand in a row of data where a number is lacking. Their case matters: nA is a unit.
const GAPS: [&str; 8] = ["NA", "N/A", "n/a", "n.a.", "null", "NULL", "None", "?"];
/// Well-known units, which tell a row of units from the row of names above it. A row of other units is
/// skipped too.
const UNITS: &str = "\
    - s ms us ns sec min h hr m mm cm um nm km in ft g kg mg lb N kN Pa kPa MPa GPa hPa bar mbar \
    psi K C degC deg rad V mV kV A mA uA W mW kW J kJ eV Hz kHz rpm ohm L mL ml mol ppm dB \
    seconds meters metres kilograms grams volts Volts amps Amps degrees";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Empty,
    Number,
    Gap,
    Word,
}

pub(super) struct Line {
    /// The row's number, as an editor or a spreadsheet counts it.
    pub number: usize,
    pub cells: Vec<String>,
    pub kinds: Vec<Kind>,
}

impl Line {
    /// Returns `None` for a blank row.
    pub fn new(number: usize, cells: Vec<String>, request: &Request) -> Option<Self> {
        let kind = |cell: &String| match cell.as_str() {
            "" => Kind::Empty,
            cell if number::is_number(cell) => Kind::Number,
            cell if cell.parse::<f64>().is_ok() || GAPS.contains(&cell) || is_error(cell) => Kind::Gap,
            cell if request.missing.has_text(cell) => Kind::Gap,
            _ => Kind::Word,
        };
        let kinds: Vec<Kind> = cells.iter().map(kind).collect();
        let mut line = Self { number, cells, kinds };
        // In a row of units, 1 stands for a dimensionless column.
        let is_one_or_text = |(cell, &kind): (&String, &Kind)| kind != Kind::Number || cell == "1";
        if line.cells.iter().zip(&line.kinds).all(is_one_or_text) && line.has_known_units() {
            line.kinds.iter_mut().filter(|kind| **kind == Kind::Number).for_each(|kind| *kind = Kind::Word);
        }
        (line.filled() > 0).then_some(line)
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.kinds.iter().filter(|&&other| other == kind).count()
    }

    pub fn has(&self, column: usize, kind: Kind) -> bool {
        self.kinds.get(column) == Some(&kind)
    }

    pub fn is_data(&self) -> bool {
        self.kinds.iter().any(|kind| matches!(kind, Kind::Number | Kind::Gap))
    }

    /// The width without empty cells at the end.
    pub fn filled(&self) -> usize {
        self.kinds.iter().rposition(|&kind| kind != Kind::Empty).map_or(0, |last| last + 1)
    }

    /// Whether it has words over the `numeric` columns, and nothing that could be a measurement.
    pub fn could_be_units(&self, numeric: &[bool]) -> bool {
        let is_reading = |cell: &String| {
            begins_as_number(cell) && cell != "1" && !["1/", "10^"].iter().any(|unit| cell.starts_with(unit))
        };
        let is_unit =
            |at: usize| numeric[at] && self.has(at, Kind::Word) && !["-", "1"].contains(&&*self.cells[at]);
        (0..numeric.len()).any(is_unit) && !self.cells.iter().any(is_reading)
    }

    /// Whether most of its words are well-known units.
    pub fn has_known_units(&self) -> bool {
        static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| UNITS.split(' ').collect());
        let is_unit = |cell: &str| {
            cell.starts_with(['(', '[', '°', '%', 'µ'])
                || cell.split(['/', '^']).next().is_some_and(|start| KNOWN.contains(start))
        };
        let words = self.cells.iter().map(|cell| cell.trim_start_matches(['#', ' ']));
        words.filter(|word| !word.is_empty()).map(|word| if is_unit(word) { 1 } else { -1 }).sum::<i64>() > 0
    }

    pub fn is_comment(&self, first_column: FirstColumn) -> bool {
        first_column.is_comment(&self.cells[0], self.cells[1..].iter().map(String::as_str))
    }
}

/// What a table's first column holds. That tells a comment from an ID such as #12.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum FirstColumn {
    /// Numbers or dates.
    #[default]
    Numbers,
    Words,
    /// IDs that all begin with `#`.
    Hashes,
}

impl FirstColumn {
    pub fn of<'a>(rows: impl Iterator<Item = &'a Line>) -> Self {
        let plain: Vec<&str> = rows.map(|row| &*row.cells[0]).filter(|cell| !cell.starts_with('#')).collect();
        match plain.iter().filter(|cell| begins_as_number(cell)).count() {
            _ if plain.is_empty() => Self::Hashes,
            numbers if 2 * numbers > plain.len() => Self::Numbers,
            _ => Self::Words,
        }
    }

    pub fn is_comment<'a>(self, first: &str, others: impl Iterator<Item = &'a str>) -> bool {
        let Some(rest) = first.strip_prefix('#').filter(|_| !is_error(first)) else { return false };
        let others: Vec<&str> = others.collect();
        let has_numbers = others.iter().any(|cell| number::is_number(cell));
        let is_prose = others.is_empty() || rest.is_empty() || rest.starts_with([' ', '#']);
        match self {
            // A spreadsheet shows ##### for a number that is too wide for its column.
            _ if has_numbers && rest.len() > 1 && rest.bytes().all(|byte| byte == b'#') => false,
            Self::Numbers => true,
            Self::Words => is_prose,
            Self::Hashes => is_prose && !has_numbers,
        }
    }
}

fn begins_as_number(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '−', '.', '<', '>']).starts_with(|c: char| c.is_ascii_digit())
}

/// Whether it is a spreadsheet's error value, such as #N/A or #DIV/0!.
fn is_error(cell: &str) -> bool {
    cell.starts_with('#')
        && (["#N/A", "#NV"].contains(&cell) || cell.ends_with(['!', '?']))
        && !cell.contains(|c: char| c.is_lowercase() || c.is_whitespace())
}
