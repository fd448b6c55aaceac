//! `physweep gather`: write the tables from the journal as it stands.

use std::path::PathBuf;

use physweep_compute::Registry;

use crate::Error;
use crate::cli::options::Tables;
use crate::cli::reporter::with_terminal;
use crate::report::gather_snapshot;

/// Write the tables and the report of what is finished; runs nothing, and fails if trials are missing
#[derive(clap::Args)]
#[command(after_help = "Example, to look at a sweep that was stopped:\n  physweep gather results/table1")]
pub struct Args {
    /// A results folder
    dir: PathBuf,

    #[command(flatten)]
    tables: Tables,

    /// For submitted jobs: the sweep as it was at submission, in place of the folder's current one
    #[arg(long, hide = true)]
    snapshot: Option<PathBuf>,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let Args { dir, tables, snapshot } = args;
    with_terminal(registry, |context| gather_snapshot(&dir, snapshot.as_deref(), tables.no_report, context))
}
