//! What can go wrong, and with which file.

use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input: a table is missing, damaged, or of a newer format.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: Cause },
    /// Bad input: a file of the user's has the name of a table.
    #[error("{} is not a table that physweep wrote; move it away, and run the command again", path.display())]
    InTheWay { path: PathBuf },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: Cause },
}

/// Adds the file to an error.
pub(crate) trait At<T> {
    fn reading(self, path: &Path) -> Result<T>;
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Cause>> At<T> for std::result::Result<T, E> {
    fn reading(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Read { path: path.into(), cause: cause.into() })
    }

    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Write { path: path.into(), cause: cause.into() })
    }
}
