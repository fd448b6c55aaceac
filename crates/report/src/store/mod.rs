//! The Parquet tables of a results folder.

mod about;
mod details;
mod main_tables;
mod reader;
mod scoring;
mod writer;

use std::path::Path;

pub use about::About;
use physweep_records::Results;
pub use reader::{Row, Source};

use crate::Result;

pub fn write(results: &Results, about: &About, dir: &Path) -> Result<()> {
    let out = writer::Destination { dir, about: &about.to_json() };
    main_tables::write(results, out)?;
    details::write(results, out)
}
