//! Joins results folders that shards wrote apart.

use std::path::{Path, PathBuf};

use physweep_report::counted;
use physweep_sweep::{Folder, Sweep};

use crate::report::write_finished;
use crate::{Context, Error, Event};

/// Copies the journals of `sources` into `destination`, and writes the tables of the first source's
/// sweep. A destination that has a sweep keeps it, unless the first source's has all of its trials.
pub fn merge(
    destination: &Path,
    sources: &[PathBuf],
    no_report: bool,
    context: &mut Context,
) -> Result<(), Error> {
    let parts = sources.iter().map(|source| Folder::existing(source)).collect::<Result<Vec<_>, _>>()?;
    if parts.is_empty() {
        return Err(Error::Input("there is no folder to merge".into()));
    }
    let registry = context.registry;
    let first = parts[0].sweep(registry)?;
    let mut out = Folder::at(destination)?;
    let earlier = out.snapshot().is_ok().then(|| out.sweep(registry)).transpose()?;
    let check_related = |folder: &Folder, sweep: &Sweep| {
        if folder.is_related(sweep, &parts[0], &first) {
            return Ok(());
        }
        let (other, first) = (folder.path().display(), sources[0].display());
        Err(Error::Input(format!(
            "{other} and {first} hold different problems, with no task and data in common"
        )))
    };
    earlier.iter().try_for_each(|earlier| check_related(&out, earlier))?;
    let own = earlier.filter(|earlier| !first.covers(earlier));
    let (shown, shown_folder) = own.as_ref().map_or((&first, sources[0].as_path()), |own| (own, destination));
    for part in &parts {
        let sweep = part.sweep(registry)?;
        check_related(part, &sweep)?;
        if sweep.fingerprint() != shown.fingerprint() {
            let (part, shown) = (part.path().display(), shown_folder.display());
            context.emit(Event::Note(&format!(
                "{part} ran another grid or version. Its results are kept, and the tables show those of {shown}."
)));
        }
    }
    let _lock = context.lock(&out)?;
    if own.is_none() {
        out.adopt(&parts[0], &first)?;
    }
    let added = out.journal().absorb(&parts.iter().map(Folder::journal).collect::<Vec<_>>())?;
    context.emit(Event::Note(&format!("Added {} to {}", counted(added, "job"), destination.display())));
    let missing = write_finished(own.unwrap_or(first), &out, no_report, context)?;
    missing.iter().for_each(|missing| context.emit(Event::Note(&missing.to_string())));
    Ok(())
}
