//! Every file of the report, as bytes.

use physweep_records::ReportOptions;
use rayon::prelude::*;

use crate::PAGE;
use crate::draw::{Exporter, Format};
use crate::error::Cause;
use crate::figure::{Context, Figure};
use crate::page;
use crate::study::{Details, Study};
use crate::table::TableSeries;

/// Up to this width a figure fits a journal's column and a phone, and needs no narrower twin.
const WIDEST_COLUMN: f64 = 100.0;

/// All the figures at one width.
pub struct Edition {
    pub millimetres: f64,
    pub folder: &'static str,
    /// The formats that are written to the folder.
    pub formats: &'static [Format],
    pub figures: Vec<Figure>,
}

/// Each file's path and bytes. The page is the first.
pub fn files(study: &Study, details: &Details) -> Result<Vec<(String, Vec<u8>)>, Cause> {
    let edition = |millimetres, folder, formats| Edition {
        millimetres,
        folder,
        formats,
        figures: Context::new(study, details, millimetres).figures(),
    };
    let width = study.about.report.width.unwrap_or(ReportOptions::TWO_COLUMNS);
    let (main, narrow) = rayon::join(
        || edition(width, "figures", &Format::ALL[..]),
        || {
            (width > WIDEST_COLUMN)
                .then(|| edition(ReportOptions::ONE_COLUMN, "figures/one-column", &[Format::Pdf]))
        },
    );
    let editions: Vec<Edition> = [main].into_iter().chain(narrow).collect();
    let tables = TableSeries::all(study, details)?;

    let table_files = tables.iter().flat_map(TableSeries::files);
    let mut files: Vec<_> = table_files.map(|(name, bytes)| (format!("tables/{name}"), bytes)).collect();
    files.extend(figure_files(&editions)?);
    let page = page::page(&Context::new(study, details, width), &tables, &editions, &files)?;
    files.insert(0, (PAGE.into(), page.into()));
    Ok(files)
}

fn figure_files(editions: &[Edition]) -> Result<Vec<(String, Vec<u8>)>, Cause> {
    let figures =
        editions.iter().flat_map(|edition| edition.figures.iter().map(move |figure| (edition, figure)));
    let sheets =
        figures.flat_map(|(edition, figure)| (0..figure.sheets.len()).map(move |at| (edition, figure, at)));
    let exporter = Exporter::new();
    let export = |(edition, figure, at): (&Edition, &Figure, usize)| {
        let files = exporter.files(&figure.sheets[at], &figure.title, edition.formats)?;
        let path = |format: Format| format!("{}/{}.{}", edition.folder, figure.stem(at), format.extension());
        Ok(files.into_iter().map(|(format, bytes)| (path(format), bytes)).collect::<Vec<_>>())
    };
    let files: Result<Vec<_>, Cause> =
        sheets.collect::<Vec<_>>().into_par_iter().with_max_len(1).map(export).collect();
    Ok(files?.into_iter().flatten().collect())
}
