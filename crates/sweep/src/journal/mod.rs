//! The journal: every job ever finished, kept safe from kills, damage and other writers.

mod files;
mod ledger;
mod record;

pub use files::Journal;
pub use ledger::{Ledger, is_done};
pub use record::{Exhibit, Frame, Outcome, Record};
