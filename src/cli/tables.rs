//! The end of a sweep: its Parquet tables, its report, and the table on the terminal.

use std::path::Path;

use physweep_records::{Phase, Results};
use physweep_report::Displaced;
use physweep_sweep::journal::Ledger;
use physweep_sweep::{Error, Sweep};

use crate::cli::terminal::{counted, note, say};

#[derive(Clone, Copy, clap::Args)]
pub struct Tables {
    /// Write the Parquet tables, but no report
    #[arg(long)]
    pub no_report: bool,
}

impl Tables {
    pub fn write(self, results: Results, folder: &Path) -> Result<(), Error> {
        physweep_report::write_tables(&results, folder).map_err(from_report)?;
        drop(results);
        if self.no_report { print(folder) } else { report(folder) }
    }
}

pub fn has_tables(folder: &Path) -> bool {
    folder.join("trials.parquet").exists()
}

pub fn report(folder: &Path) -> Result<(), Error> {
    print(folder)?;
    let report = physweep_report::build(folder).map_err(from_report)?;
    for Displaced { theirs, ours } in report.displaced {
        let instead = ours.map_or("is left out".into(), |path| format!("is {}", path.display()));
        note(format!(
            "{} is not as physweep wrote it, so it is kept. The new one {instead}",
            theirs.display()
        ));
    }
    report.page.iter().for_each(|page| note(format!("The report is {}", page.display())));
    Ok(())
}

pub fn print(folder: &Path) -> Result<(), Error> {
    say(physweep_report::terminal_table(folder).map_err(from_report)?)
}

/// Fails unless every trial has a result.
pub fn check_complete(sweep: &Sweep, ledger: &Ledger) -> Result<(), Error> {
    let tally = ledger.tally(sweep, Phase::Train);
    if tally.done() == tally.total {
        return Ok(());
    }
    let (name, total) = (&sweep.plan.sweep, counted(tally.total, "trial"));
    let mut message = format!(
        "{name} is incomplete: of {total}, {} failed and {} are pending",
        tally.failed, tally.pending
    );
    if let Some((job, cause)) = ledger.failures(sweep).next() {
        message += &format!("\nThe first failure is {}: {cause}", sweep.describe(job));
    }
    Err(Error::Failed(message + "\nThe next `physweep run` does what is missing."))
}

fn from_report(error: physweep_report::Error) -> Error {
    match error {
        physweep_report::Error::Write { .. } => Error::Failed(error.to_string()),
        _ => Error::Input(error.to_string()),
    }
}
