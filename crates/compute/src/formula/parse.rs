//! The grammar of formulas. From loosest to tightest: `or`, `and`, `not`, comparisons, `+ -`,
//! `* / %`, a sign, `^`.

use super::token::{self, Token};
use super::{Binary, Category, Graph, Node, Term, Unary, function};
use crate::ComputeError;

/// In characters.
pub const MAX_LENGTH: usize = 20_000;
/// Brackets, signs and powers inside one another.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug)]
pub struct Formula {
    graph: Graph,
    root: Term,
    names: Vec<String>,
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self, ComputeError> {
        Self::parse_with(text, &[])
    }

    /// The same, where the names of `categories` can be compared with their levels.
    pub fn parse_with(text: &str, categories: &[Category]) -> Result<Self, ComputeError> {
        if text.chars().count() > MAX_LENGTH {
            return Err(ComputeError(format!("a formula can have at most {MAX_LENGTH} characters")));
        }
        let (graph, names) = Default::default();
        let mut parser =
            Parser { rest: text, here: text, token: Token::End, depth: 0, graph, names, categories };
        parser.advance();
        match parser.whole() {
            Ok(root) => Ok(Self { graph: parser.graph, root, names: parser.names }),
            Err(SyntaxError { at: "", cause }) => {
                Err(ComputeError(format!("at the end of the formula: {cause}")))
            }
            Err(SyntaxError { at, cause }) => {
                let position = text[..text.len() - at.len()].chars().count() + 1;
                let excerpt: String = at.chars().take(16).collect();
                Err(ComputeError(format!("at character {position} of the formula, {excerpt:?}: {cause}")))
            }
        }
    }

    /// The names in it, in order of first use. `pi` is a name like any other.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Adds the formula to `graph`, with each name standing for the term that `meaning` gives.
    pub fn build(&self, graph: &mut Graph, mut meaning: impl FnMut(&mut Graph, &str) -> Term) -> Term {
        let mut terms: Vec<Term> = Vec::with_capacity(self.graph.nodes.len());
        for &node in &self.graph.nodes {
            terms.push(match node {
                Node::Variable(name) => meaning(graph, &self.names[name]),
                _ => graph.add(node.with_arguments(|argument| terms[argument])),
            });
        }
        terms[self.root]
    }
}

struct SyntaxError<'a> {
    /// The text from the mistake on.
    at: &'a str,
    cause: String,
}

type Parsed<'a> = Result<Term, SyntaxError<'a>>;

