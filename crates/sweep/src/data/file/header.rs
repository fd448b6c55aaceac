//! Finds the header among a file's first rows, and the wanted columns in it.

use std::collections::HashMap;

use physweep_compute::Schema;

use super::{Fault, FileError, Request, number};

/// How far down a header is looked for.
pub(super) const SEARCHED_ROWS: usize = 100;
const LISTED_NAMES: usize = 24;

#[derive(Clone, Debug)]
pub struct Wanted {
    name: String,
    folded: String,
    exact: bool,
}

impl Wanted {
    /// Matches its exact name or, failing that, one that differs in case, spaces and underscores.
    pub fn named(name: &str) -> Self {
        Self { name: name.trim().into(), folded: fold(name), exact: false }
    }

    /// The columns of `x`. A single letter that only a formula names must match in case too: a
    /// forgotten parameter `a` is not the column `A`.
    pub fn columns(schema: &Schema) -> Vec<Self> {
        let mut columns: Vec<Self> = schema.columns.iter().map(|column| Self::named(&column.name)).collect();
        for column in &mut columns[schema.inputs..] {
            column.exact = column.name.chars().count() == 1;
        }
        columns
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }
}

/// numpy begins a header with `#`.
fn fold(name: &str) -> String {
    name.trim()
        .trim_start_matches('#')
        .chars()
        .filter(|&c| !c.is_whitespace() && c != '_')
        .collect::<String>()
        .to_lowercase()
}

#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    pub names: Vec<String>,
    /// The positions of the names that fold alike.
    folded: HashMap<String, Vec<usize>>,
    /// What a row is called in messages.
    pub unit: &'static str,
    /// Semicolons part the cells, as they do where decimals have a comma.
    pub semicolons: bool,
}

impl Header {
    pub fn new(names: impl Iterator<Item = String>, unit: &'static str) -> Self {
        let names: Vec<String> = names.map(|name| name.trim().into()).collect();
        let mut folded: HashMap<_, Vec<_>> = HashMap::new();
        names.iter().enumerate().for_each(|(at, name)| folded.entry(fold(name)).or_default().push(at));
        Self { folded, names, unit, semicolons: false }
    }

    /// The first of the candidates that is most like the header.
    pub fn best<T>(candidates: impl Iterator<Item = (Self, T)>, request: &Request) -> Option<(Self, T)> {
        let words = |header: &Self| {
            header.names.iter().filter(|name| !name.is_empty() && !number::is_number(name)).count()
        };
        candidates.min_by_key(|(header, _)| std::cmp::Reverse((header.found(request), words(header))))
    }

    /// How many of the wanted columns it has.
    pub fn found(&self, request: &Request) -> usize {
        request.wanted().filter(|wanted| !self.matches(wanted).is_empty()).count()
    }

    pub fn distinct_names(&self) -> impl Iterator<Item = &str> {
        let is_distinct = |name: &&str| !name.is_empty() && self.matches(&Wanted::named(name)).len() == 1;
        self.names.iter().map(String::as_str).filter(is_distinct)
    }

    /// Where each wanted column is. No two may be the same, or an output could serve as an input.
    pub fn positions(&self, wanted: &[Wanted]) -> Result<Vec<usize>, FileError> {
        let mut positions: Vec<usize> = Vec::new();
        for column in wanted {
            let name = &column.name;
            let message = match self.matches(column)[..] {
                [] => self.missing(name),
                [first, second, ..] => {
                    format!("columns {} and {} are both called `{name}`", first + 1, second + 1)
                }
                [position] => match positions.iter().position(|&taken| taken == position) {
                    Some(other) => {
                        format!(
                            "`{}` and `{name}` both mean its column `{}`",
                            wanted[other].name, self.names[position]
                        )
                    }
                    None => {
                        positions.push(position);
                        continue;
                    }
                },
            };
            return Err(FileError::new(Fault::Column(name.clone()), message));
        }
        Ok(positions)
    }

    fn matches(&self, wanted: &Wanted) -> Vec<usize> {
        let alike = self.folded.get(&wanted.folded).cloned().unwrap_or_default();
        let same: Vec<usize> = alike.iter().copied().filter(|&at| self.names[at] == wanted.name).collect();
        if same.is_empty() && !wanted.exact { alike } else { same }
    }

    fn missing(&self, name: &str) -> String {
        let named: Vec<String> = self.names.iter().filter(|name| !name.is_empty()).cloned().collect();
        let cause = if named.iter().any(|name| name.contains(['\u{fffd}', '\0'])) {
            "It is not UTF-8 text: save it as CSV UTF-8, or give a workbook or Parquet file its usual extension".into()
        } else if named.iter().all(|name| number::is_number(name)) {
            "It has no header: the columns need a row of names above them".into()
        } else {
            let listed: Vec<String> =
                named.iter().take(LISTED_NAMES).map(|name| number::shown(name)).collect();
            let more = if named.len() > LISTED_NAMES { ", …" } else { "" };
            let lone =
                if named.len() == 1 { "; cells are parted by commas, semicolons, tabs or bars" } else { "" };
            format!("Its columns are {}{more}{lone}", listed.join(", "))
        };
        format!("it has no column `{name}`{}. {cause}", nearest(name, &named))
    }
}

/// A remark on the most similar of `names`, if any is close.
pub(in crate::data) fn nearest(name: &str, names: &[String]) -> String {
    let scored = names.iter().map(|other| (strsim::jaro_winkler(&fold(name), &fold(other)), other));
    let best = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, other)| format!(" (the nearest is `{other}`)")).unwrap_or_default()
}
