//! `physweep explain`: what a model learnt beyond its formula.

use std::io::Write;
use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_models::Trained;
use physweep_tables::{check_vacant, extension, write_atomically};

use crate::Error;
use crate::cli::terminal::say;
use crate::report::from_report;

/// Print a model's fitted parameters, the size of its correction, and the inputs that this depends on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  physweep explain drop.model --out correction.svg")]
pub struct Args {
    /// A file that `export` wrote
    model: PathBuf,
    /// Also draw the formula's error and the correction, in a new .svg, .png or .pdf file
    #[arg(long, short, value_name = "FIGURE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let trained = Trained::read(&args.model, registry)?;
    if let Some(path) = &args.out {
        check_vacant(path, |_| false)?;
        if trained.explanations().is_empty() {
            let model = args.model.display();
            return Err(Error::Input(format!(
                "{model} has no record of a correction to draw; only a model of a table does"
            )));
        }
        let unknown = || Error::Input(format!("{} must end in .svg, .png or .pdf", path.display()));
        let bytes = physweep_report::correction_figure(trained.explanations(), &extension(path))
            .ok_or_else(unknown)?
            .map_err(from_report)?;
        write_atomically(path, |file| file.write_all(&bytes))?;
    }
    say(trained.explain())
}
