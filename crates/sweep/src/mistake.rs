//! Mistakes in a sweep file, and how they are shown.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use toml::Spanned;

use crate::Error;

pub(crate) type Span = Range<usize>;

#[derive(Debug)]
pub(crate) struct Mistake {
    pub span: Option<Span>,
    pub message: String,
}

impl Mistake {
    pub fn at(span: &Span, message: impl Display) -> Self {
        Self { span: Some(span.clone()), message: message.to_string() }
    }

    pub fn about<T>(value: &Spanned<T>, message: impl Display) -> Self {
        Self::at(&value.span(), message)
    }

    pub fn anywhere(message: impl Display) -> Self {
        Self { span: None, message: message.to_string() }
    }

    /// `name` is none of `known`, which are each a `what`.
    pub fn unknown<'a>(
        span: &Span,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::at(span, unknown(what, name, known))
    }

    /// Text that is not TOML, with the likely cause where its line shows one that is hard to see.
    pub fn of_syntax(error: toml::de::Error, text: &str) -> Self {
        let line =
            error.span().and_then(|span| text.lines().nth(text.get(..span.start)?.matches('\n').count()));
        let hint = match line.unwrap_or_default() {
            line if line.contains(['\u{a0}', '\u{200b}']) => {
                "; this line holds a no-break or zero-width space"
            }
            line if line.contains(['“', '”', '‘', '’']) => {
                "; this line holds curly quotes, and TOML takes straight ones"
            }
            line if line.contains('\\') => "; write a path with / or in 'single quotes', since \\ escapes",
            _ => "",
        };
        Self { span: error.span(), message: format!("{}{hint}", error.message()) }
    }

    /// As compilers do: the place, the cause, and the line with a mark under it.
    pub fn shown_in(self, path: &Path, text: &str) -> Error {
        let (path, message) = (path.display(), self.message);
        let Some((before, rest)) = self.span.as_ref().and_then(|span| text.split_at_checked(span.start))
        else {
            return Error::Input(format!("{path}: {message}"));
        };
        let line = before.matches('\n').count() + 1;
        let before: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let column = before.len() + 1;
        let before = &before[before.len().saturating_sub(100)..];
        let rest = rest.lines().next().unwrap_or_default().chars().take(100);
        let shown: String =
            before.iter().copied().chain(rest).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let indent = " ".repeat(before.len());
        Error::Input(format!("{path}:{line}:{column}: {message}\n  | {shown}\n  | {indent}^"))
    }
}

/// Names the nearest valid name, and all of them where they are few.
pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let lower = name.to_lowercase();
    let likeness = |other: &str| {
        strsim::jaro_winkler(&lower, other) + strsim::normalized_damerau_levenshtein(&lower, other)
    };
    let mut message = format!("unknown {what} `{name}`");
    if let Some(nearest) = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        message += &format!("; did you mean `{nearest}`?");
    }
    if (2..=20).contains(&known.len()) {
        message += &format!(" There are: {}", known.join(", "));
    }
    message
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        // serde quotes the unknown name first, and then the known ones.
        let mut quoted = error.message().split('`').skip(1).step_by(2);
        let message = match quoted.next() {
            Some(name) if error.message().starts_with("unknown field") => unknown("key", name, quoted),
            Some(name) if error.message().starts_with("unknown variant") => unknown("value", name, quoted),
            _ => error.message().into(),
        };
        Self { span: error.span(), message }
    }
}
