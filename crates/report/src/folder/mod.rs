//! Replaces files in a results folder, so that nobody meets half a file or a mix of two runs, and
//! nothing of the user's is lost.

mod manifest;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use manifest::Manifest;
use physweep_tables::Staging;

use crate::error::{At, Error, Result};
use crate::store;

const LOCK: &str = ".report.lock";

/// A results folder that other runs wait for. The lock dies with the process.
pub struct LockedFolder {
    dir: PathBuf,
    /// Some cluster file systems have no locks, or only within a node. Readers notice a mix there.
    _lock: Option<File>,
}

/// A file of the report whose place a file of the user's has taken.
#[derive(Debug, PartialEq)]
pub struct Displaced {
    pub theirs: PathBuf,
    /// Where the report's file is instead, unless that place is taken too.
    pub ours: Option<PathBuf>,
}

impl LockedFolder {
    pub fn hold(dir: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(dir.join(LOCK)).writing(dir)?;
        Ok(Self { dir: dir.into(), _lock: file.lock().ok().map(|()| file) })
    }

    /// Waits for any writer. It creates nothing, so the folder may be read-only or no results folder.
    pub fn hold_to_read(dir: &Path) -> Self {
        let lock = File::open(dir.join(LOCK)).ok().filter(|file| file.lock_shared().is_ok());
        Self { dir: dir.into(), _lock: lock }
    }

    /// Moves in the Parquet tables that `fill` writes to an empty folder. If they hold other results than
    /// the present ones, those and their report go first, so that a kill leaves no two runs side by side.
    pub fn replace_tables(&self, same_results: bool, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let staging = Staging::new(&self.dir).writing(&self.dir)?;
        fill(staging.path())?;
        let is_new = |table: &str| store::path(staging.path(), table).exists();
        let mut obsolete = Vec::new();
        for table in store::TABLES {
            let path = store::path(&self.dir, table);
            match path.symlink_metadata().is_ok().then(|| store::is_ours(&path)) {
                Some(false) if is_new(table) => return Err(Error::InTheWay { path }),
                Some(true) if !(same_results && is_new(table)) => obsolete.push(path),
                _ => {}
            }
        }
        if !same_results {
            self.replace_report(&[])?;
        }
        obsolete.iter().try_for_each(|path| remove(path).writing(path))?;
        // The first table tells other commands that the folder has tables, so it is removed first and moved
        // in last.
        for table in store::TABLES.into_iter().rev().filter(|table| is_new(table)) {
            let path = store::path(&self.dir, table);
            fs::rename(store::path(staging.path(), table), &path).writing(&path)?;
        }
        Ok(())
    }

    /// Makes `files`, each a path and its bytes, the whole report. The first of them moves in last.
    pub fn replace_report(&self, files: &[(String, Vec<u8>)]) -> Result<Vec<Displaced>> {
        let earlier = Manifest::read(&self.dir);
        if files.is_empty() && earlier.is_empty() {
            return Ok(Vec::new());
        }
        let staging = Staging::new(&self.dir).writing(&self.dir)?;
        let (mut manifest, mut displaced) = (Manifest::default(), Vec::new());
        for (name, bytes) in files {
            let is_free = |name: &String| {
                let path = self.dir.join(name);
                match path.symlink_metadata() {
                    Ok(_) => earlier.has(name) || fs::read(&path).is_ok_and(|found| found == *bytes),
                    Err(error) => error.kind() == io::ErrorKind::NotFound,
                }
            };
            let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
            let place = [name.clone(), format!("{stem}.physweep.{extension}")].into_iter().find(is_free);
            if place.as_ref() != Some(name) {
                let ours = place.as_ref().map(|place| self.dir.join(place));
                displaced.push(Displaced { theirs: self.dir.join(name), ours });
            }
            if let Some(place) = place {
                staging.write(&place, |file| file.write_all(bytes)).writing(&self.dir.join(&place))?;
                manifest.add(place, bytes);
            }
        }
        earlier.remove_files_not_in(&manifest, &self.dir).writing(&self.dir)?;
        // The manifest moves in first, so that a kill leaves no file that it does not name.
        manifest.write(&staging, &self.dir).writing(&self.dir)?;
        for name in manifest.names().rev() {
            let path = self.dir.join(name);
            staging.move_to(name, &path).writing(&path)?;
        }
        Ok(displaced)
    }
}

/// A run on another node may have removed the file already.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
