//! `physweep verify`: compute some finished trials again, and compare their bits.

use std::path::PathBuf;

use physweep_compute::Registry;

use crate::cli::options::{Threads, count_up_to};
use crate::cli::reporter::with_terminal;
use crate::cli::terminal::{counted, say};
use crate::{Error, Verification};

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
    let sample = if args.all { usize::MAX } else { args.sample };
    let Verification { trials, searches, outdated_trials: outdated, different } =
        with_terminal(registry, |context| crate::verify(&args.dir, sample, args.threads.threads, context))?;
    if outdated > 0 {
        say(format!(
            "{} of an earlier version cannot be replayed; `run` computes those anew",
            counted(outdated, "trial")
        ))?;
    }
    if trials == 0 {
        return say("no trial was left to verify");
    }
    let checked = format!("{} and {}", counted(trials, "trial"), counted(searches, "search"));
    different.iter().try_for_each(|job| say(format!("differs: {job}")))?;
    match different.len() {
        0 => say(format!("{checked} came out the same, to the bit")),
        count => Err(Error::Failed(format!("of {checked}, {count} did not give the stored result"))),
    }
}
