//! A sweep's results for readers. [`write_tables`] stores them as Parquet files, and [`build`] makes
//! tables, figures and an HTML page from those files alone.
//!
//! ```
//! # let repository = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
//! // A results folder of an earlier version, which the tests keep.
//! let folder = repository.join("tests/cli/format-1");
//! let table = physweep_report::terminal_table(&folder)?;
//! assert!(table.contains("physics_nas"));
//! # Ok::<(), physweep_report::Error>(())
//! ```

mod answer;
mod draw;
mod error;
mod figure;
mod folder;
mod grid;
mod number;
mod page;
mod question;
mod render;
mod store;
mod study;
mod table;

use std::path::{Path, PathBuf};

use error::At;
pub use error::{Error, Result};
pub use folder::Displaced;
use folder::LockedFolder;
pub use number::counted;
use physweep_records::{Axis, Explanation, ReportOptions, Results};
use physweep_stats as stats;
use store::{SweepMetadata, TableSet};
use study::{Details, Study};

const PAGE: &str = "report.html";

/// What [`build`] wrote.
#[derive(Debug)]
pub struct Report {
    /// `None` where files of the user's have taken both of the page's names.
    pub page: Option<PathBuf>,
    pub displaced: Vec<Displaced>,
    /// What [`terminal_table`] gives, under the options of this report.
    pub summary: String,
}

/// Replaces the Parquet tables in `dir` with those of `results`. A report of other results is removed.
pub fn write_tables(results: &Results, dir: &Path) -> Result<()> {
    let folder = LockedFolder::hold(dir)?;
    let about = SweepMetadata::of(results);
    let same_results = TableSet::open(dir).is_ok_and(|(_, earlier)| earlier == about);
    folder.replace_tables(same_results, |staging| store::write(results, &about, staging))
}

/// The methods' errors and the report's first answer as plain text, from the Parquet tables in `dir`.
pub fn terminal_table(dir: &Path) -> Result<String> {
    let _folder = LockedFolder::hold_to_read(dir);
    Ok(table::terminal(&Study::read(dir, None)?))
}

/// Replaces `tables/`, `figures/` and the page with those of the Parquet tables in `dir`.
pub fn build(dir: &Path) -> Result<Report> {
    build_with(dir, None)
}

/// The axes of the sweep whose Parquet tables are in `dir`.
pub fn axes(dir: &Path) -> Result<Vec<Axis>> {
    let _folder = LockedFolder::hold_to_read(dir);
    Ok(TableSet::open(dir)?.1.axes.0)
}

/// Like [`build`], but any `options` take the place of those that the tables hold. The tables stay as they are.
pub fn build_with(dir: &Path, options: Option<&ReportOptions>) -> Result<Report> {
    // A folder without results gets no lock file.
    axes(dir)?;
    let folder = LockedFolder::hold(dir)?;
    let study = Study::read(dir, options)?;
    let details = Details::read(&study)?;
    let displaced = folder.replace_report(&render::files(&study, &details).writing(dir)?)?;
    let page = dir.join(PAGE);
    let page = displaced.iter().find(|it| it.theirs == page).map_or(Some(page), |it| it.ours.clone());
    Ok(Report { page, displaced, summary: table::terminal(&study) })
}

/// A figure of the formula's error against each input that matters, with the learnt correction drawn
/// through it. The extension is `svg`, `png` or `pdf`, in either case; any other gives `None`.
pub fn correction_figure(explanations: &[Explanation], extension: &str) -> Option<Result<Vec<u8>>> {
    let format = draw::Format::ALL.into_iter().find(|it| it.extension().eq_ignore_ascii_case(extension))?;
    let files =
        draw::Exporter::new().files(&figure::of_model(explanations), figure::CORRECTION_TITLE, &[format]);
    Some(files.map(|mut files| files.remove(0).1).writing(Path::new("the figure")))
}
