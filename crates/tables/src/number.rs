//! Numbers as text, with a decimal point or a decimal comma. What could mean two is never guessed.

use serde::Deserialize;

use super::{Fault, FileError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Decimal {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

impl Decimal {
    /// The decimal mark, and the other one, which may part thousands.
    fn marks(self) -> (char, char) {
        if self == Self::Point { ('.', ',') } else { (',', '.') }
    }

    fn read(self, text: &str) -> Option<f64> {
        let (mark, other) = self.marks();
        let text = text.replace('−', "-");
        let (whole, fraction) =
            text.split_once(mark).map_or((&*text, None), |(whole, rest)| (whole, Some(rest)));
        let parts_thousands = |c: char| c == other || c == '\'' || c == '’' || c.is_whitespace();
        let groups: Vec<&str> = whole.trim_start_matches(['-', '+']).split(parts_thousands).collect();
        let well_grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        if groups.len() > 1 && !well_grouped {
            return None;
        }
        let whole = whole.replace(parts_thousands, "");
        fraction.map_or(whole.clone(), |fraction| format!("{whole}.{fraction}")).parse().ok()
    }
}

/// Reads the numbers of one file, and notes what they tell about its decimal mark.
#[derive(Default)]
pub(super) struct NumberParser {
    stated: Option<Decimal>,
    /// For each decimal mark, the first cell that can only be read with that mark.
    sure: [Option<String>; 2],
    /// For each decimal mark, the first cell, like 1.234, in which it could also separate thousands.
    doubtful: [Option<String>; 2],
}

impl NumberParser {
    pub fn new(stated: Option<Decimal>) -> Self {
        Self { stated, ..Self::default() }
    }

    /// `place` tells where the cell is.
    pub fn read(&mut self, text: &str, place: impl FnOnce() -> String) -> Option<f64> {
        let settled =
            |mark: Decimal| self.stated.map_or(self.sure[mark as usize].is_some(), |stated| stated == mark);
        if let Ok(number) = text.parse()
            && (settled(Decimal::Point) || !text.contains('.'))
        {
            return Some(number);
        }
        if settled(Decimal::Comma)
            && !text.contains('.')
            && let Ok(number) = text.replacen(',', ".", 1).parse()
        {
            return Some(number);
        }
        if let Some(truth) = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)) {
            return Some(truth as f64);
        }
        if !text.bytes().any(|byte| byte.is_ascii_digit()) && !text.starts_with('−') {
            return None;
        }
        // Fortran writes 1.5D+03. Without a point or a sign, 1D3 is more likely an ID.
        if let Some((digits, exponent)) = text.split_once(['D', 'd'])
            && (digits.contains(['.', ',']) || exponent.starts_with(['+', '-']))
            && exponent.parse::<i16>().is_ok()
        {
            return self.read(&format!("{digits}e{exponent}"), place);
        }
        if let Some(stated) = self.stated {
            return stated.read(text);
        }
        let (seen, mark, number) = match (Decimal::Point.read(text), Decimal::Comma.read(text)) {
            (None, None) => return None,
            (Some(number), None) => (&mut self.sure, Decimal::Point, number),
            (None, Some(number)) => (&mut self.sure, Decimal::Comma, number),
            (Some(number), Some(_)) if text.contains('.') => (&mut self.doubtful, Decimal::Point, number),
            (Some(_), Some(number)) if text.contains(',') => (&mut self.doubtful, Decimal::Comma, number),
            (Some(number), Some(_)) => return Some(number),
        };
        seen[mark as usize].get_or_insert_with(|| format!("{} ({})", shown(text), place()));
        Some(number)
    }

    /// The mark that the file is sure to have, if doubtful cells were read with the other one.
    pub fn settled_mark(&self) -> Option<Decimal> {
        match (&self.sure, &self.doubtful) {
            ([Some(_), None], [_, Some(_)]) => Some(Decimal::Point),
            ([None, Some(_)], [Some(_), _]) => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// An ambiguous cell such as 1,234 was read as a decimal. This fails unless the rest of the file confirms
    /// that.
    pub fn check(&self, semicolons: bool) -> Result<(), FileError> {
        let message = match (&self.sure, &self.doubtful) {
            ([Some(point), Some(comma)], _) => {
                format!("{point} has a decimal point, but {comma} a decimal comma")
            }
            ([_, None], [_, Some(cell)]) => format!("the comma in {cell} could mark decimals or thousands"),
            ([None, _], [Some(cell), _]) if semicolons => {
                format!("the point in {cell} could mark decimals or thousands")
            }
            _ => return Ok(()),
        };
        Err(FileError::new(Fault::Decimal, message))
    }
}

pub(super) fn is_number(text: &str) -> bool {
    value(text).is_some()
}

/// A lone cell's value, without the rest of its file to go by.
pub(super) fn value(text: &str) -> Option<f64> {
    text.parse()
        .ok()
        .or_else(|| NumberParser::default().read(text, String::new))
        .filter(|number: &f64| number.is_finite())
}

/// A cell for a message: quoted, and cut short.
pub(super) fn shown(text: &str) -> String {
    let start: String = text.chars().take(64).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
