//! The sweep as it was run, with copies of its data, so that later edits and moves change nothing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use physweep_compute::Registry;
use serde::{Deserialize, Serialize};

use super::write_atomically;
use crate::{Error, Sweep, SweepText};

/// Raise it when an older program could no longer read a folder, or would damage it.
pub const FORMAT: u32 = 1;
pub(super) const DATA: &str = "data";
pub(super) const SWEEP_COPY: &str = "sweep.toml";

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    format: u32,
    /// The program's.
    pub version: String,
    name: String,
    fingerprint: String,
    /// Each data file as the sweep writes it, and its copy in the folder.
    files: BTreeMap<String, String>,
    sweep: String,
}

impl Snapshot {
    /// Copies the sweep's data files into the results folder at `root`.
    pub(crate) fn take(sweep: &Sweep, root: &Path) -> Result<Self, Error> {
        let copy =
            |written: &String| Ok((written.clone(), keep_copy(&sweep.text.locate(written), root, DATA)?));
        Ok(Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name: sweep.text.name.clone(),
            fingerprint: sweep.fingerprint().to_string(),
            files: sweep.files.iter().map(copy).collect::<Result<_, Error>>()?,
            sweep: sweep.text.text.clone(),
        })
    }

    /// `None` if the file is damaged. One from a newer format is refused.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Error> {
        let bytes = fs::read(path).map_err(Error::at(path))?;
        let Ok(json) = serde_json::from_slice::<serde_json::Value>(&bytes) else { return Ok(None) };
        match json["format"].as_u64() {
            Some(format) if format > FORMAT.into() => Err(Error::Input(format!(
                "{} has format {format}, from a newer physweep; this one reads up to format {FORMAT}",
                path.display()
            ))),
            _ => Ok(serde_json::from_value(json).ok()),
        }
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), Error> {
        let json = serde_json::to_string_pretty(self).expect("plain data always serialises") + "\n";
        write_if_changed(path, &json)
    }

    pub(crate) fn sweep(&self, root: &Path, registry: &Registry) -> Result<Sweep, Error> {
        let (name, text, copies) = (self.name.clone(), self.sweep.clone(), self.files.clone());
        Sweep::new(SweepText { path: root.join(SWEEP_COPY), name, text, copies }, registry)
    }

    /// Whether this program plans the same trials as the one that took the snapshot.
    pub fn agrees_with(&self, sweep: &Sweep) -> bool {
        self.fingerprint == sweep.fingerprint().to_string()
    }
}

pub(super) fn write_if_changed(path: &Path, text: &str) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    write_atomically(path, |file| file.write_all(text.as_bytes()))
}

/// Copies a file to `root/shelf`, once for each content, and gives the copy's path from `root`.
pub(crate) fn keep_copy(original: &Path, root: &Path, shelf: &str) -> Result<String, Error> {
    let open = || File::open(original);
    let content = open().and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    let content = content.map_err(Error::at(original))?.to_hex();
    let name = original.file_name().unwrap_or_default().to_string_lossy();
    let copy = format!("{shelf}/{}/{name}", &content[..16]);
    if !root.join(&copy).exists() {
        write_atomically(&root.join(&copy), |file| {
            io::copy(&mut open()?, file)?;
            file.set_permissions(fs::metadata(original)?.permissions())
        })?;
    }
    Ok(copy)
}
