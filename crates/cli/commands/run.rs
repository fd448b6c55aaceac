//! `physweep run`: compute what is missing, then write the tables and the report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use physweep_compute::Registry;
use physweep_sweep::journal::Ledger;
use physweep_sweep::work::{Shard, Work};
use physweep_sweep::{Error, Folder, Sweep, SweepText, limits};

use crate::progress::Progress;
use crate::signals;
use crate::terminal::note;

/// Run what is missing of a sweep, write its tables and report, and print the table
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "SWEEP")]
    sweeps: Vec<PathBuf>,
    #[arg(long)]
    out: Option<PathBuf>,
    #[arg(long)]
    threads: Option<usize>,
    #[arg(long)]
    no_report: bool,
    #[arg(long)]
    shard: Option<Shard>,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    signals::watch("Stopped. What had finished is kept: run the same command again to go on.")?;
    for path in &args.sweeps {
        let sweep = Arc::new(Sweep::new(SweepText::read(path)?, registry)?);
        let out = match &args.out {
            Some(out) if args.sweeps.len() == 1 => out.clone(),
            out => out.as_deref().unwrap_or(Path::new("results")).join(&sweep.text.name),
        };
        let mut folder = Folder::at(&out)?;
        let _turn =
            args.shard.is_none().then(|| folder.take_turn(|| note("waiting for another run"))).transpose()?;
        folder.keep(&sweep)?;
        let mut ledger = Ledger::read(&folder.journal(), &sweep)?;
        let jobs = ledger
            .missing(args.shard.map_or_else(|| (0..sweep.jobs.len()).collect(), |it| it.jobs(&sweep.jobs)));
        let threads = sweep.threads_that_fit(args.threads.unwrap_or_else(limits::default_threads));
        let work = Work { sweep: &sweep, jobs: &jobs, threads, stop: &signals::STOP };
        let mut progress = Progress::new(&work);
        work.record(&folder.journal(), &mut ledger, |event| progress.show(event))?;
        drop(progress);
        if args.shard.is_none() {
            crate::tables::write(physweep_sweep::gather(&sweep, ledger), &out)?;
        }
    }
    Ok(())
}
