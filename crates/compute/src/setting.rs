//! Settings. Each is declared once; its checks, identity, column and docs follow from that.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use physweep_records::{Value, ValueType};

use crate::ComputeError;

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub name: &'static str,
    pub kind: Kind,
    pub help: &'static str,
}

/// The values that a setting takes. Ranges include both ends.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Flag,
    Integer(i64, i64),
    Real(f64, f64),
    Choice(&'static [&'static str]),
    /// Text, with the function that checks it and gives its one spelling.
    Text(fn(&str) -> Result<String, ComputeError>),
}

impl Setting {
    pub const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, kind, help }
    }

    pub fn value_type(&self) -> ValueType {
        match self.kind {
            Kind::Flag => ValueType::Flag,
            Kind::Integer(..) => ValueType::Integer,
            Kind::Real(..) => ValueType::Real,
            Kind::Choice(_) | Kind::Text(_) => ValueType::Text,
        }
    }

    /// What the setting takes, as it would follow "must be".
    pub fn range(&self) -> String {
        match self.kind {
            Kind::Flag => "true or false".into(),
            Kind::Integer(min, max) => format!("a whole number from {min} to {max}"),
            Kind::Real(min, max) => format!("a number from {min:?} to {max:?}"),
            Kind::Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
            Kind::Text(_) => "text".into(),
        }
    }

    /// The value in its one form: `1e3` and `1000` are the same, and so are `0` and `-0.0`.
    pub fn check(&self, value: &Value) -> Result<Value, ComputeError> {
        let number = match *value {
            Value::Integer(integer) => integer as f64,
            Value::Real(real) => real + 0.0,
            _ => f64::NAN,
        };
        match (&self.kind, value) {
            (Kind::Flag, Value::Flag(_)) => Ok(value.clone()),
            (&Kind::Integer(min, max), _)
                if number.fract() == 0.0 && (min..=max).contains(&(number as i64)) =>
            {
                Ok(Value::Integer(number as i64))
            }
            (&Kind::Real(min, max), _) if (min..=max).contains(&number) => Ok(Value::Real(number)),
            (Kind::Choice(choices), Value::Text(text)) if choices.contains(&text.as_str()) => {
                Ok(value.clone())
            }
            (Kind::Text(check), Value::Text(text)) => check(text).map(Value::Text),
            (_, Value::Text(text)) => Err(self.refuse(&format!("{text:?}"))),
            _ => Err(self.refuse(&value.to_string())),
        }
    }

    fn refuse(&self, shown: &str) -> ComputeError {
        ComputeError(format!("`{}` must be {}, not {shown}", self.name, self.range()))
    }
}

/// A name that was made at run time, to be used like a written one. Each distinct name is kept once.
pub fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().expect("no holder panics");
    let kept = names.get(name).copied().unwrap_or_else(|| String::leak(name.into()));
    names.insert(kept);
    kept
}

/// Checked values, by the name of their setting.
pub type Values = BTreeMap<&'static str, Value>;

/// Hands out settings and notes which were asked for. Those alone make up a job's identity, so a
/// setting that a method ignores cannot multiply its trials.
#[derive(Debug)]
pub struct Settings<'a> {
    given: &'a Values,
    used: Values,
}

impl<'a> Settings<'a> {
    pub fn new(given: &'a Values) -> Self {
        Self { given, used: Values::new() }
    }

    /// Every setting that was read, with its value or its default.
    pub fn into_used(self) -> Values {
        self.used
    }

    pub fn flag(&mut self, setting: &Setting, default: bool) -> bool {
        self.read(setting, Value::Flag(default)) == Value::Flag(true)
    }

    pub fn count(&mut self, setting: &Setting, default: usize) -> usize {
        match self.read(setting, Value::Integer(default as i64)) {
            Value::Integer(integer) => integer as usize,
            other => panic!("`{}` was read as a count, but is {other:?}", setting.name),
        }
    }

    pub fn real(&mut self, setting: &Setting, default: f64) -> f64 {
        match self.read(setting, Value::Real(default)) {
            Value::Real(real) => real,
            other => panic!("`{}` was read as a number, but is {other:?}", setting.name),
        }
    }

    pub fn text(&mut self, setting: &Setting, default: &str) -> String {
        self.read(setting, Value::Text(default.into())).to_string()
    }

    fn read(&mut self, setting: &Setting, default: Value) -> Value {
        let value = self.given.get(setting.name).cloned().unwrap_or(default);
        self.used.insert(setting.name, value.clone());
        value
    }
}
