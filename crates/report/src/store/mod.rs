//! The Parquet tables of a results folder.

mod about;
mod checksum;
mod details;
mod explanations;
mod main_tables;
mod reader;
mod scoring;
mod writer;

use std::path::{Path, PathBuf};

pub use about::SweepMetadata;
use physweep_records::Results;
pub use reader::{Row, TableSet, is_ours};

use crate::Result;

/// `predictions` is written only on request. Folders of earlier versions lack some others.
pub const TABLES: [&str; 13] = [
    "trials",
    "scores",
    "summary",
    "blocks",
    "parameters",
    "predictions",
    "explanations",
    "curves",
    "edges",
    "search",
    "samples",
    "fields",
    "timings",
];

pub fn path(dir: &Path, table: &str) -> PathBuf {
    dir.join(format!("{table}.parquet"))
}

pub fn write(results: &Results, about: &SweepMetadata, dir: &Path) -> Result<()> {
    let out = writer::Destination { dir, about: &about.to_json() };
    main_tables::write(results, out)?;
    explanations::write(results, out)?;
    details::write(results, out)
}
