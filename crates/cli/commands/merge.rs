//! `physweep merge`: join the folders that shards wrote apart.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_sweep::{Error, Folder};

use super::gather::write_what_there_is;
use crate::options::take_turn;
use crate::tables::Tables;
use crate::terminal::{counted, note};

/// Join the journals of results folders, and write the tables of the first one's sweep
#[derive(clap::Args)]
#[command(after_help = "Example:\n  physweep merge results/table1 from-node-0 from-node-1")]
pub struct Args {
    /// A new or empty folder, or a results folder to add to
    out: PathBuf,

    /// Results folders, which are only read
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,

    #[command(flatten)]
    tables: Tables,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let parts = args.dirs.iter().map(|dir| Folder::existing(dir)).collect::<Result<Vec<_>, _>>()?;
    let sweep = parts[0].same_sweep(registry)?;
    let mut out = Folder::at(&args.out)?;
    for part in parts.iter().filter(|part| part.snapshot().is_ok_and(|it| !it.agrees_with(&sweep))) {
        let (part, first) = (part.path().display(), args.dirs[0].display());
        note(format!(
            "{part} ran another grid. Its results are kept, and the tables show the grid of {first}."
        ));
    }

    let _turn = take_turn(&out)?;
    out.keep(&sweep)?;
    let added = out.journal().absorb(&parts.iter().map(Folder::journal).collect::<Vec<_>>())?;
    note(format!("Added {} to {}", counted(added, "job"), args.out.display()));
    write_what_there_is(sweep, &out, args.tables)?.into_iter().for_each(note);
    Ok(())
}
