//! The commands, one a file.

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
    Run(run::Args),
}

impl Cli {
    pub fn run(self, registry: &Registry) -> Result<(), Error> {
        match self.command {
            Command::Run(args) => run::run(args, registry),
        }
    }
}
