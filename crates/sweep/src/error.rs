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
    #[error("{0}")]
    Failed(String),
    #[error("stopped by a signal")]
    Interrupted,
}

impl Error {
    /// For `map_err`: adds the path to the system's error.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.into(), source }
    }
}
