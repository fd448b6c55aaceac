//! A table's header, and the wanted columns in it.

use std::collections::HashMap;

use super::line::FirstColumn;
use super::{Fault, FileError, NOT_UTF8, Request, nearest, number, write};

const LISTED_NAMES: usize = 24;

#[derive(Clone, Debug)]
pub struct Wanted {
    name: String,
    folded: String,
    pub(super) may_be_empty: bool,
}

impl Wanted {
    /// Matches its exact name or, failing that, one that differs in case, spaces and underscores.
    /// A symbol must match in case: a time `t` is not the temperature `T`.
    pub fn named(name: &str) -> Self {
        Self { name: name.trim().into(), folded: fold(name), may_be_empty: false }
    }

    /// A column of numbers whose gaps are read as NaN.
    pub fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A name without the `#` with which numpy begins a header, or the apostrophe that guards it from
/// a spreadsheet.
fn bare(name: &str) -> &str {
    write::unescape_formula(name.trim()).trim_start_matches('#').trim_start()
}

pub(super) fn fold(name: &str) -> String {
    let mut folded = bare(name).to_owned();
    folded.retain(|c| !c.is_whitespace() && c != '_');
    folded.to_lowercase()
}

/// The letter of a name such as `T`, `t_0`, `dT` or `t (s)`.
fn symbol(name: &str) -> Option<char> {
    let before_unit = bare(name).split(['(', '[']).next()?;
    match before_unit.chars().filter(|c| c.is_alphabetic()).collect::<Vec<_>>()[..] {
        [letter] | ['d' | 'Δ', letter] => Some(letter),
        _ => None,
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    pub names: Vec<String>,
    /// The positions of the names that fold alike.
    folded: HashMap<String, Vec<usize>>,
    /// What a row is called in messages.
    pub unit: &'static str,
    /// The number of the first row of data.
    pub start: usize,
    /// The fewest cells that a row may have.
    pub least_width: usize,
    pub first_column: FirstColumn,
    /// Semicolons part the cells, as they do where decimals have a comma.
    pub semicolons: bool,
    /// The file has numbers, but no row of names fits them.
    pub is_absent: bool,
    /// What else about the file could be why a column is not found.
    pub doubt: Option<&'static str>,
}

impl Header {
    pub fn new(names: Vec<String>, unit: &'static str) -> Self {
        let names: Vec<String> = names.into_iter().map(|name| name.trim().into()).collect();
        let mut folded: HashMap<_, Vec<_>> = HashMap::with_capacity(names.len());
        names.iter().enumerate().for_each(|(at, name)| folded.entry(fold(name)).or_default().push(at));
        let least_width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Self { folded, names, unit, least_width, ..Self::default() }
    }

    /// How many of the wanted columns it has.
    pub fn found(&self, request: &Request) -> usize {
        let is_found = |wanted: &&Wanted| {
            self.matches(wanted).iter().any(|&at| request.accepted_before || self.agrees_in_case(wanted, at))
        };
        request.wanted().filter(is_found).count()
    }

    /// The names that only one column has, and the others.
    pub fn distinct_names(&self) -> Result<(Vec<&str>, Vec<&str>), FileError> {
        if let Some(cause) = self.flaw() {
            return Err(FileError::new(Fault::File, cause.replacen("It", "it", 1)));
        }
        let is_distinct = |name: &&str| self.matches(&Wanted::named(name)).len() == 1;
        // In "# of cycles" the mark belongs to the name.
        let plain = self.names.iter().filter(|name| !name.is_empty()).map(|name| match bare(name) {
            bare if bare.is_empty() || bare.starts_with("of ") || self.folded[&fold(name)].len() > 1 => {
                &**name
            }
            bare => bare,
        });
        Ok(plain.partition(is_distinct))
    }

    /// Where each wanted column is. No two may be the same, or an output could serve as an input.
    pub fn positions(&self, wanted: &[Wanted], any_case: bool) -> Result<Vec<usize>, FileError> {
        let refuse = |name: &String, message| Err(FileError::new(Fault::Column(name.clone()), message));
        let mut positions: Vec<usize> = Vec::new();
        for column @ Wanted { name, .. } in wanted {
            let position = match self.matches(column)[..] {
                [] => return refuse(name, self.missing(name)),
                [first, second, ..] => {
                    return refuse(
                        name,
                        format!("columns {} and {} are both called `{name}`", first + 1, second + 1),
                    );
                }
                [position] => position,
            };
            if let Some(other) = positions.iter().position(|&taken| taken == position) {
                let (other, both) = (&wanted[other].name, &self.names[position]);
                if any_case || self.agrees_in_case(column, position) {
                    return refuse(name, format!("`{other}` and `{name}` both mean its column `{both}`"));
                }
            }
            positions.push(position);
        }
        match wanted
            .iter()
            .zip(&positions)
            .find(|&(column, &at)| !any_case && !self.agrees_in_case(column, at))
        {
            Some((Wanted { name, .. }, &at)) => {
                let other = &self.names[at];
                refuse(
                    name,
                    format!(
                        "it has no column `{name}`, and `{other}` may be another quantity; \
                         if not, spell them alike"
                    ),
                )
            }
            None => Ok(positions),
        }
    }

    fn matches(&self, wanted: &Wanted) -> Vec<usize> {
        let alike = self.folded.get(&wanted.folded).cloned().unwrap_or_default();
        let among = |is_same: &dyn Fn(usize) -> bool| {
            Some(alike.iter().copied().filter(|&at| is_same(at)).collect::<Vec<_>>())
                .filter(|same| !same.is_empty())
        };
        let same = among(&|at| self.names[at] == wanted.name)
            .or_else(|| among(&|at| self.agrees_in_case(wanted, at)));
        same.unwrap_or(alike)
    }

    fn agrees_in_case(&self, wanted: &Wanted, at: usize) -> bool {
        symbol(&wanted.name).zip(symbol(&self.names[at])).is_none_or(|(wanted, found)| wanted == found)
    }

    /// The reason, if any, why this header's names cannot be the table's real ones.
    fn flaw(&self) -> Option<&'static str> {
        if self.names.iter().any(|name| name.contains(['\u{fffd}', '\0'])) {
            return Some(NOT_UTF8);
        }
        let absent = "It has no header: the columns need a row of names above them, one for each";
        self.is_absent.then_some(absent)
    }

    fn missing(&self, name: &str) -> String {
        let named: Vec<String> = self.names.iter().filter(|name| !name.is_empty()).cloned().collect();
        let cause = self.flaw().map(String::from).unwrap_or_else(|| {
            let listed: Vec<String> =
                named.iter().take(LISTED_NAMES).map(|name| number::shown(name)).collect();
            let more = if named.len() > LISTED_NAMES { ", …" } else { "" };
            let lone = "; cells are parted by commas, semicolons, tabs, bars or spaces";
            format!("Its columns are {}{more}{}", listed.join(", "), if named.len() == 1 { lone } else { "" })
        });
        let doubt = self.doubt.filter(|&doubt| doubt != cause).map(|doubt| format!(". {doubt}"));
        format!("it has no column `{name}`{}. {cause}{}", nearest(name, &named), doubt.unwrap_or_default())
    }
}
