//! The functions that a formula can call.

use super::{Binary, Graph, Term, Unary};

#[derive(Clone, Copy)]
enum Function {
    One(Unary),
    Two(Binary),
    Many(Binary),
    Hypot,
    If,
}

const FUNCTIONS: [(&str, Function); 29] = [
    ("abs", Function::One(Unary::Abs)),
    ("sign", Function::One(Unary::Sign)),
    ("floor", Function::One(Unary::Floor)),
    ("ceil", Function::One(Unary::Ceil)),
    ("round", Function::One(Unary::Round)),
    ("sqrt", Function::One(Unary::Sqrt)),
    ("cbrt", Function::One(Unary::Cbrt)),
    ("exp", Function::One(Unary::Exp)),
    ("ln", Function::One(Unary::Ln)),
    ("log", Function::One(Unary::Ln)),
    ("log10", Function::One(Unary::Log10)),
    ("log2", Function::One(Unary::Log2)),
    ("sin", Function::One(Unary::Sin)),
    ("cos", Function::One(Unary::Cos)),
    ("tan", Function::One(Unary::Tan)),
    ("asin", Function::One(Unary::Asin)),
    ("acos", Function::One(Unary::Acos)),
    ("atan", Function::One(Unary::Atan)),
    ("sinh", Function::One(Unary::Sinh)),
    ("cosh", Function::One(Unary::Cosh)),
    ("tanh", Function::One(Unary::Tanh)),
    ("erf", Function::One(Unary::Erf)),
    ("atan2", Function::Two(Binary::Atan2)),
    ("pow", Function::Two(Binary::Power)),
    ("mod", Function::Two(Binary::Remainder)),
    ("min", Function::Many(Binary::Min)),
    ("max", Function::Many(Binary::Max)),
    ("hypot", Function::Hypot),
    ("if", Function::If),
];

pub(super) fn call(graph: &mut Graph, name: &str, arguments: &[Term]) -> Result<Term, String> {
    // In a spreadsheet LOG has base 10, so that spelling alone is not taken.
    let found = FUNCTIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name) && name != "LOG");
    let Some(&(_, function)) = found else {
        let names = FUNCTIONS.map(|(name, _)| name).join(", ");
        return Err(format!(
            "`{name}` is not a function; a product needs `*`, and the functions are {names}"
        ));
    };
    let wanted = match (function, arguments) {
        (Function::One(operation), &[a]) => return Ok(graph.unary(operation, a)),
        (Function::Two(operation), &[a, b]) => return Ok(graph.binary(operation, a, b)),
        (Function::Many(operation), &[first, _, ..]) => {
            return Ok(arguments[1..].iter().fold(first, |a, &b| graph.binary(operation, a, b)));
        }
        (Function::Hypot, &[a, b]) => {
            let [a, b] = [a, b].map(|side| graph.binary(Binary::Multiply, side, side));
            let squares = graph.binary(Binary::Add, a, b);
            return Ok(graph.unary(Unary::Sqrt, squares));
        }
        (Function::If, &[condition, then, otherwise]) => return Ok(graph.choose(condition, then, otherwise)),
        (Function::One(_), _) => "one argument",
        (Function::Two(_) | Function::Hypot, _) => "two arguments",
        (Function::Many(_), _) => "two or more arguments",
        (Function::If, _) => "three arguments (condition, then, otherwise)",
    };
    Err(format!("`{name}` takes {wanted}, not {}", arguments.len()))
}

impl Unary {
    /// Its value for a single row.
    pub(crate) fn of(self, a: f64) -> f64 {
        let mut result = [0.0];
        self.apply(&[a], &mut result);
        result[0]
    }
}

impl Binary {
    /// Its value for a single row.
    pub(crate) fn of(self, a: f64, b: f64) -> f64 {
        let mut result = [0.0];
        self.apply(&[a], &[b], &mut result);
        result[0]
    }
}
