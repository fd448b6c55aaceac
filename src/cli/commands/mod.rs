//! The commands, one a file.

mod completions;
mod data;
mod explain;
mod export;
mod gather;
mod init;
mod merge;
mod plan;
mod predict;
mod report;
mod run;
mod status;
mod verify;

use clap::{Parser, Subcommand};
use physweep_compute::Registry;
use physweep_sweep::Error;

const EXAMPLES: &str = "Examples:
  physweep init                 write a commented sweep.toml
  physweep plan                 count its trials and estimate the time
  physweep run                  run it; open results/sweep/report.html afterwards
  physweep init measured.csv    begin from a table of your own

Exit status: 0 when done (diverged trials are results), 2 for bad input, and another for a failure.
PHYSWEEP_SIMD=avx512|avx2|baseline lowers the level of vector instructions; results stay the same.";

/// Sweeps of PhysicsNAS searches and baselines over mismatch, data size and seed
#[derive(Parser)]
#[command(name = "physweep", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Plan(plan::Args),
    Run(run::Args),
    Status(status::Args),
    Report(report::Args),
    Gather(gather::Args),
    Merge(merge::Args),
    Verify(verify::Args),
    Export(export::Args),
    Predict(predict::Args),
    Explain(explain::Args),
    Data(data::Args),
    Completions(completions::Args),
}

impl Cli {
    pub fn run(self, registry: &Registry) -> Result<(), Error> {
        match self.command {
            Command::Init(args) => init::run(args),
            Command::Plan(args) => plan::run(args, registry),
            Command::Run(args) => run::run(args, registry),
            Command::Status(args) => status::run(args, registry),
            Command::Report(args) => report::run(args, registry),
            Command::Gather(args) => gather::run(args, registry),
            Command::Merge(args) => merge::run(args, registry),
            Command::Verify(args) => verify::run(args, registry),
            Command::Export(args) => export::run(args, registry),
            Command::Predict(args) => predict::run(args, registry),
            Command::Explain(args) => explain::run(args, registry),
            Command::Data(args) => data::run(args, registry),
            Command::Completions(args) => completions::run(args),
        }
    }
}
