//! `physweep report`: tables, figures and the page, from the Parquet files.

use std::path::PathBuf;

use physweep_compute::Registry;

use crate::cli::reporter::with_terminal;
use crate::cli::terminal::say;
use crate::report::report_with;
use crate::{Error, SweepText};

/// Build tables, figures and report.html from a folder's Parquet files
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  physweep report results/table1\n  physweep report results/table1 --sweep table1.toml"
)]
pub struct Args {
    /// A results folder, or a copy of its Parquet files
    dir: PathBuf,
    /// Take names, the figures' width and the other options from this file's `[report]`, without a new run
    #[arg(long, value_name = "FILE")]
    sweep: Option<PathBuf>,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let sweep = args.sweep.as_deref().map(SweepText::read).transpose()?;
    let report = with_terminal(registry, |context| report_with(&args.dir, sweep.as_ref(), context))?;
    // Without a sweep, the summary was printed as soon as the tables were ready.
    sweep.map_or(Ok(()), |_| say(report.summary))
}
