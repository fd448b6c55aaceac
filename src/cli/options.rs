//! Options that several commands share.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use physweep_sweep::{Error, SweepText, limits};

#[derive(clap::Args)]
pub struct Sweeps {
    /// Sweep files
    #[arg(value_name = "SWEEP", default_value = "sweep.toml", value_hint = clap::ValueHint::FilePath)]
    files: Vec<PathBuf>,

    /// The results folder; with several sweeps, the folder of their folders [default: results/<file stem>]
    #[arg(long, short, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub out: Option<PathBuf>,
}

impl Sweeps {
    pub fn read(&self) -> Result<Vec<SweepText>, Error> {
        self.files.iter().map(|path| SweepText::read(path)).collect()
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct Threads {
    /// Worker threads [default: every core that this process may use]
    #[arg(long, short = 'j', value_name = "N", value_parser = count_up_to(limits::MAX_THREADS))]
    pub threads: Option<usize>,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Tables {
    /// Write the Parquet tables, but no report
    #[arg(long)]
    pub no_report: bool,
}

pub fn count_up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}
