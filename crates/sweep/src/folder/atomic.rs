//! Replacing a file so that a reader, or a kill, sees the old one or the new and never a part.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::Error;

/// How the name of a file begins while it is being written.
pub(super) const UNFINISHED: &str = ".physweep-unfinished-";

pub fn write_atomically(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<(), Error> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let replace = || {
        fs::create_dir_all(folder)?;
        // Created here, since tempfile's own files can be read by their owner alone.
        let mut file =
            tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| File::create_new(path))?;
        write(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    replace().map_err(Error::at(path))
}