struct Parser<'a> {
    token: Token<'a>,
    /// The text from `token` on, and the text after it.
    here: &'a str,
    rest: &'a str,
    depth: usize,
    categories: &'a [Category],
    graph: Graph,
    names: Vec<String>,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Parsed<'a> {
        let root = self.disjunction()?;
        self.close(Token::End, "an operator is missing").map(|()| root)
    }

    fn disjunction(&mut self) -> Parsed<'a> {
        self.series(&[("or", Binary::Or)], |parser| parser.series(&[("and", Binary::And)], Self::negation))
    }

    fn negation(&mut self) -> Parsed<'a> {
        if !self.take("not") {
            return self.comparison();
        }
        let term = self.nested(Self::negation)?;
        Ok(self.graph.with(Binary::Equal, term, 0.0))
    }

    /// `a < b < c` is `a < b and b < c`.
    fn comparison(&mut self) -> Parsed<'a> {
        let (mut left, mut all) = (self.sum()?, None);
        while let Token::Symbol(symbol @ ("<" | "<=" | ">" | ">=" | "==" | "!=")) = self.token {
            self.advance();
            let right = self.sum()?;
            let mut holds = match symbol {
                "<" => self.graph.binary(Binary::Less, left, right),
                "<=" => self.graph.binary(Binary::AtMost, left, right),
                ">" => self.graph.binary(Binary::Less, right, left),
                ">=" => self.graph.binary(Binary::AtMost, right, left),
                _ => self.graph.binary(Binary::Equal, left, right),
            };
            if symbol == "!=" {
                holds = self.graph.with(Binary::Equal, holds, 0.0);
            }
            all = Some(all.map_or(holds, |earlier| self.graph.binary(Binary::And, earlier, holds)));
            left = right;
        }
        Ok(all.unwrap_or(left))
    }

    fn sum(&mut self) -> Parsed<'a> {
        const FACTORS: &[(&str, Binary)] =
            &[("*", Binary::Multiply), ("/", Binary::Divide), ("%", Binary::Remainder)];
        self.series(&[("+", Binary::Add), ("-", Binary::Subtract)], |parser| {
            parser.series(FACTORS, Self::signed)
        })
    }

    fn signed(&mut self) -> Parsed<'a> {
        if self.take("+") {
            return self.nested(Self::signed);
        }
        if self.take("-") {
            return self.nested(Self::signed).map(|term| self.graph.unary(Unary::Negate, term));
        }
        let base = self.atom()?;
        if !self.take("^") {
            return Ok(base);
        }
        self.nested(Self::signed).map(|exponent| self.graph.binary(Binary::Power, base, exponent))
    }

    fn atom(&mut self) -> Parsed<'a> {
        let at = self.here;
        if let Some(test) = self.level_test()? {
            return Ok(test);
        }
        match self.advance() {
            Token::Number(number) if number.is_finite() => Ok(self.graph.constant(number)),
            Token::Number(_) => Err(SyntaxError { at, cause: "this number is too large".into() }),
            Token::Word(name) if self.take("(") => {
                let mut arguments = vec![self.nested(Self::disjunction)?];
                while self.take(",") {
                    arguments.push(self.nested(Self::disjunction)?);
                }
                self.close(Token::Symbol(")"), "`,` or `)` is missing")?;
                function::call(&mut self.graph, name, &arguments).map_err(|cause| SyntaxError { at, cause })
            }
            Token::Word(name) => Ok(self.name(name)),
            Token::Quoted(name) => Ok(self.name(name.trim())),
            Token::Symbol("(") => {
                let term = self.nested(Self::disjunction)?;
                self.close(Token::Symbol(")"), "`)` is missing").map(|()| term)
            }
            Token::Symbol("`") => Err(SyntaxError { at, cause: "this backtick is never closed".into() }),
            Token::Text(_) => Err(SyntaxError {
                at,
                cause: format!("only one of `categories` can be compared with text, and {QUOTING}"),
            }),
            Token::Symbol("\"" | "'" | "[") => Err(SyntaxError { at, cause: QUOTING.into() }),
            _ => Err(SyntaxError { at, cause: "a number, a name or `(` is missing".into() }),
        }
    }

    /// `hull == "keel"`, with `==` or `!=` and either way round, if that comes next.
    fn level_test(&mut self) -> Result<Option<Term>, SyntaxError<'a>> {
        let (at, categories, mut rest) = (self.here, self.categories, self.rest);
        let category = |token: &Token| {
            let name = match token {
                Token::Word(name) => *name,
                Token::Quoted(name) => name.trim(),
                _ => return None,
            };
            categories.iter().find(|category| category.name == name)
        };
        let [operator, other] = [(); 2].map(|()| {
            rest = rest.trim_start();
            token::next(&mut rest)
        });
        let (category, level) = match (category(&self.token), category(&other)) {
            (Some(category), _) => (category, &other),
            (None, Some(category)) if matches!(self.token, Token::Text(_)) => (category, &self.token),
            _ => return Ok(None),
        };
        let Category { name, levels } = category;
        let level = match (&operator, level) {
            (Token::Symbol("==" | "!="), Token::Text(level)) => level.trim().to_owned(),
            (Token::Symbol("==" | "!="), Token::Number(level)) => level.to_string(),
            _ => {
                let cause = format!(
                    "`{name}` is a category, so it can only be compared with a level, as in {name} == \"…\""
                );
                return Err(SyntaxError { at, cause });
            }
        };
        let Some(code) = category.code(&level).or(levels.is_empty().then_some(0.0)) else {
            let known = levels[..levels.len().min(20)].join("\", \"");
            return Err(SyntaxError {
                at,
                cause: format!("`{name}` has no level \"{level}\"; it has \"{known}\""),
            });
        };
        (0..3).for_each(|_| drop(self.advance()));
        let column = self.name(name);
        let test = self.graph.with(Binary::Equal, column, code);
        Ok(Some(if operator == Token::Symbol("==") {
            test
        } else {
            self.graph.with(Binary::Equal, test, 0.0)
        }))
    }

    /// Operands joined from the left by any of `operators`.
    fn series(&mut self, operators: &[(&str, Binary)], operand: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        let mut left = operand(self)?;
        while let Some(&(_, operation)) = operators.iter().find(|(symbol, _)| self.take(symbol)) {
            let right = operand(self)?;
            left = self.graph.binary(operation, left, right);
        }
        Ok(left)
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError {
                at: self.here,
                cause: format!("it is nested more than {MAX_DEPTH} deep"),
            });
        }
        self.depth += 1;
        let term = inner(self);
        self.depth -= 1;
        term
    }

    fn name(&mut self, name: &str) -> Term {
        let index = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        });
        self.graph.variable(index)
    }

    fn close(&mut self, expected: Token, otherwise: &str) -> Result<(), SyntaxError<'a>> {
        let at = self.here;
        let cause = match self.advance() {
            token if token == expected => return Ok(()),
            Token::Number(_) | Token::Word(_) | Token::Quoted(_) | Token::Symbol("(" | "[" | ".") => {
                format!("an operator is missing: a product needs `*`, and {QUOTING}")
            }
            Token::Symbol(",") => "decimals are written with a point".into(),
            Token::Symbol(")") => "this bracket was never opened".into(),
            Token::Symbol("²" | "³") => "powers are written with `^`".into(),
            _ => otherwise.into(),
        };
        Err(SyntaxError { at, cause })
    }

    fn take(&mut self, symbol: &str) -> bool {
        let found = self.token == Token::Symbol(symbol);
        if found {
            self.advance();
        }
        found
    }

    /// Moves on, and gives the token that was passed.
    fn advance(&mut self) -> Token<'a> {
        self.rest = self.rest.trim_start();
        self.here = self.rest;
        std::mem::replace(&mut self.token, token::next(&mut self.rest))
    }
}

const QUOTING: &str = "a name with spaces or signs goes in backticks, like `mass (kg)`";
