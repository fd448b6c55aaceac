//! Places on the sweep's grid, and their names.

use std::collections::BTreeMap;

use physweep_records::{Axis, Value};
use serde::{Deserialize, Serialize};

use crate::number;

/// An axis is known by its position here, and a place by its index in the product of the axes, of
/// which the last runs fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid(pub Vec<Axis>);

impl Grid {
    pub fn axis(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|axis| axis.name == name)
    }

    /// The same grid, with these names in place of those of its axes, methods and mismatch levels.
    pub fn renamed(&self, names: &BTreeMap<String, String>) -> Self {
        let name = |key: &String| names.get(key).unwrap_or(key).clone();
        let axis = |axis: &Axis| {
            let value = |value: &Value| match (axis.name.as_str(), value) {
                ("method" | "mismatch", Value::Text(label)) => Value::Text(name(label)),
                _ => value.clone(),
            };
            Axis { name: name(&axis.name), values: axis.values.iter().map(value).collect() }
        };
        Self(self.0.iter().map(axis).collect())
    }

    pub fn len(&self, axis: usize) -> usize {
        self.0[axis].values.len()
    }

    /// The axes that have several values.
    pub fn varying(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&axis| self.len(axis) > 1)
    }

    /// The varying axes but those given.
    pub fn others(&self, taken: &[usize]) -> Vec<usize> {
        self.varying().filter(|axis| !taken.contains(axis)).collect()
    }

    pub fn place(&self, coordinates: &[usize]) -> u64 {
        coordinates.iter().enumerate().map(|(axis, &at)| at as u64 * self.stride(axis)).sum()
    }

    pub fn coordinate(&self, place: u64, axis: usize) -> usize {
        (place / self.stride(axis) % self.len(axis) as u64) as usize
    }

    /// A number that is equal for places that agree on `axes`, and sorts them by those axes.
    pub fn key(&self, place: u64, axes: &[usize]) -> u64 {
        axes.iter().fold(0, |key, &axis| key * self.len(axis) as u64 + self.coordinate(place, axis) as u64)
    }

    pub fn name(&self, axis: usize) -> &str {
        &self.0[axis].name
    }

    pub fn setting(&self, place: u64, axis: usize) -> &Value {
        &self.0[axis].values[self.coordinate(place, axis)]
    }

    pub fn value(&self, place: u64, axis: usize) -> String {
        number::setting(self.setting(place, axis))
    }

    pub fn values(&self, axis: usize) -> Vec<String> {
        self.0[axis].values.iter().map(number::setting).collect()
    }

    /// The place that differs from `place` only in having `coordinate` on `axis`.
    pub fn moved(&self, place: u64, axis: usize, coordinate: usize) -> u64 {
        place - self.coordinate(place, axis) as u64 * self.stride(axis)
            + coordinate as u64 * self.stride(axis)
    }

    /// "mismatch = low, train_size = 32".
    pub fn describe(&self, place: u64, axes: &[usize]) -> String {
        let parts = axes.iter().map(|&axis| format!("{} = {}", self.name(axis), self.value(place, axis)));
        parts.collect::<Vec<_>>().join(", ")
    }

    fn stride(&self, axis: usize) -> u64 {
        self.0[axis + 1..].iter().map(|axis| axis.values.len() as u64).product()
    }
}
