//! Records → Parquet → statistics → tables, figures and HTML.

mod error;
mod folder;
mod grid;
mod number;
mod stats;
mod store;
mod study;
mod table;

use std::path::Path;

use physweep_records::Results;

pub use error::{Error, Result};
use folder::Folder;
use study::Study;

/// Replaces the Parquet tables in `dir` with those of `results`.
pub fn write_tables(results: &Results, dir: &Path) -> Result<()> {
    let folder = Folder::hold(dir)?;
    folder.replace(|staging| store::write(results, staging))
}

/// The methods' errors as plain text, from the Parquet tables in `dir`.
pub fn terminal_table(dir: &Path) -> Result<String> {
    let _folder = Folder::hold_to_read(dir);
    Ok(table::terminal(&Study::read(dir)?))
}
