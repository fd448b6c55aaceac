//! `physweep run`: compute what is missing, then write the tables and the report.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_records::{Phase, Status};
use physweep_sweep::work::{self, Assignment, Shard};
use physweep_sweep::{Error, Folder, Sweep, gather};

use crate::cli::cluster::Cluster;
use crate::cli::options::{Sweeps, Threads, take_turn};
use crate::cli::progress::Progress;
use crate::cli::signals;
use crate::cli::tables::{Tables, check_complete};
use crate::cli::terminal::{counted, note};

const EXAMPLES: &str = "Examples:
  physweep run sweeps/quick.toml
  physweep run sweeps/paper/*.toml --threads 8
  physweep run sweep.toml --shard 0/4        one of four parts; a plain run then gathers them
  physweep run sweep.toml --slurm --shards 50 --time 2:00:00 --wait";

/// Run what is missing of a sweep, write its tables and its report, and print the table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    sweeps: Sweeps,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    tables: Tables,

    /// Run only part I of N, counted from 0, and write no tables
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// For submitted jobs: the sweep as it was at submission, in place of a sweep file
    #[arg(long, hide = true, requires = "shard", requires = "out")]
    snapshot: Option<PathBuf>,

    #[command(flatten)]
    cluster: Cluster,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    if args.cluster.slurm {
        return args.cluster.submit(args.sweeps.load(registry)?, args.tables);
    }
    signals::watch("Stopped. Finished jobs are kept: run the same command again to go on.")?;
    let (mut assignments, mut folders) = (Vec::new(), Vec::new());
    let sweeps = args.load(registry)?;
    sweeps.iter().try_for_each(|(sweep, it)| sweep.check_missing_jobs_fit(&it.journal(), args.shard))?;
    for (sweep, mut folder) in sweeps {
        let turn = args.shard.is_none().then(|| take_turn(&folder)).transpose()?;
        if args.snapshot.is_none() {
            folder.keep(&sweep)?;
        }
        assignments.push(Assignment::missing(sweep, folder.journal(), args.shard)?);
        folders.push((folder, turn));
    }

    let threads = assignments.iter().map(|it| args.threads.for_sweep(&it.sweep)).min().unwrap_or(1);
    assignments.iter().for_each(|assignment| announce(assignment, threads));
    let mut progress = Progress::new(&assignments, threads);
    let worked = work::record(&mut assignments, threads, &signals::STOP, |event| progress.show(event));
    drop(progress);
    // After a run of failures, the tables still show what was done and what went wrong.
    if let Err(error @ (Error::Interrupted | Error::Io { .. })) = worked {
        return Err(error);
    }
    if args.shard.is_some() {
        return worked.and(assignments.iter().try_for_each(check_shard));
    }

    let mut outcome = worked;
    for (Assignment { sweep, ledger, .. }, (folder, _turn)) in assignments.into_iter().zip(folders) {
        outcome = outcome.and(check_complete(&sweep, &ledger));
        let results = gather(&sweep, ledger);
        drop(sweep);
        args.tables.write(results, folder.path())?;
    }
    outcome
}

impl Args {
    fn load(&self, registry: &Registry) -> Result<Vec<(Sweep, Folder)>, Error> {
        let (Some(snapshot), Some(out)) = (&self.snapshot, &self.sweeps.out) else {
            return self.sweeps.load(registry);
        };
        let folder = Folder::existing(out)?.with_snapshot(Some(snapshot))?;
        let sweep = folder.sweep(registry)?;
        if !sweep.jobs.iter().all(|job| sweep.is_current(job)) {
            return Err(Error::Input(format!(
                "{} was submitted by another version of physweep",
                snapshot.display()
            )));
        }
        Ok(vec![(sweep, folder)])
    }
}

fn announce(assignment: &Assignment, threads: usize) {
    let Assignment { sweep, ledger, jobs, .. } = assignment;
    for (file, rows) in sweep.rows_read() {
        note(format!("{}: read {} of {file}", sweep.plan.sweep, counted(rows, "row")));
    }
    if ledger.damaged > 0 {
        note(format!(
            "{}: passing over {} in the journal",
            sweep.plan.sweep,
            counted(ledger.damaged, "damaged record")
        ));
    }
    let [trials, searches] = [Phase::Train, Phase::Search].map(|phase| assignment.count(phase));
    let tally = ledger.tally(sweep, Phase::Train);
    let work = match (jobs.len(), searches) {
        (0, _) => "nothing to run".into(),
        (_, 0) => format!("running {} on {}", counted(trials, "trial"), counted(threads, "thread")),
        _ => format!(
            "running {} and {} on {}",
            counted(trials, "trial"),
            counted(searches, "search"),
            counted(threads, "thread")
        ),
    };
    note(format!("{}: {} of {} done; {work}", sweep.plan.sweep, tally.done(), counted(tally.total, "trial")));
}

/// A shard answers only for its own jobs.
fn check_shard(Assignment { sweep, ledger, jobs, .. }: &Assignment) -> Result<(), Error> {
    let Some(&failed) = jobs.iter().find(|&&job| ledger.statuses[job] == Status::Failed) else {
        return Ok(());
    };
    let job = &sweep.jobs[failed];
    Err(Error::Failed(format!(
        "{} failed: {}",
        sweep.describe(job),
        ledger.message(job.id).unwrap_or_default()
    )))
}
