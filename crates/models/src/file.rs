//! The model file: a line that names it, a TOML description, a zero byte, the method's own bytes,
//! and the BLAKE3 hash of all that. Readers skip keys that they do not know, so it can grow.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use physweep_compute::ComputeError;
use physweep_compute::pipeline::PreparationState;
use physweep_compute::task::ode;
use physweep_compute::task::table::Definition;
use physweep_records::{Estimate, Explanation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) const FORMAT: u32 = 2;
const FIRST_LINE: &[u8] = b"# physweep model\n";

#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub format: u32,
    pub task: String,
    pub task_version: u32,
    pub method: String,
    pub method_version: u32,
    /// The ID of the trial whose settings the model has.
    pub trial: String,
    pub train_rows: usize,
    pub choice: Option<String>,
    pub warning: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fitted: BTreeMap<String, f64>,
    /// The fitted values as text for a reader, with their standard errors and flags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub estimates: Vec<String>,
    pub table: Option<Definition>,
    pub equations: Option<ode::Definition>,
    #[serde(default)]
    pub preparation: PreparationState,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Estimate>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explanations: Vec<Explanation>,
}

pub(super) fn encode(description: &Description, model: &[u8]) -> Vec<u8> {
    let description = toml::to_string(description).expect("plain data always serialises");
    let mut bytes = [FIRST_LINE, description.as_bytes(), &[0], model].concat();
    bytes.extend(blake3::hash(&bytes).as_bytes());
    bytes
}

/// Opens a model file, checks its first line, and leaves it positioned after that line.
pub(super) fn open(path: &Path) -> Result<File, ComputeError> {
    let (mut file, mut first) = (File::open(path).map_err(unreadable)?, [0; FIRST_LINE.len()]);
    if file.read_exact(&mut first).is_err() || first != FIRST_LINE {
        return Err(ComputeError::new(
            "it is not a model file, such as `physweep export --out NAME.model` writes",
        ));
    }
    Ok(file)
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, ComputeError> {
    let mut bytes = FIRST_LINE.to_vec();
    open(path)?.read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

/// The description, and the method's own bytes.
pub(super) fn decode(bytes: &[u8]) -> Result<(Description, &[u8]), ComputeError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let end = bytes.iter().position(|&byte| byte == 0).ok_or_else(damaged)?;
    if parse::<Versioned>(&bytes[..end])?.format > FORMAT {
        return Err(too_new());
    }
    match bytes.split_last_chunk() {
        Some((contents, hash)) if end < contents.len() && blake3::hash(contents) == *hash => {
            Ok((parse(&contents[..end])?, &contents[end + 1..]))
        }
        _ => Err(damaged()),
    }
}

pub(super) fn too_new() -> ComputeError {
    ComputeError::new("it was written by a newer physweep")
}

fn parse<T: DeserializeOwned>(description: &[u8]) -> Result<T, ComputeError> {
    toml::from_slice(description).map_err(|_| damaged())
}

fn damaged() -> ComputeError {
    ComputeError::new("it was cut short or changed after it was written; export it again")
}

fn unreadable(error: std::io::Error) -> ComputeError {
    ComputeError(format!("it cannot be read: {error}"))
}
