//! A sweep file's text, and where the data files that it names are.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::limits::MAX_SWEEP_FILE_BYTES;
use crate::python::Code;
use crate::signature::Provenance;

#[derive(Clone, Debug, Default)]
pub struct SweepText {
    /// The file to name in messages. Data files are relative to its folder.
    pub path: PathBuf,
    /// What the `sweep` column holds.
    pub name: String,
    pub text: String,
    /// For a sweep kept in a results folder: each data file as written, and the path of its copy.
    pub copies: BTreeMap<String, PathBuf>,
    pub provenance: Provenance,
    /// Where Python code is looked for, after the sweep file's own folder.
    pub import_path: Vec<PathBuf>,
    /// Its Python code by import path, once that is known. Nothing is then imported to plan the sweep.
    pub code: Option<BTreeMap<String, Code>>,
}

impl SweepText {
    /// A sweep that is in no file. Its data files are relative to the working directory.
    pub fn new(name: &str, text: &str) -> Self {
        // The brackets keep it from passing for a file of that name, which may own a results folder.
        let path = format!("<{}>", name.replace(std::path::is_separator, "_")).into();
        Self { path, name: name.into(), text: text.into(), ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let refuse = |cause: String| Error::Input(format!("{}: {cause}", path.display()));
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_SWEEP_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(format!("the sweep file cannot be read: {error}")))?;
        if bytes.len() as u64 > MAX_SWEEP_FILE_BYTES {
            return Err(refuse(format!("a sweep file has at most {} MiB", MAX_SWEEP_FILE_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
            return Err(refuse(format!(
                "line {} is not UTF-8; save the file as UTF-8",
                line.unwrap_or(0) + 1
            )));
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Self { path: path.into(), name, text: text.into(), ..Self::default() })
    }

    /// The file to open for a path as the sweep file writes it.
    pub fn locate(&self, written: &str) -> PathBuf {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        folder.join(self.copies.get(written).map_or(Path::new(written), PathBuf::as_path))
    }
}
