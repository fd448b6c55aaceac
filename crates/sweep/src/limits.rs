//! How large a sweep may be, and what this machine can give it.

use std::num::NonZero;
use std::sync::OnceLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

pub const MAX_TRIALS: u64 = 10_000_000;
pub const MAX_ROWS: i64 = 10_000_000;
pub const MAX_STEPS: i64 = 100_000;
pub const MAX_THREADS: usize = 4096;
pub const MAX_SWEEP_FILE_BYTES: u64 = 16 << 20;

/// The standard library's count follows affinity and cgroup quotas, but not a Slurm that sets neither.
pub fn default_threads() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let granted = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|cpus| cpus.parse().ok());
    granted.map_or(cores, |granted: NonZero<usize>| granted.get().min(cores))
}

/// The bytes that this process may use. Infinite on a system that does not say.
pub fn memory() -> f64 {
    static BYTES: OnceLock<Option<u64>> = OnceLock::new();
    BYTES.get_or_init(ask_for_memory).map_or(f64::INFINITY, |bytes| bytes as f64)
}

/// The machine's, or the cgroup's if that is less.
fn ask_for_memory() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let of_cgroup = system.process(pid).and_then(|process| Some(process.cgroup_limits()?.total_memory));
    of_cgroup.into_iter().chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

/// Says, as it would follow "needs", by how much `bytes` exceed this machine's memory.
pub(crate) fn check_memory(bytes: f64) -> Result<(), String> {
    let gibibytes = |bytes: f64| bytes / f64::from(1 << 30);
    if bytes > memory() {
        let (needed, there) = (gibibytes(bytes), gibibytes(memory()));
        return Err(format!("about {needed:.1} GiB of memory, and this machine has {there:.1} GiB"));
    }
    Ok(())
}
