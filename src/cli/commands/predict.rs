//! `physweep predict`: apply a model file to a table.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use physweep_compute::Registry;
use physweep_models::{Prediction, Trained};
use physweep_sweep::Error;
use physweep_tables::{Decimal, Fault, Missing, Request};

use crate::cli::output::{TableOut, check_vacant};
use crate::cli::terminal::{counted, note};

/// Apply an exported model to a table, matching columns by name
#[derive(clap::Args)]
#[command(after_help = "Examples:
  physweep predict drop.model new.csv
  physweep predict drop.model new.xlsx --keep sample --interval 0.95 --out predictions.parquet")]
pub struct Args {
    /// A file that `export` wrote
    model: PathBuf,
    /// CSV, TSV, Parquet or Excel
    table: PathBuf,
    /// A .csv, .tsv or .parquet file [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Copy this column too, such as an ID or a measured value. Can be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    /// The share of true values that lower_… and upper_… should enclose, for models that have intervals
    #[arg(long, value_name = "SHARE", default_value = "0.9", value_parser = share)]
    interval: f64,
    /// The sheet of a workbook [default: the one that has the columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The table's decimal mark, where its numbers leave that in doubt
    #[arg(long, value_name = "MARK", value_parser = PossibleValuesParser::new([".", ","])
        .map(|mark| if mark == "." { Decimal::Point } else { Decimal::Comma }))]
    decimal: Option<Decimal>,
    /// Leave out rows with a bad cell or a prior that is not finite, and count them
    #[arg(long)]
    drop_bad_rows: bool,
    /// A number or text that means "empty", such as -9999. Can be repeated. "" says that every value is real
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    missing: Vec<String>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&share| share > 0.0 && share < 1.0)
        .ok_or("it must be above 0 and below 1, like 0.95")
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let Args { model, table, out, keep, interval, sheet, decimal, drop_bad_rows, missing } = args;
    let missing = if missing.is_empty() { Missing::default() } else { Missing::declared(&missing) };
    if let Some(out) = &out {
        check_vacant(out, |out| {
            out.canonicalize().ok() != table.canonicalize().ok() && Prediction::is_at(out)
        })?;
    }
    let destination = TableOut::new(out.as_deref())?;
    let trained = Trained::read(&model, registry)?;
    let options = Request { sheet, decimal, drop_bad_rows, missing, ..Request::default() };
    let prediction = Prediction::new(&trained, (&table).into(), &keep, &options).map_err(|error| {
        Error::Input(format!("{}{}", error.in_file(table.display()), remedy(&error.fault)))
    })?;
    if prediction.dropped() > 0 {
        note(format!("Left out {}.", counted(prediction.dropped(), "bad row")));
    }
    destination.write(|out, format| {
        let unpredicted = prediction.write(out, format, interval)?;
        if unpredicted > 0 {
            note(format!(
                "In {} the prediction is not finite, and is left empty.",
                counted(unpredicted, "row")
            ));
        }
        Ok(())
    })?;
    out.as_deref().map_or(Ok(()), Prediction::record)
}

fn remedy(fault: &Fault) -> String {
    match fault {
        Fault::Row(_) => ". To leave such rows out, pass --drop-bad-rows".into(),
        Fault::Decimal => ". Pass --decimal . or --decimal ,".into(),
        Fault::Sheet => ". Name one with --sheet".into(),
        Fault::Placeholder(value) => {
            format!(". If it is one, pass --missing {value}; if it is real, pass --missing \"\"")
        }
        Fault::File | Fault::Column(_) => String::new(),
    }
}
