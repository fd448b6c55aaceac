//! `physweep report`: tables, figures and the page, from the Parquet files.

use std::path::PathBuf;

use physweep_compute::Registry;

use crate::Error;
use crate::cli::reporter::with_terminal;

/// Build tables, figures and report.html from a folder's Parquet files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  physweep report results/table1")]
pub struct Args {
    /// A results folder, or a copy of its Parquet files
    dir: PathBuf,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    with_terminal(registry, |context| crate::report(&args.dir, context)).map(drop)
}
