//! `physweep status`: how far a sweep is, from its journal.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_records::Phase;
use physweep_sweep::work::Assignment;
use physweep_sweep::{Error, Folder};
use serde_json::json;

use crate::cli::terminal::{counted, duration, say};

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
    let folder = Folder::existing(&args.dir)?;
    let missing = Assignment::missing(folder.sweep(registry)?, folder.journal(), None)?;
    let Assignment { sweep, ledger, journal, jobs } = &missing;
    let [trials, searches] = [Phase::Train, Phase::Search].map(|phase| ledger.tally(sweep, phase));
    let (running, (left, _)) = (journal.writers()?, missing.estimate(1));

    let outdated = ledger.outdated(sweep);
    if args.json {
        let failure =
            |(job, cause)| json!({ "job": sweep.describe(job), "id": job.id.to_string(), "message": cause });
        let status = json!({
            "sweep": sweep.plan.sweep,
            "task": sweep.plan.task,
            "complete": jobs.is_empty(),
            "running": running,
            "trials": trials,
            "searches": searches,
            "outdated_trials": outdated,
            "cpu_seconds_left": left,
            "damaged_records": ledger.damaged,
            "failures": ledger.failures(sweep).map(failure).collect::<Vec<_>>(),
        });
        return say(format!("{status:#}"));
    }

    let state = match running {
        _ if jobs.is_empty() => "complete".into(),
        0 => format!("not running; about {} of CPU time left", duration(left)),
        _ => format!("{} going; about {} of CPU time left", counted(running, "run"), duration(left)),
    };
    say(format!("{}: {state}", sweep.plan.sweep))?;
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
    if ledger.damaged > 0 {
        say(format!("  {:9} {}, passed over", "journal", counted(ledger.damaged, "damaged record")))?;
    }
    let mut failures = ledger.failures(sweep).take(FAILURES_SHOWN);
    failures.try_for_each(|(job, cause)| say(format!("  {:9} {}: {cause}", "failed", sweep.describe(job))))
}
