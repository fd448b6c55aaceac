//! The command line. A program with tasks or methods of its own passes its registry to [`main`].

mod cluster;
mod commands;
mod options;
mod output;
mod reporter;
mod signals;
pub(crate) mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;
use physweep_compute::Registry;
use physweep_sweep::Error;

use commands::Cli;
use terminal::note;

/// Runs the command that the program's arguments name.
pub fn main(registry: &Registry) -> ExitCode {
    main_with(std::env::args_os(), registry).into()
}

/// Runs the command that `arguments` name, and gives its exit status. The first is the program's name.
pub fn main_with(arguments: impl IntoIterator<Item = OsString>, registry: &Registry) -> u8 {
    let cli = Cli::parse_from(arguments);
    match limit_simd().and_then(|()| cli.run(registry)) {
        Ok(()) => 0,
        Err(Error::Interrupted) => signals::exit(),
        Err(error) => {
            note(format!("error: {error}"));
            if matches!(error, Error::Input(_)) { 2 } else { 1 }
        }
    }
}

fn limit_simd() -> Result<(), Error> {
    match std::env::var("PHYSWEEP_SIMD") {
        Ok(level) if !level.is_empty() => physweep_compute::kernel::limit_level(&level)
            .map_err(|error| Error::Input(format!("PHYSWEEP_SIMD: {error}"))),
        _ => Ok(()),
    }
}
