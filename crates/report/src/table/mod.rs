//! One table builder, and a small dialect for each format.

mod builder;
mod csv;
mod fitted;
mod further;
mod latex;
mod layout;
mod leaders;
mod markdown;
mod measure;
mod terminal;

use builder::MOST_ROWS;
pub use builder::Table;
pub use layout::usual_axes;
pub use measure::Entry;
use measure::Measure;
pub use terminal::terminal;

use crate::error::Cause;
use crate::number::numbered;
use crate::question::Question;
use crate::study::{Details, Study};

/// The most tables that are written for one measure. Its CSV file still has every cell.
const MOST_TABLES: usize = 64;

/// The tables of one quantity.
pub struct TableSeries<'a> {
    /// The stem of its files.
    pub name: String,
    pub title: String,
    pub question: Question,
    pub tables: Vec<Table<'a>>,
    csv: Vec<u8>,
}

impl<'a> TableSeries<'a> {
    /// Every series that the sweep has something for.
    pub fn all(study: &'a Study, details: &'a Details) -> Result<Vec<Self>, Cause> {
        let of_measure = |measure: Measure<'a>| {
            let (tables, csv) =
                (measure.tables(study).take(MOST_TABLES).collect(), csv::csv(study, &measure)?);
            Ok(Self { name: measure.name, title: measure.title, question: measure.question, tables, csv })
        };
        let measures = Measure::all(study, details).into_iter().map(of_measure);
        leaders::of(study)
            .into_iter()
            .chain(measures)
            .chain(fitted::of_levels(study, details)?.into_iter().map(Ok))
            .collect()
    }

    fn of_table(
        name: String,
        title: String,
        question: Question,
        mut table: Table<'a>,
    ) -> Result<Self, Cause> {
        let csv = csv::of_table(&table)?;
        table.rest = (table.rows.len() > MOST_ROWS).then(|| format!("tables/{name}.csv"));
        table.rows.truncate(MOST_ROWS);
        Ok(Self { name, title, question, tables: vec![table], csv })
    }

    /// The stem of one table's LaTeX file.
    pub fn stem(&self, table: usize) -> String {
        numbered(&self.name, table, self.tables.len())
    }

    /// Each file's name and bytes.
    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        let markdown = self.tables.iter().map(markdown::markdown).collect::<Vec<_>>().join("\n");
        let mut files = vec![
            (format!("{}.csv", self.name), self.csv.clone()),
            (format!("{}.md", self.name), markdown.into()),
        ];
        for (index, table) in self.tables.iter().enumerate() {
            files.push((self.stem(index) + ".tex", latex::latex(table, &self.stem(index)).into()));
        }
        files
    }
}
