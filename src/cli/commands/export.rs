//! `physweep export`: replay a trial, and keep its model.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use physweep_compute::Registry;
use physweep_models::Trained;
use physweep_tables::{extension, write_atomically};

use crate::cli::output::{TableOut, check_vacant};
use crate::cli::terminal::{counted, note};
use crate::{Context, Error, Export, TrialChoice};

/// Train a trial's model again, and write it as a model file or as ONNX
#[derive(clap::Args)]
#[command(after_help = "Examples:
  physweep export results/drop --label auto --all-rows --out drop.model
  physweep export results/drop --trial 3fa9c2 --out drop.onnx")]
pub struct Args {
    /// A results folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A trial_id of trials.parquet, or its first characters
    #[arg(long, value_name = "ID", required_unless_present = "label", conflicts_with = "label")]
    trial: Option<String>,
    /// A method's label, in place of --trial: its first seed at its largest train_size
    #[arg(long, visible_alias = "method")]
    label: Option<String>,
    /// The file to write. A name that ends in .onnx gives ONNX
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Fit the trial's settings on its training and test rows together, and on all others of its files
    #[arg(long)]
    all_rows: bool,
    /// Also write the trial's test rows, as .csv, .tsv or .parquet
    #[arg(long, value_name = "TABLE", conflicts_with = "all_rows")]
    test_rows: Option<PathBuf>,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let as_onnx = extension(&args.out) == "onnx";
    check_vacant(&args.out, |path| if as_onnx { Trained::is_onnx_at(path) } else { Trained::is_at(path) })?;
    let test_rows =
        args.test_rows.as_deref().map(|path| check_vacant(path, |_| false).and(TableOut::new(Some(path))));
    let test_rows = test_rows.transpose()?;
    if args.test_rows.as_deref().is_some_and(|path| resolved(path) == resolved(&args.out)) {
        return Err(Error::Input(format!("--out and --test-rows both name {}", args.out.display())));
    }
    let id = TrialChoice::Id(args.trial.as_deref().unwrap_or_default());
    let choice = args.label.as_deref().map_or(id, TrialChoice::Label);
    let export = crate::export(&args.folder, choice, args.all_rows, &mut Context::new(registry))?;
    let Export { model, trial, label, .. } = &export;
    let bytes =
        if as_onnx { model.to_onnx().map_err(|error| Error::Input(error.0))? } else { model.to_bytes() };
    write_atomically(&args.out, |file| file.write_all(&bytes))?;
    if let Some(out) = test_rows {
        let rows = export.test_rows()?;
        out.write(|out, format| rows.write(out, format))?;
    }
    let fitted: String = export.parameters.iter().map(|estimate| format!("\n  {estimate}")).collect();
    let (out, rows) = (args.out.display(), counted(export.train_rows, "row"));
    note(format!("Wrote {out}: {label} as in trial {trial}, on {rows}{fitted}"));
    export.notes.iter().for_each(note);
    Ok(())
}

/// One spelling for all paths to a file, which need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_default().components().fold(PathBuf::new(), |mut so_far, part| {
        if part == Component::ParentDir {
            so_far.pop();
        } else {
            so_far.push(part);
        }
        so_far.canonicalize().unwrap_or(so_far)
    })
}
