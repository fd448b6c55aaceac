//! Checks sweeps, and finds the results folder of each.

use std::path::Path;

use physweep_compute::Registry;
use physweep_sweep::{Folder, Sweep, limits};

use crate::{Error, SweepText};

/// Checks every sweep and every folder, and writes nothing. They come in the order of their names,
/// so that two runs cannot each hold a folder for which the other waits.
pub(crate) fn load(
    texts: impl IntoIterator<Item = SweepText>,
    out: Option<&Path>,
    registry: &Registry,
) -> Result<Vec<(Sweep, Folder)>, Error> {
    let mut texts: Vec<_> = texts.into_iter().collect();
    texts.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some([a, b]) = texts.array_windows().find(|[a, b]| a.name == b.name) {
        let (a, b) = (a.path.display(), b.path.display());
        return Err(Error::Input(format!("{a} and {b} would share a results folder; rename one")));
    }
    let named = out.filter(|_| texts.len() == 1);
    let load = |text: SweepText| {
        let folder = named.map_or_else(|| out.unwrap_or(Path::new("results")).join(&text.name), Into::into);
        let (sweep, folder) = (Sweep::new(text, registry)?, Folder::at(&folder)?);
        folder.check_owner(&sweep, named.is_some())?;
        Ok((sweep, folder))
    };
    texts.into_iter().map(load).collect()
}

/// As many threads as were `asked` for, or fewer if the sweep's largest jobs would not fit in memory together.
pub(crate) fn threads_for(sweep: &Sweep, asked: Option<usize>) -> usize {
    sweep.threads_that_fit(asked.unwrap_or_else(limits::default_threads).min(limits::MAX_THREADS))
}
