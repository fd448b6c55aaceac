//! Which sweep a results folder belongs to, so that no other takes its place.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::snapshot::{SWEEP_COPY, write_if_changed};
use super::{Folder, MANIFEST, Snapshot};
use crate::{Error, Sweep, SweepText};

impl Folder {
    /// Refuses a sweep that is not the folder's own, edited or moved. Where the user `named` the
    /// folder, any sweep of the same problem may have it.
    pub fn check_owner(&self, sweep: &Sweep, named: bool) -> Result<(), Error> {
        let Some(snapshot) = &self.snapshot else { return Ok(()) };
        let (origin, own) = (self.origin(), sweep.text.path.canonicalize().ok());
        let is_copy = own.is_some() && own == self.path.join(SWEEP_COPY).canonicalize().ok();
        if is_copy || origin.is_some() && origin == own {
            return Ok(());
        }
        let rival =
            origin.and_then(|path| SweepText::read(&path).ok()).filter(|it| it.text != sweep.text.text);
        let owner = match rival {
            Some(rival) if !named => rival.path.display().to_string(),
            _ if !snapshot.studies(&sweep.plan.task, &sweep.plan.schema) => {
                "a sweep of another problem".into()
            }
            // Equal sweep files in two folders can still read different data.
            None if !named && self.origin().is_some() && !self.has_data_of(sweep) => {
                "a sweep of the same name on other data".into()
            }
            _ => return Ok(()),
        };
        Err(Error::Input(format!(
            "{} holds the results of {owner}, which {} would replace; name another folder with --out, or rename \
             the sweep file",
            self.path.display(),
            sweep.text.path.display()
        )))
    }

    /// Notes `sweep`, which was read from its own file, as the folder's current one.
    pub fn keep(&mut self, sweep: &Sweep) -> Result<(), Error> {
        self.claim()?;
        // The folder stays with the first of several equal files, for as long as that one exists.
        let is_equal = |path: &PathBuf| SweepText::read(path).is_ok_and(|it| it.text == sweep.text.text);
        let origin = self.origin().filter(is_equal).or_else(|| sweep.text.path.canonicalize().ok());
        self.replace_snapshot(Snapshot::take(sweep, &self.path, self.seen_from_here(origin))?)
    }

    /// Takes over the sweep of `other`, with the trials that it has there.
    pub fn adopt(&mut self, other: &Self, sweep: &Sweep) -> Result<(), Error> {
        self.claim()?;
        self.replace_snapshot(other.snapshot()?.moved(
            sweep,
            &self.path,
            self.seen_from_here(other.origin()),
        )?)
    }

    /// Whether two folders hold the same simulated task, or the same task on some of the same data.
    pub fn is_related(&self, own: &Sweep, other: &Self, theirs: &Sweep) -> bool {
        let sources = |sweep: &Sweep| sweep.configs.iter().map(|it| it.source.ids[0]).collect::<HashSet<_>>();
        let snapshots = self.snapshot.as_ref().zip(other.snapshot.as_ref());
        own.plan.task == theirs.plan.task
            && (own.files.is_empty() && theirs.files.is_empty()
                || !sources(own).is_disjoint(&sources(theirs))
                || own.plan.schema.outputs == theirs.plan.schema.outputs
                    && snapshots.is_some_and(|(own, theirs)| own.shares_a_file_with(theirs)))
    }

    fn has_data_of(&self, sweep: &Sweep) -> bool {
        let (Some(origin), SweepText { path, .. }) = (self.origin(), &sweep.text) else { return false };
        let beside = |file: &Path, written: &str| fs::read(file.with_file_name("").join(written)).ok();
        sweep.files.iter().all(|written| beside(&origin, written) == beside(path, written))
    }

    fn replace_snapshot(&mut self, snapshot: Snapshot) -> Result<(), Error> {
        // The folder's copy of the sweep file is not replaced once the user has edited it.
        let (copy, earlier) = (self.path.join(SWEEP_COPY), read_text_of(&self.path.join(MANIFEST)));
        if !copy.exists() || fs::read_to_string(&copy).is_ok_and(|found| Some(found) == earlier) {
            write_if_changed(&copy, &snapshot.sweep)?;
        }
        snapshot.write(&self.path.join(MANIFEST))?;
        self.snapshot = Some(snapshot);
        Ok(())
    }

    /// The sweep file that the results came from, if it is still there.
    fn origin(&self) -> Option<PathBuf> {
        self.path.join(self.snapshot.as_ref()?.origin.as_ref()?).canonicalize().ok()
    }

    /// A relative path, so that a project can be moved or copied with its results.
    fn seen_from_here(&self, path: Option<PathBuf>) -> Option<PathBuf> {
        pathdiff::diff_paths(path?, self.path.canonicalize().ok()?)
    }
}

fn read_text_of(manifest: &Path) -> Option<String> {
    Some(Snapshot::read(manifest).ok()??.sweep)
}
