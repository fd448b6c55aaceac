//! `physweep verify`: compute some finished trials again, and compare their bits.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_records::Phase;
use physweep_sweep::work::{self, Assignment};
use physweep_sweep::{Error, Folder};

use crate::cli::options::{Threads, count_up_to};
use crate::cli::progress::Progress;
use crate::cli::terminal::{counted, say};

/// Compute a sample of finished trials again, and compare every bit; writes nothing
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  physweep verify results/quick\n  PHYSWEEP_SIMD=baseline physweep verify results/quick --all"
)]
pub struct Args {
    /// A results folder
    dir: PathBuf,

    /// How many trials, taken from each method in turn
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = count_up_to(u32::MAX as usize))]
    sample: usize,

    /// Every finished trial
    #[arg(long, conflicts_with = "sample")]
    all: bool,

    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let folder = Folder::existing(&args.dir)?;
    let mut again = Assignment::missing(folder.sweep(registry)?, folder.journal(), None)?;
    again.jobs = work::sample(&again.sweep, &again.ledger, if args.all { usize::MAX } else { args.sample });
    let outdated = again.ledger.outdated(&again.sweep);
    if outdated > 0 {
        say(format!(
            "{} of an earlier version cannot be replayed; `run` computes those anew",
            counted(outdated, "trial")
        ))?;
    }
    if again.jobs.is_empty() && outdated > 0 {
        return say("no trial was left to verify");
    }
    if again.jobs.is_empty() {
        return Err(Error::Input(format!("{} has no finished trial to verify", args.dir.display())));
    }
    again.jobs().try_for_each(|job| again.sweep.check_trial_fits(again.sweep.trial_of(job).0))?;
    let threads = args.threads.for_sweep(&again.sweep);
    let mut progress = Progress::new(std::slice::from_ref(&again), threads);
    let different = work::verify(&again, threads, |event| progress.show(event))?;
    drop(progress);

    let checked = format!(
        "{} and {}",
        counted(again.count(Phase::Train), "trial"),
        counted(again.count(Phase::Search), "search")
    );
    different.iter().try_for_each(|job| say(format!("differs: {}", again.sweep.describe(job))))?;
    match different.len() {
        0 => say(format!("{checked} came out the same, to the bit")),
        count => Err(Error::Failed(format!("of {checked}, {count} did not give the stored result"))),
    }
}
