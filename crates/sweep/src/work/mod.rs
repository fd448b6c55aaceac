//! Doing the jobs: which, in what order, on which threads, and where their results go.

mod agenda;
mod blocks;
mod job;
mod queue;
mod record;
mod score;
mod shard;
mod verify;
mod workers;

pub use agenda::{Agenda, Assignment};
pub use queue::{Queue, Ticket};
pub use record::{Event, MAX_FAILURES_IN_A_ROW, record};
pub(crate) use score::sample_rows;
pub(crate) use shard::owners;
pub use shard::{MAX_SHARDS, Shard};
pub use verify::{sample, verify};
