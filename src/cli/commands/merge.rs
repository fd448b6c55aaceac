//! `physweep merge`: join the folders that shards wrote apart.

use std::path::PathBuf;

use physweep_compute::Registry;

use crate::Error;
use crate::cli::options::Tables;
use crate::cli::reporter::with_terminal;

/// Join the journals of results folders, and write the tables of the first one's sweep
#[derive(clap::Args)]
#[command(after_help = "Example:\n  physweep merge results/table1 from-node-0 from-node-1")]
pub struct Args {
    /// A new or empty folder, or a results folder to add to. That keeps its own sweep, unless the first DIR's has all of it
    out: PathBuf,

    /// Results folders, which are only read
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,

    #[command(flatten)]
    tables: Tables,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let Args { out, dirs, tables } = args;
    with_terminal(registry, |context| crate::merge(&out, &dirs, tables.no_report, context))
}
