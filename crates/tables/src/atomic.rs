//! Atomic replacement: files are completed in a temporary folder and then renamed into place, so
//! that a reader, or a kill, meets the old file or the new one and never a part.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use physweep_records::Error;
use tempfile::TempDir;

const PREFIX: &str = ".staging-";
/// This file names the host that made the folder, and is locked for as long as its process lives.
const OWNER: &str = ".physweep-owner";

/// Replaces the file at `path` with what `write` writes, and creates its folder if need be.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let replace = || {
        fs::create_dir_all(folder)?;
        let staging = Staging::new(folder)?;
        staging.write("unfinished", write)?;
        staging.move_to("unfinished", path)
    };
    replace().map_err(Error::at(path))
}

/// A temporary folder beside the files' destination. It is removed when this is dropped.
pub struct Staging {
    // The file closes first, since NFS cannot remove a folder that holds an open file.
    _owner: File,
    dir: TempDir,
}

impl Staging {
    /// Also clears away the folders of killed runs.
    pub fn new(parent: &Path) -> io::Result<Self> {
        let host = gethostname::gethostname().into_encoded_bytes();
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_abandoned(&entry.path(), &host) {
                // A folder that cannot be removed does no harm.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let dir = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let mut owner = File::create(dir.path().join(OWNER))?;
        // Without a lock the folder names no host, so nobody takes it for abandoned.
        if owner.lock().is_ok() {
            owner.write_all(&host)?;
        }
        Ok(Self { _owner: owner, dir })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// Writes a file at the relative path `name`, and waits until it is on the disk.
    pub fn write(&self, name: &str, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let path = self.path().join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create(path)?;
        write(&mut file)?;
        file.sync_all()
    }

    /// Renames the finished file `name` to `destination`, replacing any file there.
    pub fn move_to(&self, name: &str, destination: &Path) -> io::Result<()> {
        destination.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(self.path().join(name), destination)
    }
}

/// A lock may not reach other nodes, so only the folder's own host can tell that its process is dead.
fn is_abandoned(dir: &Path, host: &[u8]) -> bool {
    File::options().read(true).write(true).open(dir.join(OWNER)).is_ok_and(|mut owner| {
        let mut named = Vec::new();
        owner.read_to_end(&mut named).is_ok()
            && !named.is_empty()
            && named == host
            && owner.try_lock().is_ok()
    })
}

/// Refuses a path that holds something, unless `is_replaceable` says that a command wrote it.
pub fn check_vacant(path: &Path, is_replaceable: impl FnOnce(&Path) -> bool) -> Result<(), Error> {
    if path.metadata().is_ok_and(|found| found.len() > 0) && !is_replaceable(path) {
        return Err(Error::Input(format!(
            "{} exists, and would be lost; remove it or choose another name",
            path.display()
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dead_run_of_this_host_is_cleared_away() {
        let parent = tempfile::tempdir().unwrap();
        let live = Staging::new(parent.path()).unwrap();
        let host = fs::read(live.path().join(OWNER)).unwrap();
        let others =
            [("dead", OWNER, &host[..]), ("far", OWNER, b"another node"), ("draft", "notes.txt", &host)];
        let others = others.map(|(name, file, bytes)| {
            let dir = parent.path().join(format!("{PREFIX}{name}"));
            fs::create_dir(&dir).unwrap();
            fs::write(dir.join(file), bytes).unwrap();
            dir
        });
        Staging::new(parent.path()).unwrap();
        assert_eq!((live.path().exists(), others.map(|dir| dir.exists())), (true, [false, true, true]));
    }
}
