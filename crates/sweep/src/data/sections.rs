//! The sweep file's tables that describe data, with the place of every value.

use std::collections::BTreeMap;
use std::fmt;

use physweep_compute::data::copies::Repeats;
use physweep_compute::task::metric::Metric;
use physweep_models::DataOptions;
use physweep_tables::{Decimal, Missing, Request};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Sections {
    pub data: Option<Spanned<DataSection>>,
    pub prior: Option<Spanned<Formulas>>,
    pub parameters: Option<Spanned<ParametersSection>>,
    pub columns: Option<Spanned<Formulas>>,
    pub equations: Option<Spanned<Formulas>>,
    pub initial: Option<Spanned<Formulas>>,
    /// Whether the task is `ode`.
    #[serde(skip)]
    pub is_ode: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [data] table")]
pub struct DataSection {
    pub(super) path: Option<Spanned<String>>,
    pub(super) train: Option<Spanned<String>>,
    pub(super) test: Option<Spanned<String>>,
    pub(super) test_fraction: Option<Spanned<f64>>,
    pub(super) run: Option<Spanned<String>>,
    pub(super) time: Option<Spanned<String>>,
    pub(super) inputs: Option<Spanned<Texts>>,
    pub(super) outputs: Option<Spanned<Texts>>,
    pub(super) group: Option<Spanned<Texts>>,
    pub(super) constraints: Option<Spanned<Texts>>,
    pub(super) categories: Option<Spanned<Texts>>,
    pub(super) may_be_empty: Option<Spanned<Texts>>,
    pub(super) sigma: Option<Spanned<BTreeMap<Spanned<String>, Spanned<String>>>>,
    pub(super) metric: Option<Spanned<Metric>>,
    pub(super) test_where: Option<Spanned<String>>,
    #[serde(default)]
    pub(super) keep_predictions: bool,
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

impl DataSection {
    pub(super) fn options(&self) -> DataOptions {
        let missing =
            self.missing.as_ref().map(|cells| cells.iter().map(|cell| cell.0.clone()).collect::<Vec<_>>());
        let sigma = self.sigma.iter().flat_map(Spanned::get_ref);
        DataOptions {
            group: entries(&self.group).into_iter().map(Spanned::into_inner).collect(),
            sigma: sigma
                .map(|(output, column)| (output.get_ref().trim().into(), column.get_ref().trim().into()))
                .collect(),
            test_where: self.test_where.clone().map(Spanned::into_inner),
            repeats: self.repeats,
            reading: Request {
                sheet: self.sheet.clone(),
                decimal: self.decimal,
                drop_bad_rows: self.drop_bad_rows,
                missing: missing.as_deref().map(Missing::declared).unwrap_or_default(),
                accepted_before: self.accepted_before,
                ..Request::default()
            },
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

/// A formula, or a plain number, for each output or each derived column.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Formulas(pub(super) BTreeMap<Spanned<String>, Spanned<toml::Value>>);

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

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ParameterFields {
    pub value: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
    #[serde(default)]
    pub fixed: bool,
    pub by: Option<String>,
}

/// A parameter's fields, or its value alone.
#[derive(Clone, Debug)]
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
