//! The threads of a single fit.

use std::sync::LazyLock;

use physweep_compute::ParallelMap;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// A map on every core, or on as many as `RAYON_NUM_THREADS` says.
///
/// Its threads start when it is first used, and end with it. A lasting pool would hang a forked process,
/// such as a worker of Python's `multiprocessing`.
pub fn all_cores() -> ParallelMap {
    let pool = LazyLock::new(|| ThreadPoolBuilder::new().build());
    ParallelMap::new(move |count, task| match &*pool {
        Ok(pool) => pool.install(|| (0..count).into_par_iter().with_max_len(1).for_each(task)),
        Err(_) => (0..count).for_each(task),
    })
}
