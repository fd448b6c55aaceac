//! The journal's files. Each has one writer, which only appends, so no reader needs a lock.

use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::record::{END, Record};
use crate::Error;

const EXTENSION: &str = "log";
/// A killed process loses nothing that it wrote. A power cut loses at most this much.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// A folder of append-only files, which together hold every job ever finished.
pub struct Journal {
    folder: PathBuf,
}

impl Journal {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The paths of the journal's files, oldest first.
    fn files(&self) -> Result<Vec<PathBuf>, Error> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(Error::at(&self.folder))?,
        };
        let paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>();
        let mut paths = paths.map_err(Error::at(&self.folder))?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        paths.sort();
        Ok(paths)
    }

    /// Visits every whole record with its bytes, and counts the damaged ones.
    pub(crate) fn read(
        &self,
        mut visit: impl FnMut(Record, &[u8]) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let (mut damaged, mut bytes) = (0, Vec::new());
        for path in self.files()? {
            let mut file = BufReader::with_capacity(1 << 16, File::open(&path).map_err(Error::at(&path))?);
            loop {
                bytes.clear();
                file.read_until(END, &mut bytes).map_err(Error::at(&path))?;
                // A last record without its end was cut off, or is still being written.
                let Some(frame) = bytes.strip_suffix(&[END]) else { break };
                match Record::decode(frame) {
                    Some(record) => visit(record, frame)?,
                    None => damaged += usize::from(!frame.is_empty()),
                }
            }
        }
        Ok(damaged)
    }

    /// How many processes are writing, where the file system can tell.
    pub fn writers(&self) -> Result<usize, Error> {
        let is_locked = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        Ok(self.files()?.iter().filter(|path| File::open(path).is_ok_and(is_locked)).count())
    }

    /// Starts a file that no other process will ever write.
    pub(crate) fn writer(&self) -> Result<Writer, Error> {
        fs::create_dir_all(&self.folder).map_err(Error::at(&self.folder))?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let (file, path) = tempfile::Builder::new()
            .prefix(&format!("{now:014}-"))
            .suffix(&format!(".{EXTENSION}"))
            .make_in(&self.folder, |path| File::create_new(path))
            .and_then(|file| Ok(file.keep()?))
            .map_err(Error::at(&self.folder))?;
        // The lock only lets `status` see that a run is going, so a file system without locks will do.
        // On Windows it would also keep readers out.
        if cfg!(unix) {
            let _ = file.lock();
        }
        Ok(Writer { file: BufWriter::with_capacity(1 << 16, file), path, unsynced_since: None })
    }
}

pub(crate) struct Writer {
    file: BufWriter<File>,
    path: PathBuf,
    unsynced_since: Option<Instant>,
}

impl Writer {
    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        self.append_bytes(&record.encode())
    }

    /// Copies a record as [`Journal::read`] gave it, with any fields that this version does not know.
    pub fn append_bytes(&mut self, frame: &[u8]) -> Result<(), Error> {
        self.unsynced_since.get_or_insert_with(Instant::now);
        self.file.write_all(frame).and_then(|()| self.file.write_all(&[END])).map_err(Error::at(&self.path))
    }

    /// Hands what was appended to the system, and now and then to the disk.
    pub fn flush(&mut self) -> Result<(), Error> {
        match self.unsynced_since {
            Some(since) if since.elapsed() > SYNC_EVERY => self.sync(),
            _ => self.file.flush().map_err(Error::at(&self.path)),
        }
    }

    pub fn sync(&mut self) -> Result<(), Error> {
        self.unsynced_since = None;
        self.file.flush().and_then(|()| self.file.get_ref().sync_data()).map_err(Error::at(&self.path))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Runs that are stopped before their first result should not leave a file each.
        if self.file.flush().is_ok() && is_empty(&self.path) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn is_empty(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0)
}
