//! The end of a sweep: its Parquet tables, its report, and the table on the terminal.

use std::path::Path;

use physweep_records::Results;
use physweep_sweep::Error;

use crate::terminal::say;

pub fn write(results: Results, folder: &Path) -> Result<(), Error> {
    physweep_report::write_tables(&results, folder).map_err(from_report)?;
    drop(results);
    say(physweep_report::terminal_table(folder).map_err(from_report)?)
}

fn from_report(error: physweep_report::Error) -> Error {
    match error {
        physweep_report::Error::Read { .. } => Error::Input(error.to_string()),
        _ => Error::Failed(error.to_string()),
    }
}
