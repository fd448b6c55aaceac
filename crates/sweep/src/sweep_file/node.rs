//! TOML values that remember where they were written.

use physweep_compute::setting::{Kind, Setting};
use physweep_records::Value;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::DeValue;

use crate::diagnostic::{Span, SweepFileError};

/// A value, with the key that it stands under.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pub key: &'a str,
    pub key_span: Span,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { key: "", key_span: 0..0, value }
    }

    pub fn span(&self) -> Span {
        self.value.span()
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn is_list(&self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn error(&self, message: impl std::fmt::Display) -> SweepFileError {
        SweepFileError::at(&self.span(), message)
    }

    fn must_be(&self, what: &str) -> SweepFileError {
        let found = match self.value.get_ref() {
            DeValue::String(_) => "text",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.error(format!("`{}` must be {what} here, not {found}", self.key))
    }

    /// A table's entries, in the file's order.
    pub fn entries(&self) -> Result<Vec<Self>, SweepFileError> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.must_be("a table"))?;
        let mut entries: Vec<_> = table
            .iter()
            .map(|(key, value)| Self { key: key.get_ref(), key_span: key.span(), value })
            .collect();
        entries.sort_by_key(|entry| entry.key_span.start);
        Ok(entries)
    }

    /// The entries of a table that may have only these keys.
    pub fn fields<const N: usize>(&self, keys: [&str; N]) -> Result<[Option<Self>; N], SweepFileError> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| !keys.contains(&entry.key)) {
            Some(entry) => Err(SweepFileError::unknown(&entry.key_span, "key", entry.key, keys)),
            None => Ok(keys.map(|key| self.get(key))),
        }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.entries().ok()?.into_iter().find(|entry| entry.key == key)
    }

    /// A list's items. Anything else is a list of one.
    pub fn items(&self) -> Result<Vec<Self>, SweepFileError> {
        match self.value.get_ref() {
            DeValue::Array(items) if items.is_empty() => {
                Err(self.error(format!("`{}` is an empty list; give it at least one value", self.key)))
            }
            DeValue::Array(items) => Ok(items.iter().map(|value| Self { value, ..self.clone() }).collect()),
            _ => Ok(vec![self.clone()]),
        }
    }

    pub fn text(&self) -> Result<&'a str, SweepFileError> {
        self.value.get_ref().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    pub fn flag(&self) -> Result<bool, SweepFileError> {
        self.value.get_ref().as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    pub fn number(&self) -> Result<f64, SweepFileError> {
        match self.scalar() {
            Ok(Value::Integer(integer)) => Ok(integer as f64),
            Ok(Value::Real(real)) if real.is_finite() => Ok(real + 0.0),
            Ok(Value::Real(_)) => Err(self.error(format!("`{}` must be finite", self.key))),
            _ => Err(self.must_be("a number")),
        }
    }

    pub fn whole(&self, min: i64, max: i64) -> Result<u64, SweepFileError> {
        match self.scalar() {
            Ok(Value::Integer(integer)) if (min..=max).contains(&integer) => Ok(integer as u64),
            _ => Err(self.error(format!("`{}` must be a whole number from {min} to {max}", self.key))),
        }
    }

    pub fn scalar(&self) -> Result<Value, SweepFileError> {
        match self.value.get_ref() {
            DeValue::Boolean(flag) => Ok(Value::Flag(*flag)),
            DeValue::Integer(_) => self.deserialize().map(Value::Integer),
            DeValue::Float(_) => self.deserialize().map(Value::Real),
            DeValue::String(text) => Ok(Value::Text(text.to_string())),
            _ => Err(self.must_be("one value")),
        }
    }

    /// One value of `setting`, checked.
    pub fn value_of(&self, setting: &Setting) -> Result<Value, SweepFileError> {
        let value = self.scalar()?;
        setting.check(&value).map_err(|error| match (&setting.kind, &value) {
            (Kind::Choice(choices), Value::Text(text)) => {
                SweepFileError::unknown(&self.span(), setting.name, text, choices.iter().copied())
            }
            _ => self.error(error),
        })
    }

    /// The one of `known` that this text names.
    pub fn choice(&self, what: &str, known: &[&str]) -> Result<usize, SweepFileError> {
        let name = self.text()?;
        let found = known.iter().position(|known| *known == name);
        found.ok_or_else(|| SweepFileError::unknown(&self.span(), what, name, known.iter().copied()))
    }

    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, SweepFileError> {
        Ok(T::deserialize(self.value.clone().into_deserializer())?)
    }
}
