//! Where a formula fails, and what a model learnt to add to it.

use serde::{Deserialize, Serialize};

/// For one output, from the training rows alone. The *error* is the measured value less the formula,
/// and the *correction* is the model's prediction less the formula.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub output: String,
    /// Whether the formula has the model's fitted parameters, or else the given ones.
    pub is_fitted: bool,
    /// Whether errors and corrections are differences of natural logarithms.
    pub is_logarithmic: bool,
    /// The root mean square of the error.
    pub error: f64,
    /// The correction's mean, and its standard deviation.
    pub offset: f64,
    pub variation: f64,
    /// The inputs that matter, the most important first.
    pub inputs: Vec<InputEffect>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InputEffect {
    pub name: String,
    /// Its share of the correction's variance, by permutation importance.
    pub importance: f64,
    /// For a category, the levels. Its values are then positions among them.
    pub levels: Vec<String>,
    /// The input's value and the formula's error, for some training rows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<[f64; 2]>,
    /// In the rising order of the input.
    pub curve: Vec<Correction>,
}

/// The mean correction at one value of an input, with the other inputs as nearby training rows have them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub at: f64,
    pub mean: f64,
    /// How far from the mean 90% of the errors there should lie, where the model has intervals.
    pub margin: Option<f64>,
}
