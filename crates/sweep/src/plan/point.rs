//! The points of the grid, and the settings that hold at each.

use std::collections::BTreeMap;

use physweep_compute::setting::Values;
use physweep_records::Value;

use crate::diagnostic::SweepFileError;
use crate::sweep_file::{Axis, Exclusion, Given, Level};

pub(super) struct Point<'a> {
    pub axes: &'a [Axis],
    pub coordinates: Vec<usize>,
    /// The grid's values, overridden by those of the labelled levels.
    pub given: BTreeMap<&'static str, &'a Given>,
}

impl<'a> Point<'a> {
    /// The last axis moves fastest.
    pub fn new(axes: &'a [Axis], mut index: usize) -> Result<Self, SweepFileError> {
        let mut coordinates = vec![0; axes.len()];
        for (coordinate, axis) in coordinates.iter_mut().zip(axes).rev() {
            (*coordinate, index) = (index % axis.levels.len(), index / axis.levels.len());
        }
        let (mut given, mut labelled) = (BTreeMap::new(), BTreeMap::new());
        for (axis, &coordinate) in axes.iter().zip(&coordinates) {
            let layer = if axis.is_labelled() { &mut labelled } else { &mut given };
            for setting in &axis.levels[coordinate].settings {
                if layer.insert(setting.name, setting).is_some() {
                    let message =
                        format!("a method and a mismatch level both set `{}`; keep one", setting.name);
                    return Err(SweepFileError::at(&setting.key, message));
                }
            }
        }
        given.extend(labelled);
        Ok(Self { axes, coordinates, given })
    }

    pub fn level(&self, axis: usize) -> &'a Level {
        &self.axes[axis].levels[self.coordinates[axis]]
    }

    pub fn values(&self) -> Values {
        self.given.iter().map(|(&name, given)| (name, given.value.clone())).collect()
    }

    pub fn matches(&self, exclusion: &Exclusion) -> bool {
        let meets =
            |(name, values): &(&str, Vec<Value>)| self.value(name).is_some_and(|own| values.contains(own));
        exclusion.conditions.iter().all(meets)
    }

    /// A setting's value or an axis's label.
    fn value(&self, name: &str) -> Option<&Value> {
        let label = || Some(&self.level(self.axes.iter().position(|axis| axis.name == name)?).value);
        self.given.get(name).map(|given| &given.value).or_else(label)
    }
}
