//! The commands, one a file.

mod export;
mod init;
mod predict;
mod run;

use clap::{Parser, Subcommand};
use physweep_compute::Registry;
use physweep_sweep::Error;

/// Sweeps of PhysicsNAS searches and baselines over mismatch, data size and seed
#[derive(Parser)]
#[command(name = "physweep", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Run(run::Args),
    Export(export::Args),
    Predict(predict::Args),
}

impl Cli {
    pub fn run(self, registry: &Registry) -> Result<(), Error> {
        match self.command {
            Command::Init(args) => init::run(args),
            Command::Export(args) => export::run(args, registry),
            Command::Predict(args) => predict::run(args, registry),
            Command::Run(args) => run::run(args, registry),
        }
    }
}
