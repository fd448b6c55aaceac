//! `physweep gather`: write the tables from the journal as it stands.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_sweep::journal::Ledger;
use physweep_sweep::{Error, Folder, Sweep, gather};

use crate::cli::options::take_turn;
use crate::cli::tables::{Tables, check_complete, has_tables};
use crate::cli::terminal::note;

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
    let _turn = take_turn(&Folder::existing(&args.dir)?)?;
    // Opened again, since a run that this one waited for may have changed the sweep.
    let mut folder = Folder::existing(&args.dir)?;
    let source = Folder::existing(&args.dir)?.with_snapshot(args.snapshot.as_deref())?;
    let sweep = source.sweep(registry)?;
    folder.adopt(&source, &sweep)?;
    write_what_there_is(sweep, &folder, args.tables)?.map_or(Ok(()), Err)
}

/// Also says what is missing, if anything.
pub fn write_what_there_is(sweep: Sweep, folder: &Folder, tables: Tables) -> Result<Option<Error>, Error> {
    let ledger = Ledger::read(&folder.journal(), &sweep)?;
    let missing = check_complete(&sweep, &ledger).err();
    // Tables that were copied without their journal may be all that is left of a sweep.
    if ledger.trials.is_empty() && has_tables(folder.path()) {
        note("The journal has no trial of this sweep, so the tables are left as they are.");
        return Ok(missing);
    }
    let results = gather(&sweep, ledger);
    drop(sweep);
    tables.write(results, folder.path())?;
    Ok(missing)
}
