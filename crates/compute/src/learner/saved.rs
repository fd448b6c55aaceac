//! Reads a saved model.

use serde::de::DeserializeOwned;

use super::Model;
use crate::{ComputeError, Result};

/// What [`Model::save`] once wrote.
#[derive(Clone, Copy, Debug)]
pub struct Saved<'a> {
    pub bytes: &'a [u8],
    /// The version of the method that wrote it.
    pub version: u32,
    /// The format of its model file. In format 1, `encode` gave the fields no names.
    pub format: u32,
}

/// A method's `load`, for a model that was saved with [`encode`](crate::encoding::encode).
pub fn decode<M: Model + DeserializeOwned>(saved: Saved) -> Result<Box<dyn Model>> {
    let model = if saved.format == 1 {
        postcard::from_bytes(saved.bytes).map_err(|error| error.to_string())
    } else {
        let mut deserializer = rmp_serde::Deserializer::from_read_ref(saved.bytes).with_human_readable();
        M::deserialize(&mut deserializer).map_err(|error| error.to_string())
    };
    model
        .map(|model| Box::new(model) as _)
        .map_err(|cause| ComputeError(format!("the model cannot be read: {cause}")))
}
