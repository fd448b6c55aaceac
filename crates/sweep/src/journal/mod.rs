//! The journal: every job ever finished, kept safe from kills, damage and other writers.

mod files;
mod ledger;
mod merge;
mod record;
#[cfg(test)]
mod tests;

pub use files::Journal;
pub use ledger::{Ledger, Tally, is_done};
pub use record::{Exhibit, Frame, Outcome, Record};
