//! Doing the jobs: which, in what order, on which threads, and where their results go.

mod blocks;
mod job;
mod memory;
mod queue;
mod record;
mod score;
mod shard;
mod verify;
mod workers;
mod workload;

pub use queue::{Queue, QueuedJob};
pub use record::{Event, MAX_FAILURES_IN_A_ROW, record};
pub(crate) use score::sample_rows;
pub(crate) use shard::owners;
pub use shard::{MAX_SHARDS, Shard};
pub use verify::{sample, verify};
pub use workload::{JobList, Workload};
