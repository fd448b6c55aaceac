//! Replaces files in a results folder, so that nobody meets half a file or a mix of two runs.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{At, Result};

const LOCK: &str = ".report.lock";
const STAGING: &str = ".staging-";

/// A results folder that other runs wait for. The lock dies with the process.
pub struct Folder {
    dir: PathBuf,
    /// Some cluster file systems have no locks. Each file is still replaced atomically there.
    lock: Option<File>,
}

impl Folder {
    pub fn hold(dir: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(dir.join(LOCK)).writing(dir)?;
        Ok(Self { dir: dir.into(), lock: file.lock().ok().map(|()| file) })
    }

    /// Waits for any writer. It creates nothing, so the folder may be read-only or no results folder.
    pub fn hold_to_read(dir: &Path) -> Self {
        Self {
            dir: dir.into(),
            lock: File::open(dir.join(LOCK)).ok().filter(|file| file.lock_shared().is_ok()),
        }
    }

    /// Moves in what `fill` wrote to an empty folder, once it has written all of it.
    pub fn replace(&self, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        self.remove_abandoned().writing(&self.dir)?;
        let staging = tempfile::Builder::new().prefix(STAGING).tempdir_in(&self.dir).writing(&self.dir)?;
        fill(staging.path())?;
        move_in(staging.path(), &self.dir).writing(&self.dir)
    }

    /// Clears up after killed runs. Without the lock, a staging folder may be a live run's.
    fn remove_abandoned(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.dir)? {
            let entry = entry?;
            if self.lock.is_some() && entry.file_name().to_string_lossy().starts_with(STAGING) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }
}

fn move_in(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let target = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            fs::create_dir_all(&target)?;
            move_in(&entry.path(), &target)?;
        } else {
            fs::rename(entry.path(), target)?;
        }
    }
    Ok(())
}
