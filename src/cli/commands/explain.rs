//! `physweep explain`: what a model learnt beyond its formula.

use std::path::PathBuf;

use physweep_compute::Registry;
use physweep_models::Trained;

use crate::Error;
use crate::cli::terminal::say;

/// Print a model's fitted parameters, the size of its correction, and the inputs that this depends on
#[derive(clap::Args)]
#[command(after_help = "Example:\n  physweep explain drop.model --out correction.svg")]
pub struct Args {
    /// A file that `export` wrote
    model: PathBuf,
}

pub fn run(args: Args, registry: &Registry) -> Result<(), Error> {
    let trained = Trained::read(&args.model, registry)?;
    say(trained.explain())
}
