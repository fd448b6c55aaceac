//! What the journal keeps of a finished job, and its bytes.
//!
//! A record is MessagePack with named fields, so a later version can add optional ones. Its CRC-32
//! follows, and COBS then frees the zero byte to end it. Damage therefore costs only the records it touches.

use std::sync::Arc;

use physweep_compute::rows::Matrix;
use physweep_records::{Explanation, Field, Id, Predicted, SearchResult, Status, TrialResult};
use serde::{Deserialize, Serialize};

pub(super) const END: u8 = 0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: Id,
    pub seconds: f64,
    pub host: Arc<str>,
    pub simd: Arc<str>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Search(Box<SearchResult>),
    Trial(Box<TrialResult>, FigureData),
}

/// What figures show of a trial. Every trial has one, since any seed may later become a sweep's first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FigureData {
    /// The predictions for the first test rows. It is empty where they equal the prior.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predicted: Vec<f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<PackedField>,
    /// What a learner found in a user's table. Their points are made again from the rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explanations: Vec<Explanation>,
    /// For every test row, where the sweep keeps them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predictions: Option<Box<Predicted>>,
    /// The columns and targets of the first test rows, where only users' code could make them again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Box<[Matrix; 2]>>,
}

/// A classifier's decisions over a plane, run-length encoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedField {
    step: u64,
    runs: Vec<(u8, u32)>,
}

impl PackedField {
    pub(crate) fn pack(step: u64, classes: &[u8]) -> Self {
        Self { step, runs: classes.chunk_by(u8::eq).map(|run| (run[0], run.len() as u32)).collect() }
    }

    pub(crate) fn unpack(&self) -> Field {
        let classes =
            self.runs.iter().flat_map(|&(class, length)| std::iter::repeat_n(class, length as usize));
        Field { step: self.step, classes: classes.collect() }
    }
}

impl Outcome {
    /// Whether it is a model's score without the predictions that `keep_predictions` asks for.
    pub fn lacks_predictions(&self) -> bool {
        matches!(self, Self::Trial(trial, data) if trial.status == Status::Ok && data.predictions.is_none())
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Search(search) => search.status,
            Self::Trial(trial, _) => trial.status,
        }
    }
}

impl Record {
    /// The bytes, without [`END`].
    pub(super) fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(512);
        rmp_serde::encode::write_named(&mut bytes, self).expect("plain data always serialises");
        frame(bytes)
    }

    /// `None` for a torn or damaged record.
    pub(super) fn decode(frame: &[u8]) -> Option<Self> {
        let bytes = cobs::decode_vec(frame).ok()?;
        let (bytes, checksum) = bytes.split_last_chunk()?;
        (crc32fast::hash(bytes).to_le_bytes() == *checksum).then(|| rmp_serde::from_slice(bytes).ok())?
    }
}

pub(super) fn frame(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    cobs::encode_vec(&bytes)
}
