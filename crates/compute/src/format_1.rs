//! Lets a saved model gain fields, though model files of format 1 know theirs by position alone.

use serde::{Deserialize, Deserializer};

/// For `#[serde(default, deserialize_with = "…")]` on a field that format 1 lacks.
pub fn absent<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(field: D) -> Result<T, D::Error> {
    // Only the encoding with named fields calls itself human-readable.
    if field.is_human_readable() { T::deserialize(field) } else { Ok(T::default()) }
}
