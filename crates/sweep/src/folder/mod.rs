//! The results folder: whose it is, what sweep it holds, and who may write its tables.

mod copies;
mod owner;
mod snapshot;

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use physweep_compute::Registry;

pub(crate) use copies::keep_copy;
pub use snapshot::{FORMAT, Snapshot};

use crate::journal::Journal;
use crate::signature::Provenance;
use crate::{Error, Sweep, SweepText};

pub(crate) const MANIFEST: &str = "physweep.json";
/// Made before anything else, so it also marks a folder as ours however early a run was killed.
const LOCK: &str = ".physweep-lock";
const LOCK_POLL: Duration = Duration::from_millis(100);

pub struct Folder {
    path: PathBuf,
    snapshot: Option<Snapshot>,
}

/// An exclusive lock on a results folder. The system releases it however its process ends.
pub struct FolderLock {
    _lock: File,
}

impl Folder {
    /// A folder that is ours, empty or not there yet. It writes nothing.
    pub fn at(path: &Path) -> Result<Self, Error> {
        let refuse = |cause: &str| Err(Error::Input(format!("{} {cause}", path.display())));
        let is_empty = match fs::read_dir(path) {
            Ok(mut entries) => entries.next().is_none(),
            Err(error) if error.kind() == ErrorKind::NotFound => true,
            Err(error) if error.kind() == ErrorKind::NotADirectory => return refuse("is not a folder"),
            Err(error) => return Err(Error::at(path)(error)),
        };
        let snapshot = read_manifest(path)?;
        if !(is_empty || snapshot.is_some() || path.join(LOCK).exists()) {
            return refuse(
                "holds files that physweep did not write; for results, name a new or empty folder",
            );
        }
        Ok(Self { path: path.into(), snapshot })
    }

    /// A folder in which a sweep has been run.
    pub fn existing(path: &Path) -> Result<Self, Error> {
        if !path.join(MANIFEST).exists() {
            return Err(Error::Input(format!(
                "{} is no results folder: it has no {MANIFEST}",
                path.display()
            )));
        }
        Self::at(path)
    }

    /// Refuses a folder from a newer format, and nothing else.
    pub fn check_format(path: &Path) -> Result<(), Error> {
        read_manifest(path).map(drop)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn journal(&self) -> Journal {
        Journal::new(self.path.join("journal"))
    }

    pub fn snapshot(&self) -> Result<&Snapshot, Error> {
        let missing = || format!("{} holds no sweep: {MANIFEST} is missing or damaged", self.path.display());
        self.snapshot.as_ref().ok_or_else(|| Error::Input(missing()))
    }

    /// Makes the folder stand for the sweep in another snapshot, such as a Slurm submission's.
    pub fn with_snapshot(self, path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(self) };
        Ok(Self { snapshot: Snapshot::read(path)?, ..self })
    }

    /// The sweep that was last run here, with the trials that it had then.
    pub fn sweep(&self, registry: &Registry) -> Result<Sweep, Error> {
        let snapshot = self.snapshot()?;
        let sweep = Sweep::new(snapshot.text(&self.path)?, registry)?;
        if snapshot.fingerprint == sweep.fingerprint().to_string() {
            return Ok(sweep);
        }
        Err(Error::Input(format!(
            "{} was computed by physweep {}, and its sweep, its task or the reading of its data has changed \
             since. `report` still reads its tables, and `run` computes the changed trials anew",
            self.path.display(),
            snapshot.version
        )))
    }

    /// The same sweep as this program would run it.
    pub fn replanned(&self, registry: &Registry) -> Result<Sweep, Error> {
        let text = self.snapshot()?.text(&self.path)?;
        Sweep::new(SweepText { provenance: Provenance::ThisProgram, ..text }, registry)
    }

    /// Waits for any other run here to end, so that this one repeats none of its work. Safety does
    /// not rest on it, so a file system without locks is no error. `on_waiting` is called again and
    /// again meanwhile, and ends the wait by failing.
    pub fn lock(&self, mut on_waiting: impl FnMut() -> Result<(), Error>) -> Result<FolderLock, Error> {
        let lock = self.claim()?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            on_waiting()?;
            std::thread::sleep(LOCK_POLL);
        }
        Ok(FolderLock { _lock: lock })
    }

    fn claim(&self) -> Result<File, Error> {
        fs::create_dir_all(&self.path).map_err(Error::at(&self.path))?;
        let path = self.path.join(LOCK);
        File::options().create(true).append(true).open(&path).map_err(Error::at(&path))
    }
}

fn read_manifest(root: &Path) -> Result<Option<Snapshot>, Error> {
    let manifest = root.join(MANIFEST);
    if manifest.exists() { Snapshot::read(&manifest) } else { Ok(None) }
}
