//! Columns that hold labels, which a formula can only compare with a level.

use serde::{Deserialize, Serialize};

/// A row holds the position of its level as a number, which is its code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Category {
    pub name: String,
    /// Empty for as long as no rows have been read.
    pub levels: Vec<String>,
}

impl Category {
    /// The code of a level that is not among `levels`.
    pub const UNKNOWN: f64 = -1.0;

    /// The value of a level that is a number. A long code is text, since its digits might be rounded.
    pub fn number(level: &str) -> Option<f64> {
        level.parse::<f64>().ok().filter(|number| number.abs() < 1e15)
    }

    /// Levels that are numbers match by value, so that 7 is 7.0.
    pub fn code(&self, level: &str) -> Option<f64> {
        let by_value = || {
            let number = Self::number(level)?;
            self.levels.iter().position(|known| known.parse() == Ok(number))
        };
        self.levels.iter().position(|known| known == level).or_else(by_value).map(|code| code as f64)
    }
}
