//! Formulas that users write: text → graph → exact derivatives → a program over columns of rows.

mod category;
mod derivative;
mod expression;
mod function;
mod graph;
mod linear;
mod operation;
mod parse;
mod program;
#[cfg(test)]
mod tests;
mod token;

pub use category::Category;
pub use expression::Expression;
pub use graph::{Graph, Node, Term};
pub use operation::{Binary, Unary};
pub use parse::{Formula, MAX_DEPTH, MAX_LENGTH};
pub use program::Program;
pub use token::quote;
