//! `physweep plan`: what a run would do, and how long it would take.

use physweep_compute::Registry;

use crate::cli::options::{Sweeps, Threads};
use crate::cli::terminal::{counted, duration, say};
use crate::{Error, RunOptions};

/// Check a sweep, count its new and finished trials, and estimate the time; writes nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  physweep plan sweeps/paper/table1.toml --threads 64")]
pub struct Args {
    #[command(flatten)]
    sweeps: Sweeps,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let options =
        RunOptions { out: args.sweeps.out.clone(), threads: args.threads.threads, ..RunOptions::default() };
    for plan in crate::plan(args.sweeps.read()?, &options, registry)? {
        let (points, seeds) = (counted(plan.grid_points, "grid point"), counted(plan.seeds, "seed"));
        say(format!("{}: {}, {points} × {seeds}, into {}", plan.sweep, plan.task, plan.folder.display()))?;
        for (counts, name) in [(plan.trials, "trials"), (plan.searches, "searches")] {
            if counts.total > 0 {
                let retries =
                    if counts.failed > 0 { format!(", {} to retry", counts.failed) } else { String::new() };
                say(format!("  {name:9} {} new, {} done{retries}", counts.pending, counts.done()))?;
            }
        }
        let (alone, together) = (duration(plan.cpu_seconds_left), duration(plan.seconds_left));
        let threads = counted(plan.threads, "thread");
        say(format!("  {:9} about {together} on {threads} ({alone} of CPU time)", "time"))?;
        plan.notes.iter().try_for_each(|text| say(format!("  {:9} {text}", "note")))?;
    }
    Ok(())
}
