//! `physweep run`: compute what is missing, then write the tables and the report.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_sweep::Folder;

use crate::cli::cluster::Cluster;
use crate::cli::options::{Sweeps, Tables, Threads};
use crate::cli::reporter::with_terminal;
use crate::cli::signals;
use crate::load::load;
use crate::run::run_submitted;
use crate::{Error, RunOptions, Shard};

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
    let Args { sweeps, threads: Threads { threads }, tables, shard, snapshot, cluster } = args;
    if cluster.slurm {
        return cluster.submit(load(sweeps.read()?, sweeps.out.as_deref(), registry)?, tables);
    }
    signals::watch("Stopped. Finished jobs are kept: run the same command again to go on.")?;
    let options = RunOptions { out: sweeps.out.clone(), threads, no_report: tables.no_report, shard };
    let Some((snapshot, out)) = snapshot.as_ref().zip(sweeps.out.as_ref()) else {
        return with_terminal(registry, |context| crate::run(sweeps.read()?, &options, context)).map(drop);
    };
    let folder = Folder::existing(out)?.with_snapshot(Some(snapshot))?;
    let sweep = folder.sweep(registry)?;
    if !sweep.jobs.iter().all(|job| sweep.is_current(job)) {
        return Err(Error::Input(format!(
            "{} was submitted by another version of physweep",
            snapshot.display()
        )));
    }
    with_terminal(registry, |context| run_submitted(sweep, &folder, &options, context))
}
