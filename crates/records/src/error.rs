//! What can go wrong, sorted by whose fault it is.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's files or options are wrong. The message names the place and the cause.
    #[error("{0}")]
    Input(String),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// The input was valid, but the work could not be done.
    #[error("{0}")]
    Failed(String),
    /// The caller cancelled the call. Finished jobs are kept.
    #[error("cancelled")]
    Interrupted,
}

impl Error {
    /// Returns a function for `map_err` that adds the path to an I/O error.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }
}
