//! How large a sweep may be, and what this machine can give it.

use std::num::NonZero;
use std::str::FromStr;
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
    number_in("SLURM_CPUS_PER_TASK").map_or(cores, |granted: NonZero<usize>| granted.get().min(cores))
}

fn number_in<T: FromStr>(variable: &str) -> Option<T> {
    std::env::var(variable).ok()?.parse().ok()
}

/// The bytes that this process may use. Infinite on a system that does not say.
pub fn memory() -> f64 {
    tightest_limit().0
}

/// The bytes, and who sets them.
fn tightest_limit() -> (f64, &'static str) {
    let others =
        [(slurm_memory(number_in), "this Slurm job"), (address_space(), "this process, under `ulimit -v`,")];
    others
        .into_iter()
        .fold((machine_memory(), "this machine"), |least, it| if it.0 < least.0 { it } else { least })
}

/// The limit on the address space, less what the program, its stacks and its heaps take of it.
fn address_space() -> f64 {
    const OWN_BYTES: u64 = 128 << 20;
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return (limit - OWN_BYTES.min(limit / 2)) as f64;
    }
    f64::INFINITY
}

/// What Slurm granted this job, which no cgroup need enforce. Slurm counts in MiB.
fn slurm_memory(number_in: impl Fn(&str) -> Option<u64>) -> f64 {
    let for_cpus = || {
        let cpus = number_in("SLURM_CPUS_ON_NODE").or_else(|| number_in("SLURM_CPUS_PER_TASK"));
        Some(number_in("SLURM_MEM_PER_CPU")?.saturating_mul(cpus.unwrap_or(1)))
    };
    // 0 grants the whole node, and 1 is the size of a node whose `RealMemory` was never set.
    let granted = number_in("SLURM_MEM_PER_NODE").or_else(for_cpus).filter(|&mebibytes| mebibytes > 1);
    granted.map_or(f64::INFINITY, |mebibytes| mebibytes as f64 * f64::from(1 << 20))
}

fn machine_memory() -> f64 {
    static BYTES: OnceLock<Option<u64>> = OnceLock::new();
    BYTES.get_or_init(ask_for_memory).map_or(f64::INFINITY, |bytes| bytes as f64)
}

/// The machine's memory in bytes, or the cgroup's limit if that is less.
fn ask_for_memory() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    let of_cgroup = system.process(pid).and_then(|process| Some(process.cgroup_limits()?.total_memory));
    of_cgroup.into_iter().chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

/// Fails if `bytes` exceed the memory that this process may use. The message completes a sentence that ends
/// in "needs".
pub(crate) fn check_memory(bytes: f64) -> Result<(), String> {
    let gibibytes = |bytes: f64| bytes / f64::from(1 << 30);
    let (limit, holder) = tightest_limit();
    if bytes > limit {
        let (needed, there) = (gibibytes(bytes), gibibytes(limit));
        return Err(format!("about {needed:.1} GiB of memory, and {holder} has {there:.1} GiB"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::slurm_memory;

    #[test]
    fn slurm_grants_memory_by_the_node_or_by_the_cpu() {
        let mebibytes = |variables: &[(&str, u64)]| {
            let find =
                |name: &str| variables.iter().find(|it| format!("SLURM_{}", it.0) == name).map(|it| it.1);
            slurm_memory(find) / f64::from(1 << 20)
        };
        assert_eq!(mebibytes(&[("MEM_PER_NODE", 4096), ("CPUS_ON_NODE", 4)]), 4096.0);
        assert_eq!(mebibytes(&[("MEM_PER_CPU", 500), ("CPUS_ON_NODE", 4), ("CPUS_PER_TASK", 3)]), 2000.0);
        assert_eq!(mebibytes(&[("MEM_PER_CPU", 500), ("CPUS_PER_TASK", 3)]), 1500.0);
        assert_eq!(mebibytes(&[("MEM_PER_NODE", 0)]), f64::INFINITY);
        assert_eq!(mebibytes(&[("CPUS_ON_NODE", 4)]), f64::INFINITY);
    }
}
