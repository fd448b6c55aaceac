//! Options that several commands share.

use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use physweep_compute::Registry;
use physweep_sweep::{Error, Folder, Sweep, SweepText, Turn, limits};

use crate::cli::terminal::note;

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
    /// Checks every file and every folder, and writes nothing. They come in the order of their names,
    /// so that two runs cannot each hold a folder for which the other waits.
    pub fn load(&self, registry: &Registry) -> Result<Vec<(Sweep, Folder)>, Error> {
        let mut texts = self.files.iter().map(|path| SweepText::read(path)).collect::<Result<Vec<_>, _>>()?;
        texts.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some([a, b]) = texts.array_windows().find(|[a, b]| a.name == b.name) {
            let (a, b) = (a.path.display(), b.path.display());
            return Err(Error::Input(format!("{a} and {b} would share a results folder; rename one")));
        }
        let load = |text: SweepText| {
            let folder = match &self.out {
                Some(out) if self.files.len() == 1 => out.clone(),
                out => out.as_deref().unwrap_or(Path::new("results")).join(&text.name),
            };
            let (sweep, folder) = (Sweep::new(text, registry)?, Folder::at(&folder)?);
            folder.check_owner(&sweep, self.out.is_some() && self.files.len() == 1)?;
            Ok((sweep, folder))
        };
        texts.into_iter().map(load).collect()
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct Threads {
    /// Worker threads [default: every core that this process may use]
    #[arg(long, short = 'j', value_name = "N", value_parser = count_up_to(limits::MAX_THREADS))]
    threads: Option<usize>,
}

impl Threads {
    /// As many as were asked for, or fewer if the sweep's largest jobs would not fit in memory together.
    pub fn for_sweep(self, sweep: &Sweep) -> usize {
        sweep.threads_that_fit(self.threads.unwrap_or_else(limits::default_threads))
    }
}

pub fn count_up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

pub fn take_turn(folder: &Folder) -> Result<Turn, Error> {
    folder.take_turn(|| note(format!("Waiting for another run in {} to end.", folder.path().display())))
}
