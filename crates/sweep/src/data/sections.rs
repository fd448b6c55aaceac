//! The sweep file's tables that describe data, with the place of every value.

use std::collections::BTreeMap;
use std::fmt;

use physweep_compute::data::copies::Repeats;
use physweep_tables::Decimal;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Sections {
    pub data: Option<Spanned<DataSection>>,
    pub prior: Option<Spanned<PriorSection>>,
    pub parameters: Option<Spanned<ParametersSection>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [data] table")]
pub struct DataSection {
    pub(super) path: Option<Spanned<String>>,
    pub(super) train: Option<Spanned<String>>,
    pub(super) test: Option<Spanned<String>>,
    pub(super) test_fraction: Option<Spanned<f64>>,
    pub(super) inputs: Option<Spanned<Texts>>,
    pub(super) outputs: Option<Spanned<Texts>>,
    pub(super) group: Option<Spanned<Texts>>,
    pub(super) constraints: Option<Spanned<Texts>>,
    pub(super) sheet: Option<String>,
    pub(super) decimal: Option<Decimal>,
    #[serde(default)]
    pub(super) drop_bad_rows: bool,
    #[serde(default)]
    pub(super) repeats: Repeats,
    /// Cells that mean "empty". An empty list says that what looks like a placeholder is real.
    pub(crate) missing: Option<Vec<MissingCell>>,
    /// Set for a results folder's own sweep, whose files are not refused on a later version's suspicion.
    #[serde(skip)]
    pub(crate) accepted_before: bool,
}

/// A number or a text, as it would stand in a cell.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(crate) struct MissingCell(pub(super) String);

impl TryFrom<toml::Value> for MissingCell {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        match value {
            toml::Value::String(text) => Ok(Self(text)),
            toml::Value::Integer(number) => Ok(Self(number.to_string())),
            toml::Value::Float(number) => Ok(Self(number.to_string())),
            _ => Err("`missing` lists numbers, and texts in quotes"),
        }
    }
}

impl Sections {
    /// Results folders of format 1 took every number and every row at face value.
    pub fn read_as_format_1(&mut self) {
        if let Some(data) = self.data.as_mut().map(Spanned::get_mut) {
            (data.repeats, data.accepted_before) = (Repeats::Independent, true);
        }
    }
}

/// A formula, or a plain number, for each output.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct PriorSection(pub(super) BTreeMap<Spanned<String>, Spanned<toml::Value>>);

/// Kept in the order of their names, so that reordering them reruns nothing.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct ParametersSection(pub(super) BTreeMap<Spanned<String>, ParameterEntry>);

/// A list of texts, or a single one.
#[derive(Clone, Debug)]
pub(super) enum Texts {
    One(String),
    Many(Vec<Spanned<String>>),
}

/// The entries of a list that may be absent.
pub(super) fn entries(list: &Option<Spanned<Texts>>) -> Vec<Spanned<String>> {
    let Some(list) = list else { return Vec::new() };
    let trimmed = |span, text: &str| Spanned::new(span, text.trim().to_owned());
    match list.get_ref() {
        Texts::One(text) => vec![trimmed(list.span(), text)],
        Texts::Many(texts) => texts.iter().map(|text| trimmed(text.span(), text.get_ref())).collect(),
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ParameterFields {
    pub value: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
    #[serde(default)]
    pub fixed: bool,
}

/// A parameter's fields, or its value alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct ParameterEntry(pub ParameterFields);

// Serde's `untagged` would lose both the spans and the cause of an error.
impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;
        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Texts;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("text in quotes, or a list of such")
            }

            fn visit_str<E>(self, text: &str) -> Result<Texts, E> {
                Ok(Texts::One(text.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Texts, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(Texts::Many)
            }
        }
        deserializer.deserialize_any(OneOrMany)
    }
}

impl<'de> Deserialize<'de> for ParameterEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrFields;
        impl<'de> Visitor<'de> for NumberOrFields {
            type Value = ParameterFields;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number, or a table like { value = 4, min = 1, max = 20 }")
            }

            fn visit_f64<E>(self, value: f64) -> Result<ParameterFields, E> {
                Ok(ParameterFields { value, ..ParameterFields::default() })
            }

            fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<ParameterFields, E> {
                self.visit_f64(value as f64)
            }

            fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<ParameterFields, A::Error> {
                ParameterFields::deserialize(MapAccessDeserializer::new(fields))
            }
        }
        deserializer.deserialize_any(NumberOrFields).map(Self)
    }
}
