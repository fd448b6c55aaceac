//! Replays the measured job times of results folders through the real queue, on simulated workers.
//!
//! `cargo run --release -p physweep-sweep --example simulate_workers -- 64 results/table1 results/table2`

use std::path::Path;

use physweep_compute::Registry;
use physweep_sweep::work::{JobList, Queue, Workload};
use physweep_sweep::{Error, Folder};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let workers: usize =
        arguments.next().ok_or("give the number of workers, then results folders")?.parse()?;
    let workloads = arguments.map(|path| finished_jobs(Path::new(&path))).collect::<Result<Vec<_>, _>>()?;
    for workload in &workloads {
        simulate(&workload.sweep.plan.sweep, std::slice::from_ref(workload), workers);
    }
    simulate("all in one run", &workloads, workers);
    Ok(())
}

fn finished_jobs(path: &Path) -> Result<Workload, Error> {
    let folder = Folder::existing(path)?;
    let mut workload = Workload::missing(folder.sweep(&Registry::default())?, folder.journal(), None)?;
    let timings = &workload.recorded.timings;
    workload.jobs = (0..timings.len()).filter(|&job| timings[job].is_some()).collect();
    Ok(workload)
}

fn simulate(name: &str, workloads: &[Workload], workers: usize) {
    let JobList { jobs, places } = JobList::of(workloads);
    let measured = |job: usize| {
        let (workload, job) = places[job];
        let timing = &workloads[workload as usize].recorded.timings[job as usize];
        timing.as_ref().map_or(0, |timing| (timing.seconds * 1e9) as u64)
    };
    let total: u64 = (0..jobs.len()).map(measured).sum();
    let chain = |job: usize| measured(job) + jobs[job].after.map_or(0, |at| measured(at as usize));
    // No order can beat evenly shared work, or the longest search with its retraining.
    let ideal = (0..jobs.len()).map(chain).fold(total / workers as u64, u64::max) as f64 * 1e-9;
    let end = Queue::new(&jobs, workers).simulate(workers, measured) as f64 * 1e-9;
    let counted: u64 = jobs.iter().map(|job| job.nanoseconds).sum();
    println!(
        "{name:24} {:6} jobs, {end:7.1} s against an ideal of {ideal:7.1} s: {:5.1}%; measured / counted time {:.2}",
        jobs.len(),
        100.0 * ideal / end,
        total as f64 / counted as f64
    );
}
