//! Writes a table where `--out` says, and never over a file of another kind.

use std::io::{self, Write};
use std::path::Path;

use physweep_sweep::Error;
use physweep_tables::Format;
pub use physweep_tables::check_vacant;
use physweep_tables::write_atomically;

use crate::cli::terminal::write_out;

/// A file in the format that its extension names, or else CSV on standard output.
#[derive(Clone, Copy)]
pub struct TableOut<'a>(Option<&'a Path>, Format);

impl<'a> TableOut<'a> {
    pub fn new(path: Option<&'a Path>) -> Result<Self, Error> {
        let unknown =
            |path: &Path| Error::Input(format!("{} must end in .csv, .tsv or .parquet", path.display()));
        let format = path.map(|path| Format::of(path).ok_or_else(|| unknown(path))).transpose()?;
        Ok(Self(path, format.unwrap_or(Format::CSV)))
    }

    pub fn write(
        self,
        write: impl FnOnce(&mut (dyn Write + Send), Format) -> io::Result<()>,
    ) -> Result<(), Error> {
        match self {
            Self(Some(path), format) => write_atomically(path, |file| write(file, format)),
            Self(None, format) => write_out(|out| write(out, format)),
        }
    }
}
