//! A model as bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Model;
use crate::Refusal;

/// What [`Model::save`] once wrote.
#[derive(Clone, Copy, Debug)]
pub struct Saved<'a> {
    pub bytes: &'a [u8],
    /// The version of the method that wrote it.
    pub version: u32,
    /// The format of its model file. In format 1, [`encode`] gave the fields no names.
    pub format: u32,
}

/// [`Model::save`] for a model that is plain data: MessagePack with named fields.
pub fn encode(model: &impl Serialize) -> Vec<u8> {
    let mut serializer = rmp_serde::Serializer::new(Vec::new()).with_struct_map().with_human_readable();
    model.serialize(&mut serializer).expect("plain data always serialises");
    serializer.into_inner()
}

/// The values of plain data without their names, so that a renamed field changes no hash.
pub fn fingerprint(data: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(data).expect("plain data always serialises")
}

/// [`Method::load`](super::Method::load) for a model that was saved with [`encode`].
pub fn decode<M: Model + DeserializeOwned + 'static>(saved: Saved) -> Result<Box<dyn Model>, Refusal> {
    let model = if saved.format == 1 {
        postcard::from_bytes(saved.bytes).map_err(|error| error.to_string())
    } else {
        let mut deserializer = rmp_serde::Deserializer::from_read_ref(saved.bytes).with_human_readable();
        M::deserialize(&mut deserializer).map_err(|error| error.to_string())
    };
    model
        .map(|model| Box::new(model) as _)
        .map_err(|cause| Refusal(format!("the model cannot be read: {cause}")))
}
