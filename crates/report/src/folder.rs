//! Replaces files in a results folder, so that nobody meets half a file or a mix of two runs.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::error::{At, Result};

const LOCK: &str = ".report.lock";
/// The files of the last report, a path a line. Whatever else users keep among them is theirs.
const LIST: &str = ".report.files";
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

    /// Makes `files`, each a path and its bytes, the whole report.
    pub fn replace_report(&self, files: &[(String, Vec<u8>)]) -> Result<()> {
        let list = self.dir.join(LIST);
        let earlier = fs::read_to_string(&list).unwrap_or_default();
        if files.is_empty() && earlier.is_empty() {
            return Ok(());
        }
        self.replace(|staging| {
            for (name, bytes) in files {
                write(&staging.join(name), bytes).writing(&self.dir.join(name))?;
            }
            let inside =
                |name: &&str| Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
            for stale in
                earlier.lines().filter(inside).filter(|name| files.iter().all(|file| file.0 != *name))
            {
                let stale = self.dir.join(stale);
                if stale.is_file() {
                    fs::remove_file(&stale).writing(&stale)?;
                }
            }
            // The list moves in first, so that a kill leaves no file that it does not name.
            let names: String = files.iter().map(|file| format!("{}\n", file.0)).collect();
            write(&staging.join(LIST), names.as_bytes())
                .and_then(|()| fs::rename(staging.join(LIST), &list))
                .writing(&list)
        })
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

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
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
