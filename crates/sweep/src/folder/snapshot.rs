//! The sweep as it was run, with copies of its data, so that later edits and moves change nothing.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use physweep_records::Schema;
use physweep_tables::write_atomically;
use serde::{Deserialize, Serialize};

use super::copies::{has_content_of, hash_in, keep_copy};
use crate::python::Code;
use crate::signature::{Provenance, Signature};
use crate::{Error, Sweep, SweepText};

/// Raise it when an older program could no longer read a folder, or would damage it.
pub const FORMAT: u32 = 2;
const DATA: &str = "data";
pub(super) const SWEEP_COPY: &str = "sweep.toml";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    format: u32,
    /// The version of the program that wrote it.
    pub version: String,
    name: String,
    /// The sweep file, as seen from the folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) origin: Option<PathBuf>,
    pub(super) fingerprint: String,
    /// Each data file as the sweep writes it, and its copy in the folder.
    files: BTreeMap<String, String>,
    pub(super) sweep: String,
    /// The signature of each grid point. Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signatures: Option<Arc<[Signature]>>,
    /// The Python code that the sweep names, by import path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    python: BTreeMap<String, Code>,
}

impl Snapshot {
    /// Copies the sweep's data files into the results folder at `root`.
    pub(super) fn take(sweep: &Sweep, root: &Path, origin: Option<PathBuf>) -> Result<Self, Error> {
        Ok(Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name: sweep.text.name.clone(),
            origin: origin.filter(|path| path.to_str().is_some()),
            fingerprint: sweep.fingerprint().to_string(),
            files: copy_data(sweep, root)?,
            sweep: sweep.text.text.clone(),
            signatures: Some(sweep.configs.iter().map(|config| config.signature.clone()).collect()),
            python: sweep.text.code.clone().unwrap_or_default(),
        })
    }

    /// A copy of this snapshot for the folder at `root`. `sweep` was planned from this snapshot.
    pub(super) fn moved(&self, sweep: &Sweep, root: &Path, origin: Option<PathBuf>) -> Result<Self, Error> {
        Ok(Self { files: copy_data(sweep, root)?, origin, ..self.clone() })
    }

    /// `None` if the file is damaged. One from a newer format is refused.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u64,
        }
        let bytes = fs::read(path).map_err(Error::at(path))?;
        match serde_json::from_slice(&bytes) {
            Ok(Versioned { format }) if format > FORMAT.into() => Err(Error::Input(format!(
                "{} has format {format}, from a newer physweep; this one reads up to format {FORMAT}",
                path.display()
            ))),
            _ => Ok(serde_json::from_slice(&bytes).ok()),
        }
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), Error> {
        let json = serde_json::to_string_pretty(self).expect("plain data always serialises") + "\n";
        write_if_changed(path, &json)
    }

    /// The sweep in the folder at `root`. An intact original stands in for a damaged copy of the data.
    pub(super) fn text(&self, root: &Path) -> Result<SweepText, Error> {
        let intact = |(written, copy): (&String, &String)| {
            let original = self.origin.as_ref().map(|origin| origin.with_file_name("").join(written));
            let mut candidates = [copy.into()].into_iter().chain(original);
            let Some(found) = candidates.find(|path: &PathBuf| has_content_of(&root.join(path), copy)) else {
                return Err(Error::Input(format!(
                    "{} is damaged or missing; `physweep run` restores it from the original {written}",
                    root.join(copy).display()
                )));
            };
            Ok((written.clone(), found))
        };
        Ok(SweepText {
            path: root.join(SWEEP_COPY),
            name: self.name.clone(),
            text: self.sweep.clone(),
            copies: self.files.iter().map(intact).collect::<Result<_, _>>()?,
            provenance: self.signatures.clone().map_or(Provenance::Format1, Provenance::Stored),
            import_path: vec![self.origin.as_ref().map_or(".".into(), |it| root.join(it).with_file_name(""))],
            code: Some(self.python.clone()),
        })
    }

    /// Whether both sweeps read some file of the same content.
    pub(super) fn shares_a_file_with(&self, other: &Self) -> bool {
        self.files.values().any(|own| other.files.values().any(|theirs| hash_in(own) == hash_in(theirs)))
    }

    /// Whether its text names this task and, for a user's table, one of these outputs.
    pub(super) fn studies(&self, task: &str, schema: &Schema) -> bool {
        let Ok(file) = self.sweep.parse::<toml::Table>() else { return false };
        let has_output = |prior: &toml::Table| {
            prior.keys().any(|key| schema.outputs.iter().any(|output| output.name == key.trim()))
        };
        file.get("task").and_then(toml::Value::as_str) == Some(task)
            && file.get("prior").and_then(toml::Value::as_table).is_none_or(has_output)
    }
}

fn copy_data(sweep: &Sweep, root: &Path) -> Result<BTreeMap<String, String>, Error> {
    let copy = |written: &String| Ok((written.clone(), keep_copy(&sweep.text.locate(written), root, DATA)?));
    sweep.files.iter().map(copy).collect()
}

pub(super) fn write_if_changed(path: &Path, text: &str) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    write_atomically(path, |file| file.write_all(text.as_bytes()))
}
