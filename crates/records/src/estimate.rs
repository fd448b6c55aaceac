//! A parameter of the prior, as a method fitted it.

use serde::{Deserialize, Serialize};

/// The optional fields are `None` where the method does not report them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub name: String,
    pub value: f64,
    #[serde(default)]
    pub standard_error: Option<f64>,
    /// Whether the value stopped at its `min` or `max`.
    #[serde(default)]
    pub at_bound: Option<bool>,
    /// Whether the data can tell this parameter from the others.
    #[serde(default)]
    pub identified: Option<bool>,
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} = {:?}", self.name, self.value)
    }
}
