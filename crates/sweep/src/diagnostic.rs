//! Errors in a sweep file, and how they are shown.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use physweep_tables::unknown;
use toml::Spanned;

use crate::Error;

pub(crate) type Span = Range<usize>;

/// A message, and the bytes of the sweep file that it is about.
#[derive(Debug)]
pub(crate) struct SweepFileError {
    pub span: Option<Span>,
    pub message: String,
}

impl SweepFileError {
    pub fn at(span: &Span, message: impl Display) -> Self {
        Self { span: Some(span.clone()), message: message.to_string() }
    }

    pub fn about<T>(value: &Spanned<T>, message: impl Display) -> Self {
        Self::at(&value.span(), message)
    }

    pub fn anywhere(message: impl Display) -> Self {
        Self { span: None, message: message.to_string() }
    }

    /// The error for a `name` that is not among the `known` ones. `what` says what kind of name it is.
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

    /// Renders it as a compiler would: `file:line:column` and the cause, then the line with the place marked.
    pub fn render(self, path: &Path, text: &str) -> Error {
        let (path, message) = (path.display(), self.message);
        let Some(span) = self.span.filter(|span| text.get(span.clone()).is_some()) else {
            return Error::Input(format!("{path}: {message}"));
        };
        let (before, marked) = (&text[..span.start], &text[span.clone()]);
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        // A table or a list can span many lines, of which only the first is marked.
        let first_line = span.start..span.start + marked.lines().next().map_or(0, str::len);
        let snippet = Snippet::source(text).annotation(AnnotationKind::Primary.span(first_line));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        Error::Input(format!("{path}:{line}:{column}: {message}\n{excerpt}"))
    }
}

impl From<toml::de::Error> for SweepFileError {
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
