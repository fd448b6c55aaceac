//! `physweep merge`: join the folders that shards wrote apart.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_sweep::{Error, Folder, Sweep};

use super::gather::write_what_there_is;
use crate::cli::options::take_turn;
use crate::cli::tables::Tables;
use crate::cli::terminal::{counted, note};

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
    let parts = args.dirs.iter().map(|dir| Folder::existing(dir)).collect::<Result<Vec<_>, _>>()?;
    let first = parts[0].sweep(registry)?;
    let mut out = Folder::at(&args.out)?;
    let earlier = out.snapshot().is_ok().then(|| out.sweep(registry)).transpose()?;
    let check_related = |folder: &Folder, sweep: &Sweep| {
        if folder.is_related(sweep, &parts[0], &first) {
            return Ok(());
        }
        let (other, first) = (folder.path().display(), args.dirs[0].display());
        Err(Error::Input(format!(
            "{other} and {first} hold different problems, with no task and data in common"
        )))
    };
    earlier.iter().try_for_each(|earlier| check_related(&out, earlier))?;
    let own = earlier.filter(|earlier| !first.covers(earlier));
    let (shown, shown_folder) = own.as_ref().map_or((&first, &args.dirs[0]), |own| (own, &args.out));
    for part in &parts {
        let sweep = part.sweep(registry)?;
        check_related(part, &sweep)?;
        if sweep.fingerprint() != shown.fingerprint() {
            let (part, shown) = (part.path().display(), shown_folder.display());
            note(format!(
                "{part} ran another grid or version. Its results are kept, and the tables show those of {shown}."
            ));
        }
    }
    let _turn = take_turn(&out)?;
    if own.is_none() {
        out.adopt(&parts[0], &first)?;
    }
    let added = out.journal().absorb(&parts.iter().map(Folder::journal).collect::<Vec<_>>())?;
    note(format!("Added {} to {}", counted(added, "job"), args.out.display()));
    write_what_there_is(own.unwrap_or(first), &out, args.tables)?.into_iter().for_each(note);
    Ok(())
}
