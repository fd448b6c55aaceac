//! `physweep status`: how far a sweep is, from its journal.

use std::path::PathBuf;

use physweep_compute::Registry;
use serde_json::json;

use crate::cli::terminal::{counted, duration, say};
use crate::{Error, Failure, Overview};

const FAILURES_SHOWN: usize = 10;

/// Show a sweep's progress and failures, also while it is running
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  physweep status results/quick\n  physweep status results/quick --json")]
pub struct Args {
    /// A results folder
    dir: PathBuf,

    /// Print one JSON object, with every failure
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let it = crate::status(&args.dir, registry)?;
    let Overview { trials, searches, running, outdated_trials: outdated, cpu_seconds_left: left, .. } = it;
    if args.json {
        let failure = |it: &Failure| json!({ "job": it.job, "id": it.id.to_string(), "message": it.message });
        let status = json!({
            "sweep": it.sweep,
            "task": it.task,
            "complete": it.is_complete(),
            "running": running,
            "trials": trials,
            "searches": searches,
            "outdated_trials": outdated,
            "cpu_seconds_left": left,
            "damaged_records": it.damaged_records,
            "failures": it.failures.iter().map(failure).collect::<Vec<_>>(),
        });
        return say(format!("{status:#}"));
    }

    let state = match running {
        _ if it.is_complete() => "complete".into(),
        0 => format!("not running; about {} of CPU time left", duration(left)),
        _ => format!("{} going; about {} of CPU time left", counted(running, "run"), duration(left)),
    };
    say(format!("{}: {state}", it.sweep))?;
    for (name, it) in [("trials", trials), ("searches", searches)].into_iter().filter(|(_, it)| it.total > 0)
    {
        let counts =
            format!("{} ok, {} diverged, {} failed, {} pending", it.ok, it.diverged, it.failed, it.pending);
        say(format!("  {name:9} {} of {} done: {counts}", it.done(), it.total))?;
    }
    if outdated > 0 {
        say(format!(
            "  {:9} {} of an earlier version, which `run` computes anew",
            "outdated",
            counted(outdated, "trial")
        ))?;
    }
    if it.damaged_records > 0 {
        say(format!("  {:9} {}, passed over", "journal", counted(it.damaged_records, "damaged record")))?;
    }
    let mut failures = it.failures.iter().take(FAILURES_SHOWN);
    failures.try_for_each(|Failure { job, message, .. }| say(format!("  {:9} {job}: {message}", "failed")))
}
