//! Cuts a formula's text into numbers, names and symbols.

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, delimited, opt, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_while};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Word(&'a str),
    /// A name in backticks, which is never a keyword.
    Quoted(String),
    /// A level of a category, in quotes.
    Text(&'a str),
    /// In its one spelling. A character that means nothing here is a symbol too.
    Symbol(&'a str),
    End,
}

/// Other ways to write a symbol, as other languages and typeset papers have them.
const SPELLINGS: [(&str, &str); 15] = [
    ("**", "^"),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("<>", "!="),
    ("=", "=="),
    ("−", "-"),
    ("–", "-"),
    ("×", "*"),
    ("·", "*"),
    ("⋅", "*"),
    ("÷", "/"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
];

/// Takes the next token off `text`, which begins with no space.
pub(super) fn next<'a>(text: &mut &'a str) -> Token<'a> {
    let token = alt((
        number.map(Token::Number),
        word,
        quoted.map(Token::Quoted),
        level.map(Token::Text),
        symbol.map(Token::Symbol),
    ));
    { token }.parse_next(text).unwrap_or(Token::End)
}

/// A name as it must be written in a formula.
pub fn quote(name: &str) -> String {
    let mut rest = name;
    match next(&mut rest) {
        Token::Word(_) if rest.is_empty() => name.into(),
        _ => format!("`{}`", name.replace('`', "``")),
    }
}

fn number(text: &mut &str) -> Result<f64, EmptyError> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    (digits, opt(exponent)).take().parse_to().parse_next(text)
}

fn word<'a>(text: &mut &'a str) -> Result<Token<'a>, EmptyError> {
    let letter = |c: char| c.is_alphabetic() || c == '_';
    let later = move |c: char| letter(c) || c.is_ascii_digit() || ('₀'..='₉').contains(&c);
    let word = (one_of(letter), take_while(0.., later)).take().parse_next(text)?;
    Ok(if ["and", "or", "not"].contains(&word) { Token::Symbol(word) } else { Token::Word(word) })
}

fn quoted(text: &mut &str) -> Result<String, EmptyError> {
    delimited('`', repeat(1.., alt(("``".value('`'), none_of('`')))), '`').parse_next(text)
}

fn level<'a>(text: &mut &'a str) -> Result<&'a str, EmptyError> {
    let between = |mark: char| delimited(mark, take_while(0.., move |c| c != mark), mark);
    alt((between('"'), between('\''))).parse_next(text)
}

fn symbol<'a>(text: &mut &'a str) -> Result<&'a str, EmptyError> {
    let pair = alt(["**", "&&", "||", "<>", "<=", ">=", "==", "!="]);
    let written = alt((pair, any.take())).parse_next(text)?;
    Ok(SPELLINGS.iter().find(|(other, _)| *other == written).map_or(written, |(_, symbol)| symbol))
}
