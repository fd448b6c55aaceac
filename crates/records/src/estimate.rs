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
    /// The level of a category for which it holds. `None` for the value that is common to all.
    #[serde(default)]
    pub level: Option<String>,
}

impl Estimate {
    /// Its name, with any level in brackets.
    pub fn label(&self) -> String {
        self.level.as_ref().map_or(self.name.clone(), |level| format!("{}[{level}]", self.name))
    }
}

/// Such as `k = 2.013 ± 0.004`, followed by any flags in words.
impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.standard_error.filter(|&error| error.is_normal() && self.value.is_finite()) {
            Some(error) => write!(f, "{} = {}", self.label(), with_error(self.value, error))?,
            None => write!(f, "{} = {:?}", self.label(), self.value)?,
        }
        if self.at_bound == Some(true) {
            f.write_str(" (at its bound)")?;
        }
        if self.identified == Some(false) {
            f.write_str(" (not identified: the data cannot determine it)")?;
        }
        Ok(())
    }
}

/// Rounds as the Particle Data Group does: the error keeps two digits if it begins below 355, and
/// otherwise one. The value ends at the same place.
fn with_error(value: f64, error: f64) -> String {
    let decade = |number: f64| number.log10().floor() as i32;
    let (top, last) = (decade(value.abs().max(error)), decade(error / 3.55));
    if (-4..6).contains(&top) && last <= 0 {
        let places = -last as usize;
        return format!("{value:.places$} ± {error:.places$}");
    }
    let (unit, places) = (10f64.powi(top), (top - last) as usize);
    format!("({:.places$} ± {:.places$})e{top}", value / unit, error / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_shown_to_the_place_of_its_error() {
        let k = |value, standard_error| Estimate {
            name: "k".into(),
            value,
            standard_error,
            ..Estimate::default()
        };
        assert_eq!(k(2.01312, Some(0.0041)).to_string(), "k = 2.013 ± 0.004");
        assert_eq!(k(-238.942, Some(2.707)).to_string(), "k = -238.9 ± 2.7");
        assert_eq!(k(6.6261e-34, Some(1.2e-37)).to_string(), "k = (6.6261 ± 0.0012)e-34");
        assert_eq!(k(6181.3, Some(230.0)).to_string(), "k = (6.18 ± 0.23)e3");
        let flagged = Estimate { at_bound: Some(true), identified: Some(false), ..k(5.0, None) };
        assert_eq!(
            flagged.to_string(),
            "k = 5.0 (at its bound) (not identified: the data cannot determine it)"
        );
    }
}
