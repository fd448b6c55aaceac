//! `physweep completions`: a script that teaches a shell this program's commands.

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use physweep_sweep::Error;

use super::Cli;
use crate::cli::terminal::write_out;

const EXAMPLES: &str = "Examples:
  physweep completions bash > ~/.local/share/bash-completion/completions/physweep
  physweep completions fish > ~/.config/fish/completions/physweep.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args) -> Result<(), Error> {
    let mut command = Cli::command().bin_name("physweep");
    command.build();
    write_out(|out| args.shell.try_generate(&command, out))
}
