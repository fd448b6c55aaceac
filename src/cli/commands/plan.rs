//! `physweep plan`: what a run would do, and how long it would take.

use physweep_compute::Registry;
use physweep_records::Phase;
use physweep_sweep::Error;
use physweep_sweep::work::Assignment;

use crate::cli::options::{Sweeps, Threads};
use crate::cli::terminal::{counted, duration, say};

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
    for (sweep, folder) in args.sweeps.load(registry)? {
        sweep.check_missing_jobs_fit(&folder.journal(), None)?;
        let threads = args.threads.for_sweep(&sweep);
        let missing = Assignment::missing(sweep, folder.journal(), None)?;
        let plan = &missing.sweep.plan;
        let (points, seeds) = (counted(plan.cells.len(), "grid point"), counted(plan.seeds.len(), "seed"));
        say(format!("{}: {}, {points} × {seeds}, into {}", plan.sweep, plan.task, folder.path().display()))?;
        for (phase, name) in [(Phase::Train, "trials"), (Phase::Search, "searches")] {
            let tally = missing.ledger.tally(&missing.sweep, phase);
            if tally.total > 0 {
                let retries =
                    if tally.failed > 0 { format!(", {} to retry", tally.failed) } else { String::new() };
                say(format!("  {name:9} {} new, {} done{retries}", tally.pending, tally.done()))?;
            }
        }
        let (alone, together) = missing.estimate(threads);
        let (alone, together, threads) = (duration(alone), duration(together), counted(threads, "thread"));
        say(format!("  {:9} about {together} on {threads} ({alone} of CPU time)", "time"))?;
        plan.notes.iter().try_for_each(|text| say(format!("  {:9} {text}", "note")))?;
    }
    Ok(())
}
