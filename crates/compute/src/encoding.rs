//! Plain data as bytes.

use serde::{Deserialize, Deserializer, Serialize};

/// MessagePack with named fields, as a model file holds it.
pub fn encode(data: &impl Serialize) -> Vec<u8> {
    let mut serializer = rmp_serde::Serializer::new(Vec::new()).with_struct_map().with_human_readable();
    data.serialize(&mut serializer).expect("plain data always serialises");
    serializer.into_inner()
}

/// The values without their names, so that a renamed field changes no hash.
pub fn fingerprint(data: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(data).expect("plain data always serialises")
}

/// For `#[serde(default, deserialize_with = "…")]` on a field that model files of format 1 lack.
/// Those files know their fields by position alone, so `default` is not enough.
pub fn since_format_2<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    field: D,
) -> Result<T, D::Error> {
    // Only the encoding with named fields calls itself human-readable.
    if field.is_human_readable() { T::deserialize(field) } else { Ok(T::default()) }
}
