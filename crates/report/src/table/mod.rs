//! One table builder, and a small dialect for each format.

mod builder;
mod csv;
mod fitted;
mod further;
mod latex;
mod layout;
mod markdown;
mod measure;
mod terminal;

pub use builder::Table;
pub use layout::usual_axes;
pub use measure::{Entry, Measure};
pub use terminal::terminal;

use crate::error::Cause;
use crate::study::Study;

/// The most tables that are written for one measure. Its CSV file still has every cell.
pub const MOST_TABLES: usize = 64;

/// A measure's files: their names and bytes.
pub fn files<'a>(study: &'a Study, measure: &Measure<'a>) -> Result<Vec<(String, Vec<u8>)>, Cause> {
    let name = &measure.name;
    let tables: Vec<Table> = measure.tables(study).take(MOST_TABLES).collect();
    let mut files = vec![
        (format!("{name}.csv"), csv::csv(study, measure)?),
        (format!("{name}.md"), tables.iter().map(markdown::markdown).collect::<Vec<_>>().join("\n").into()),
    ];
    for (index, table) in tables.iter().enumerate() {
        files.push((crate::number::numbered(name, index, tables.len()) + ".tex", latex::latex(table).into()));
    }
    Ok(files)
}
