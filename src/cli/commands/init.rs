//! `physweep init`: write a commented sweep file that runs as it stands.

use std::io::Write;
use std::path::{Path, PathBuf};

use physweep_sweep::Error;
use physweep_sweep::data::starter;
use physweep_tables::write_atomically;

use crate::cli::output::check_vacant;
use crate::cli::terminal::note;

/// Write a commented sweep file: for your own table, or else for a simulated task
#[derive(clap::Args)]
#[command(after_help = "Examples:
  physweep init
  physweep init tests.xlsx --output strength --out strength.toml
  physweep init tank.csv --time t --run batch --output level")]
pub struct Args {
    /// CSV, TSV, Parquet or Excel
    table: Option<PathBuf>,
    /// The sweep file to write
    #[arg(long, value_name = "SWEEP", default_value = "sweep.toml")]
    out: PathBuf,
    /// A column to predict. Can be repeated [default: the last column of numbers]
    #[arg(long, value_name = "COLUMN", requires = "table")]
    output: Vec<String>,
    /// The column of times. It makes the rows runs of a dynamical system, and the prior its equations of motion
    #[arg(long, value_name = "COLUMN", requires = "table")]
    time: Option<String>,
    /// The column that tells the runs apart [default: `run`, if there is one]
    #[arg(long, value_name = "COLUMN", requires = "time")]
    run: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME", requires = "table")]
    sheet: Option<String>,
}

pub fn run(args: Args) -> Result<(), Error> {
    check_vacant(&args.out, |_| false)?;
    let (text, advice) = match &args.table {
        None => (starter::SIMULATED.into(), "Next"),
        Some(table) => {
            let written = seen_from(&args.out, table).map_err(Error::at(table))?;
            let written = written.to_string_lossy();
            if let Some(time) = &args.time {
                let named = starter::RunColumns { time, run: args.run.as_deref(), outputs: &args.output };
                let text = starter::for_runs(table, &written, named, args.sheet)?;
                (text, "Check its inputs and outputs, write your physics under [equations], and then")
            } else {
                let (text, left_out) = starter::for_table(table, &written, &args.output, args.sheet)?;
                left_out.into_iter().for_each(note);
                (text, "Check its inputs and outputs, write your physics under [prior], and then")
            }
        }
    };
    write_atomically(&args.out, |file| file.write_all(text.as_bytes()))?;
    note(format!("Wrote {0}. {advice}: physweep run {0}", args.out.display()));
    Ok(())
}

/// Paths in a sweep file are relative to its folder.
fn seen_from(sweep: &Path, table: &Path) -> std::io::Result<PathBuf> {
    let folder = sweep.parent().unwrap_or(Path::new(""));
    if folder.as_os_str().is_empty() {
        return Ok(table.into());
    }
    let (folder, table) = (std::path::absolute(folder)?, std::path::absolute(table)?);
    Ok(table.strip_prefix(folder).unwrap_or(&table).into())
}
