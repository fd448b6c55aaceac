//! `physweep report`: tables, figures and the page, from the Parquet files.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_sweep::{Error, Folder};

use super::gather::write_what_there_is;
use crate::cli::options::take_turn;
use crate::cli::tables::{self, Tables};
use crate::cli::terminal::note;

/// Build tables, figures and report.html from a folder's Parquet files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  physweep report results/table1")]
pub struct Args {
    /// A results folder, or a copy of its Parquet files
    dir: PathBuf,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    // A first run that was stopped, and shards, leave only a journal.
    if !tables::has_tables(&args.dir) {
        let folder = Folder::existing(&args.dir)?;
        let _turn = take_turn(&folder)?;
        let missing = write_what_there_is(folder.sweep(registry)?, &folder, Tables { no_report: false })?;
        missing.into_iter().for_each(note);
        return Ok(());
    }
    Folder::check_format(&args.dir)?;
    tables::report(&args.dir)
}
